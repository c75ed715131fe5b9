"""The reports on what headers and includes cost the build, in bytes read and in compile time.

`header_ranking` has `hotspots`, `removals` has `cuts` and `whatif`, and `precompiling` has `pch`. They share
`figures` for sizes and `times` for seconds. The computing itself is in the room `graph`.
"""

from incgraph.reports.sizes.figures import need_costs, size_notes
from incgraph.reports.sizes.header_ranking import HotspotOrder, hotspots
from incgraph.reports.sizes.pch_header import HeaderLines, HeaderProof, ProveHeader
from incgraph.reports.sizes.precompiling import MIN_SHARE, PchOrder, pch
from incgraph.reports.sizes.removals import Measure, cuts, whatif
from incgraph.reports.sizes.times import basis, time_notes

__all__ = [
    "MIN_SHARE",
    "HeaderLines",
    "HeaderProof",
    "HotspotOrder",
    "Measure",
    "PchOrder",
    "ProveHeader",
    "basis",
    "cuts",
    "hotspots",
    "need_costs",
    "pch",
    "size_notes",
    "time_notes",
    "whatif",
]
