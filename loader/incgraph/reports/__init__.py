"""Answers questions about a stored graph. Each report is a function from a `ReportContext` to a `Report`.

Other rooms may import these:

- `report` has those two classes, and `files` finds the file that a FILE argument means.
- `outputs` keeps a command from writing over a file of the project.
- `impact` says what a change touches, compiles, links and tests.
- `routes` has `deps`, `why` and `cycles`.
- `sizes` has the reports on bytes and seconds: `hotspots`, `cuts`, `whatif` and `pch`.
- `check` holds a graph to the project's rules.
- `survey` has `unused`, `folders`, `diff` and `doctor`, and `cypher` runs a user's own query.
- `git_range` and `churn` match what git reports with the files of the graph.

The command line imports most of these for its `--help`. So they import numpy, the database driver and git
only inside the functions that need them.
"""
