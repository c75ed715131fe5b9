"""The disk and the project's root."""
