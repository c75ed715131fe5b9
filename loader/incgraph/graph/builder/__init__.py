"""Merges the facts that readers yield into one `IncludeGraph`. `assemble.build` lists the steps."""

from incgraph.graph.builder.assemble import SKIPPED, build

__all__ = ["SKIPPED", "build"]
