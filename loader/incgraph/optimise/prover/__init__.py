"""Whether edited files still make the same program. Only this package decides that."""
