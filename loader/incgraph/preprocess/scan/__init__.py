"""Follows include lines through every branch of every `#if`, without running a compiler.

`BuildWalker` does so for the translation units of a build, each on its own include path. `TreeWalker` does
so for a bare source tree. Both give a `Walk`: every file reached, as `ScannedHeader`s that say where each of
their include lines leads and for which units.
"""

from incgraph.preprocess.scan.build_walker import BuildWalker
from incgraph.preprocess.scan.headers import UNFOLLOWED, ScannedHeader
from incgraph.preprocess.scan.tree_walker import TreeWalker
from incgraph.preprocess.scan.walk import Walk

__all__ = ["UNFOLLOWED", "BuildWalker", "ScannedHeader", "TreeWalker", "Walk"]
