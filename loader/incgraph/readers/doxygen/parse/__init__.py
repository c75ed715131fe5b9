"""One parser for each of Doxygen's formats. Each turns a document into the types of `model`.

`compounds` reads XML, `pages` HTML, and `dots`, `svgs` and `maps` the graphs. `polygons` recovers edges for
`maps` from the outlines of arrows.
"""
