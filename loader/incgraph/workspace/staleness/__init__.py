"""Tells whether a stored graph still describes the files on disk.

A load stores a *fingerprint* with its graph: a digest of each file that the readers consulted, and the
entries of each folder that they listed or searched. A later command compares the disk with it. A *stat
cache* on this machine remembers which files matched, so that the usual comparison reads no file.
`compilers` and `build_files` cover the two things that a load depends on without reading them.

Other code uses only the functions of this module:

- `record` is the way in. A load calls it to track what it reads and to get the fingerprint to store.
- `check` is the way out. It says whether a stored graph is current, what changed, and what to tell the user.
- `require_fresh` refuses a stale graph, for a command that must not work from one.
- `outdated_build_warning` is for a load, which cannot mend a compile database that is out of date.
- `files_read` lists the files that a graph's load consulted.
- `forget` removes what this machine has cached about a graph that was dropped.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from incgraph.errors import InputError
from incgraph.workspace.load_options import LoadOptions
from incgraph.workspace.staleness.build_files import outdated_build
from incgraph.workspace.staleness.comparison import compare
from incgraph.workspace.staleness.fingerprint import Fingerprint
from incgraph.workspace.staleness.result import Staleness
from incgraph.workspace.staleness.stat_cache import StatCache

if TYPE_CHECKING:
    from incgraph.store.schema import GraphInfo
    from incgraph.workspace.staleness.recording import Recording

__all__ = [
    "Recording",
    "Staleness",
    "check",
    "files_read",
    "forget",
    "outdated_build_warning",
    "record",
    "require_fresh",
]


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


def require_fresh(info: "GraphInfo") -> None:
    """Raises an `InputError` with the cause and the remedy if the graph is stale. It compares everything."""
    found = check(info)
    if found.changed:
        raise InputError(f'the graph "{info.name}" is stale: {found.cause()}\n{found.remedy()}')


def outdated_build_warning(info: "GraphInfo") -> str | None:
    """What to tell the user if the graph's compile database is older than its build files."""
    fingerprint = Fingerprint.of(info.stamp)
    return Staleness(
        info, fingerprint, files=[], finished=True, outdated=outdated_build(fingerprint)
    ).warning()


def files_read(info: "GraphInfo") -> list[str]:
    """The absolute paths of the files that the load of a stored graph consulted, if it recorded them."""
    fingerprint = Fingerprint.of(info.stamp)
    return fingerprint.files if fingerprint else []


def forget(graph_name: str, inputs: Sequence[str]) -> None:
    """Deletes the stat cache of a graph. `inputs` are those that were stored with it."""
    StatCache(graph_name, inputs).delete()
