"""Reads a compile database, `compile_commands.json`, into translation units.

`reader` is the entrance. It takes the file through these steps:

1. `entries` parses the JSON and checks each entry.
2. `entry_reader` turns an entry into its units, by way of `incgraph.build.commands`. `templates` spares most
   entries that work, and `problems` notes what a command leaves unknown.
3. `precompiled` puts the original header in the place of each precompiled one.
4. `missing_directory` repairs the commands whose working directory has been deleted.
"""

from incgraph.build.database.reader import read_database

__all__ = ["read_database"]
