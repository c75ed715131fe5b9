"""Finds precompiled headers that change no code.

`harm` finds the includes that a header must not have. `search` uses it for `speedup`, with the includes from
`choice`, and `everywhere` for the one header of `pch --write`. Both choose with `graph.pch_choice`.
"""
