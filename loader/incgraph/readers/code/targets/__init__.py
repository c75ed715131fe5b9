"""Turns what the build system knows into facts: targets, tests and compile times.

`incgraph.build` parses the build system's files, and this package ties them to the graph. `folders` is the
entry point. `flow` works out what a change sets off, with `templates` for configured headers and `needs` for
tests. `times` reads compile times. `graph_files` matches the build system's paths with the graph's files.
"""
