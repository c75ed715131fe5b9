"""Finds a unit's includes by running its real compiler, for the units that the interpreter cannot decide.

`run` preprocesses each unit, through `overlay_run` if some files are to be replaced. `output` reads the
includes out of the preprocessed text, and `depfile` adds the files that leave no trace in that text.
"""
