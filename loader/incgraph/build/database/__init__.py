"""Reads `compile_commands.json` into translation units."""

from incgraph.build.database.reader import read_database

__all__ = ["read_database"]
