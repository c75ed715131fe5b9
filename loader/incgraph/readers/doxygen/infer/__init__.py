"""What the documents prove together."""
