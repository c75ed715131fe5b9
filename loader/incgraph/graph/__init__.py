"""Merges facts into one compact graph, and computes the figures that Cypher is poor at."""

from incgraph.graph.builder import build
from incgraph.graph.model import IncludeGraph

__all__ = ["IncludeGraph", "build"]
