"""What a change touches: the files that include the changed ones, and what the build then does again."""

from incgraph.reports.impact.changed import ChangedFiles, classify_changed
from incgraph.reports.impact.rebuild import Rebuild, find_rebuild
from incgraph.reports.impact.touched import Grouping, impact

__all__ = ["ChangedFiles", "Grouping", "Rebuild", "classify_changed", "find_rebuild", "impact"]
