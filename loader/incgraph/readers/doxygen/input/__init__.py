"""Finds and opens documents."""
