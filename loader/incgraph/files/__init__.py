"""How the rest of the package reaches the file system. Other rooms may import any module here.

- `disk` finds files through cached folder listings, and can lay changed contents over them.
- `project` is the project's root, and the files under it that `gitignore` does not leave out.
- `text` reads input files safely, and `known_names` lists C and C++ suffixes and standard headers.
- `input_tracker` notes all that a load consults, so that a stale graph can be recognised later.
- `output` writes the files that a user asked for, and `scratch` makes temporary folders.

Paths are strings here and in the rooms that read builds, because making a `pathlib.Path` costs more than
looking a name up.
"""
