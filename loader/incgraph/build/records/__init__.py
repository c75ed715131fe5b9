"""Parses what a finished build leaves behind. One module reads each format.

- What each object depended on: the compiler's `depfiles`, and ninja's `deps_log`.
- How long each compile took: ninja's `time_log`, and Clang's `time_trace`. `kinds` recognises these two.
"""

from incgraph.build.records.depfiles import parse_depfile
from incgraph.build.records.deps_log import SIGNATURE, read_deps_log
from incgraph.build.records.kinds import LOG, holds_times, is_trace, times_under
from incgraph.build.records.time_log import read_log
from incgraph.build.records.time_trace import TimeTrace, read_traces

__all__ = [
    "LOG",
    "SIGNATURE",
    "TimeTrace",
    "holds_times",
    "is_trace",
    "parse_depfile",
    "read_deps_log",
    "read_log",
    "read_traces",
    "times_under",
]
