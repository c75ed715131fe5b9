"""Tells whether a stored graph still describes the files on disk.

A load stores a *fingerprint* with its graph: a digest of each file that the readers consulted, and the
entries of each folder that they listed or searched. A later command compares the disk with it. A *stat
cache* on this machine remembers which files matched, so that the usual comparison reads no file.

Other code uses only the functions of this module:

- `record` is the way in. A load calls it to track what it reads and to get the fingerprint to store.
- `check` is the way out. It says whether a stored graph is current, what changed, and what to tell the user.
- `files_read` lists the files that a graph's load consulted.
- `forget` removes what this machine has cached about a graph that was dropped.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from incgraph.workspace.load_options import LoadOptions
from incgraph.workspace.staleness.comparison import compare
from incgraph.workspace.staleness.fingerprint import Fingerprint
from incgraph.workspace.staleness.result import Staleness
from incgraph.workspace.staleness.stat_cache import StatCache

if TYPE_CHECKING:
    from incgraph.store.schema import GraphInfo
    from incgraph.workspace.staleness.recording import Recording

__all__ = ["Recording", "Staleness", "check", "files_read", "forget", "record"]


def record(graph_name: str, options: LoadOptions) -> "Recording":
    """Prepares to record a load of this graph. `Recording` shows how a load uses the result."""
    # Imported late, because it needs the readers and numpy, which a query should not wait for.
    from incgraph.workspace.staleness.recording import Recording

    return Recording(graph_name, options)


def check(
    info: "GraphInfo", *, build_logs: bool = False, max_changes: int | None = None, seconds: float = math.inf
) -> Staleness:
    """Compares the disk with what the load of a stored graph saw.

    The comparison stops after `max_changes` changed files or after `seconds`, and the result then says that
    it did not finish. Every build rewrites its logs and time traces, so they count only with `build_logs`.
    """
    return compare(info, build_logs, max_changes, seconds)


def files_read(info: "GraphInfo") -> list[str]:
    """The absolute paths of the files that the load of a stored graph consulted, if it recorded them."""
    fingerprint = Fingerprint.of(info.stamp)
    return fingerprint.files if fingerprint else []


def forget(graph_name: str, inputs: Sequence[str]) -> None:
    """Deletes the stat cache of a graph. `inputs` are those that were stored with it."""
    StatCache(graph_name, inputs).delete()
