"""Reads one C or C++ file as text: the names that it declares and uses, and the lines that can be edited.

This is done from tokens, without a compiler, so the answers are guesses. A wrong one never breaks this build,
since the prover checks every edit. They alone speak for other configurations, so in doubt they keep a header.
"""
