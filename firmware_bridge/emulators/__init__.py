"""Chassis that exist only in software, and the ways to reach them."""
