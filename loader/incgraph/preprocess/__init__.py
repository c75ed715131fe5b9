"""Finds the files that C and C++ sources include: one lexer, one macro engine and one header search.

There are two ways to follow a source's includes. A *scan* takes every branch of every `#if` and needs no
compiler, so it answers "in any configuration". An *exact* run takes the branches that the build's own
compiler takes, so it answers "in this build".

The interface for other packages:

- `syntax`: a file's text to its directives, and the cache of the files that one load has read.
- `search`: a header name to a file on an include path.
- `scan`: follows every branch, for a build or for a bare source tree.
- `exact`: the exact run over a whole build, with its results in `includes`. It gives each translation unit
  to `interpreter`, and to `fallback`, which runs the compiler, if the interpreter cannot be sure.
- `tracer`: the exact run of a few units, repeated under changing overlays.
"""
