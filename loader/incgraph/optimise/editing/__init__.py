"""Edits a project in memory, has the edits proved, and writes them out. `fix` and `split` stand on it.

- `build` holds the files and what each unit includes, before and after edits; `edits` and `source` read and
  change the text of one file.
- `scope` says which files may be edited, and `generated` recognises those that the build writes.
- `checks` asks the prover whether the edits leave the program the same. `flipped`, `conditions` and `by_name`
  protect the configurations that were not loaded.
- `patch` writes the result.
"""
