"""What Doxygen's documents say, in a form that does not depend on their format.

`pagenames` reads page ids and links, `records` holds a file's list of includes, and `drawing` an include
graph.
"""
