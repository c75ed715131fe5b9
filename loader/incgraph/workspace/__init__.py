"""The project that the user stands in: its settings, how its graph was loaded, and whether that is stale."""
