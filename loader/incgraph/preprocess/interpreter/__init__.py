"""Works out what a unit includes as its compiler would, from the directives alone."""
