"""Works out which file each name in Doxygen's output means, and what its path is.

`handles` numbers the files while the documents are read, and collects the clues to each one's path. When all
is read, `paths` settles the paths. `siblings` deals with page ids that begin in the middle of a folder's
name.
"""
