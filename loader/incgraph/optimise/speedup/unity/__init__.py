"""Finds unity groups: plan cheaply, prove, and plan again with what the proof has shown.

`clashes` foresees which sources cannot share a group, `grouping` forms groups of the others, and `search`
takes them to the prover.
"""
