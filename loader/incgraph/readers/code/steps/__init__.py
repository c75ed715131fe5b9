"""The steps of a load of code, in the order in which `load` takes them.

databases   Reads the compile databases into translation units.
origins     Checks that the build is of the files that are here.
root        Chooses the project's root.
includes    Follows the includes of the units, and then those of source trees.
recorded    Adds what depfiles and ninja's deps log say.
closing     Reports the problems, and describes each file.
generated   Marks unity files and precompiled headers.
targets     Adds targets, tests and compile times.
build_files Notes what the compile databases were generated from.
ungenerated Names the command that makes the files which are missing from an unbuilt tree.
"""
