"""The model of a C or C++ build: its translation units, its targets and tests, and its compiler.

The way from a compile database to translation units leads through three folders:

1. `database` reads the entries of `compile_commands.json`, and makes a `units.TranslationUnit` of each.
2. `commands` finds the compiler's call in an entry's command line, behind shells and launchers, and expands
   its response files.
3. `flags` knows what each compiler's arguments mean.

Other rooms import only these:

- `database`: `read_database`; `units`: `TranslationUnit`; `objects`: the facts about what a build compiles.
- `include_paths`: the folders that a unit's compiler searches, in their order.
- `flags`: the options in a unit's arguments, for code that rewrites a command.
- `compiler`: the one way to run a compiler; `trust`: whether a command is safe to run unasked.
- `system`: targets and tests, from the files of ninja, CMake and Meson.
- `records`: depfiles, ninja's logs and Clang's time traces.
- `folders`: which sources a build folder was configured from; `path_map`: the `--map` option.
"""
