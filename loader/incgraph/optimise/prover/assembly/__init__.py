"""Reads the assembly that GCC or Clang writes, ignoring the order of functions and the names of labels.

`atoms` splits the text into functions and objects, each in one of the `sections`. `digests` reduces those to
one hash for each exported symbol, and `references` tells which symbols each of them names.

`objects` describes a unit as the linker sees it, in a form in which several units add up to their unity
group. For that, `startup` splits the static initialisers into steps, and `traces` leaves out stack frames.
"""
