"""Compares the assembly that GCC or Clang writes, ignoring the order of functions and the names of labels.

`atoms` splits the text into functions and objects, and `digests` reduces those to one hash for each exported
symbol.
"""
