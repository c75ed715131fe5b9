"""Holds the evidence of all the documents, and works out what it proves and what it lacks.

`evidence` is the data. `edges` decides which includes to believe, with the help of `unlinked` for includes
that have no link, and of `node_maps` and `layout` for maps that have no edges. `gaps` makes the rows for
`doctor`. `orientation` is used earlier, while reading: it tells which way a graph points.
"""
