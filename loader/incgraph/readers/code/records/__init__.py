"""What a finished build recorded of its includes."""
