"""What each unit really includes."""
