"""A file's text to its directives."""
