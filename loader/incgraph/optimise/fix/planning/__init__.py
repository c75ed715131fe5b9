"""Chooses the repairs for a cut: the includes and forward declarations that make up for the removed line.

`planner` makes a first plan from the names that files use, with the help of `needs`, `unlisted` and
`headers`. If the proof then fails, `repair` amends the plan from what the compiler said.
"""
