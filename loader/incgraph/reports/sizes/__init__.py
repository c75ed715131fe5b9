"""The reports on what headers and includes cost the build, in bytes read and in compile time."""

from incgraph.reports.sizes.header_ranking import HotspotOrder, hotspots
from incgraph.reports.sizes.precompiling import MIN_SHARE, PchOrder, pch
from incgraph.reports.sizes.removals import Measure, cuts, need_costs, size_notes, whatif
from incgraph.reports.sizes.times import basis

__all__ = [
    "MIN_SHARE",
    "HotspotOrder",
    "Measure",
    "PchOrder",
    "basis",
    "cuts",
    "hotspots",
    "need_costs",
    "pch",
    "size_notes",
    "whatif",
]
