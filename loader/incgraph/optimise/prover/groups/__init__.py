"""Proves that sources give the same program when they are compiled together, or with a header forced in.

Each source is compiled alone and then the group, all without optimisation, which would mix their code. The
group must add up to its sources. Then the links are played through, with the group in its sources' place.

- `model` has the terms, and `command` the compiler's flags.
- `compiling` makes one compile, and `blame` finds the sources behind its errors.
- `comparing` holds the rules for a group, and `linking` those for the programs.
- `prover` puts the compiles and the rules together.
"""
