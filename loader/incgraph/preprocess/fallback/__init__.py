"""Runs the build's compiler, and reads what it took."""
