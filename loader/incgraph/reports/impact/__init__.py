"""What a change touches: the files that include the changed ones, and what the build then does again.

`command.impact` is the report. Its steps are: `changed` sorts the changed files, `touched` finds their
includers and the totals, `rebuild` follows the change through the build, `groups` adds the rows up by folder
or by target, and `wording` writes the notes. `folders` finds the tests whose data changed, and `selection`
turns the tests into arguments for CTest or Meson.
"""

from incgraph.reports.impact.changed import ChangedFiles, classify_range
from incgraph.reports.impact.command import Grouping, impact
from incgraph.reports.impact.rebuild import Rebuild, find_rebuild
from incgraph.reports.impact.selection import ALL_TESTS, Runner

__all__ = [
    "ALL_TESTS",
    "ChangedFiles",
    "Grouping",
    "Rebuild",
    "Runner",
    "classify_range",
    "find_rebuild",
    "impact",
]
