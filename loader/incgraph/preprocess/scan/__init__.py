"""A name to a file."""
