"""Finds Doxygen's documents, and opens them without trusting them.

`discovery` searches the given paths, `formats` recognises a file by its content, `archives` unpacks zip and
tar files within limits, and `documents` reads one file as text, HTML or XML.
"""
