"""Drives a Roomba or Create 2 through its Open Interface."""
