"""Takes the graph one level down: which files need which declarations of a header.

`front_end` parses the header's units with libclang, `analysis` joins what it finds, `storing` puts that into
Neo4j, and `reports` answers from there. Those modules and `model` are the interface, and importing them needs
no libclang. This module imports nothing itself, since worker processes import the front end.
"""
