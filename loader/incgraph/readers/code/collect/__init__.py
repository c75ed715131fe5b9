"""Results to facts."""
