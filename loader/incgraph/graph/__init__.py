"""The include graph in memory, and the algorithms on it that Cypher is poor at. It knows nothing of Neo4j.

Other rooms may import these:

- `builder` merges the readers' facts into an `IncludeGraph`, which `model` describes.
- `topology` holds a graph's edges, finds its cycles, and counts the dependents of all files at once.
- `variants` groups the translation units that take the same includes.
- `transitive` searches from a few files, and `routes` finds the include chains between two.
- `sized` says which files each compilation reads, and so how large it is.
- `costs` prices every header and every include, and `savings` prices some chosen includes.
- `dominators` has the dominator trees that those prices come from.
- `pch_choice` chooses the headers that are worth precompiling.

This file imports nothing, so that a quick command can use `transitive` without waiting for numpy.
"""
