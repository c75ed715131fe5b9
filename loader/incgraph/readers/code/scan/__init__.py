"""Finds includes by scanning, which runs no compiler and follows every branch of every `#if`.

`incgraph.preprocess.scan` does the walking. `of_build` starts it from the translation units of a compile
database, and `of_tree` from all the files of a source tree.
"""
