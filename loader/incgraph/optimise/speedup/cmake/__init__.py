"""Takes a plan into CMake, which is the only build system that `speedup` is wired to.

- `folder` reads the user's build folder, and configures copies of it in a scratch folder.
- `script` writes a plan as a CMake file, with `functions.cmake` at its end.
- `result` reads back which groups and headers CMake has really made.
- `measuring` builds and tests with the plan and without.
"""
