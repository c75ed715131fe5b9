"""A command line to a unit."""
