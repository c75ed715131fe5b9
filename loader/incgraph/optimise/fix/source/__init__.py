"""Reads one C or C++ file as text: the names that it declares and uses, and the lines that can be edited.

This is done from tokens, without a compiler, so the answers are guesses. A wrong one costs a failed compile
or a missed cut, but never a wrong patch, since the prover checks every edit.
"""
