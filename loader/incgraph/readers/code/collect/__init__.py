"""Turns resolved include lines into facts, whether a scan or the preprocessor resolved them.

`collector` makes the facts, and knows which files are nodes. `findings` gathers what could not be settled,
`unresolved` decides which of the names that were not found are gaps in the graph, and `advice` words what the
user can do about them.
"""
