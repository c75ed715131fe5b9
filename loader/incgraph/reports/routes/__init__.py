"""How files lead to each other: a file's transitive includes, the chain from one to another, and cycles."""

from incgraph.reports.routes.chains import cycles, deps, why
from incgraph.reports.routes.region import IncludersRegion, IncludesRegion

__all__ = ["IncludersRegion", "IncludesRegion", "cycles", "deps", "why"]
