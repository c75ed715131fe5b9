"""Parses translation units with libclang, and reads from the syntax tree who uses what of one header.

`setup` runs in the main process: it finds libclang and makes the jobs. `unit` does one job in a worker
process, where `tree` wraps libclang, `header` lists the header's declarations, `code` follows the uses in
code, and `macros` those of macros. Only the worker's modules import libclang's bindings.
"""
