"""Doxygen's names and shapes."""
