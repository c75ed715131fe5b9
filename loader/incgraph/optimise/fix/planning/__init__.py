"""Chooses the edits for a cut: first from the names that files use, then from what the compiler says."""
