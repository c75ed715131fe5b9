"""What git knows about a project. This room runs git, and knows nothing of graphs or of C++.

Its interface is its modules:

- `top_level` finds the checkout that a folder lies in, without running git.
- `repository` runs git. Its `Checkout` pairs a repository with the folder in which its files are wanted.
- `ranges` turns a range, as `git diff` takes it, into a base and a head version.
- `diff` lists the files that a range changes.
- `trees` lists the files of one version, and reads their content.
- `log` counts how often each file has changed.
- `line_edits` says which lines of a file its commits have edited.
- `first_parents` lists the commits of a branch, one after another.

Where files are concerned they look into submodules too. None changes a repository.
"""
