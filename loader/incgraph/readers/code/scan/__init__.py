"""Every branch of every file, with no compiler."""
