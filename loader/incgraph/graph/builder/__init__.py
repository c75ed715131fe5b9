"""Merges the facts that readers yield into one `IncludeGraph`.

`table` collects the facts, and `assemble.build` lists the steps that follow. Each has a module here.
"""

from incgraph.graph.builder.assemble import build
from incgraph.graph.builder.table import SKIPPED

__all__ = ["SKIPPED", "build"]
