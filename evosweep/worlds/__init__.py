"""Joins each world's simulator to its search."""
