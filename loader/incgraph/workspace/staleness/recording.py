"""A load's part in staleness: it tracks what the readers consult, and makes the fingerprint of that."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from incgraph.files import input_tracker
from incgraph.graph.model import IncludeGraph
from incgraph.workspace.load_options import LoadOptions
from incgraph.workspace.staleness.build_files import RecordedGeneration
from incgraph.workspace.staleness.comparison import compare
from incgraph.workspace.staleness.fingerprint import Fingerprint
from incgraph.workspace.staleness.fingerprinting import environment_digest, take_fingerprint
from incgraph.workspace.staleness.stat_cache import StatCache

if TYPE_CHECKING:
    from incgraph.store.schema import GraphInfo


class Recording:
    """Records one load, which uses it like this:

    ```
    with recording.reading():
        graph = ...  # Read the inputs.
    with recording.fingerprinting(graph, summary, stored) as fingerprint:
        ...  # Store the graph, and `fingerprint()` with it.
    ```

    Before that, `is_repeat` and `summary_if_unchanged` tell the load whether it can be skipped.
    """

    def __init__(self, graph_name: str, options: LoadOptions) -> None:
        self._options = options
        self._stat_cache = StatCache(graph_name, options.stored_inputs())
        self._consulted = input_tracker.Consulted()
        self._started_ns = 0

    def is_repeat(self) -> bool:
        """Whether this machine has loaded these inputs into this graph before. It needs no database."""
        return self._stat_cache.exists()

    def summary_if_unchanged(self, stored: "GraphInfo") -> dict[str, Any] | None:
        """The summary that the last load recorded, provided that this load would give the same graph."""
        fingerprint = Fingerprint.of(stored.stamp)
        if fingerprint is None or fingerprint.setting != environment_digest(self._options):
            return None
        if not compare(stored, build_logs=True, max_changes=1).is_current():
            return None
        # The graph would be the same, but its fingerprint has to learn what the new build was generated from.
        if not all(generation.is_latest() for generation in RecordedGeneration.all_of(fingerprint)):
            return None
        return fingerprint.summary

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Tracks the files, folders and compilers that this process consults inside the `with` block."""
        self._started_ns = time.time_ns()
        with input_tracker.listening() as self._consulted:
            yield

    @contextmanager
    def fingerprinting(
        self, graph: IncludeGraph, summary: dict[str, Any], stored: Callable[[], "GraphInfo | None"]
    ) -> Iterator[Callable[[], str]]:
        """Gives a function that returns the fingerprint as text. `summary` becomes part of it.

        `stored` fetches the graph that is being replaced, which may know more of the build files.

        The files are hashed on another thread, since storing a graph mostly waits for the server. The stat
        cache is written only if the `with` block succeeds.
        """
        replaced = stored() if self._consulted.generations else None
        earlier = Fingerprint.of(replaced.stamp) if replaced else None

        def take() -> tuple[str, list[int]]:
            fingerprint, signatures = take_fingerprint(
                graph, self._options, self._consulted, self._started_ns, summary, earlier
            )
            return fingerprint.text(), signatures

        with ThreadPoolExecutor(1) as pool:
            taken = pool.submit(take)
            yield lambda: taken.result()[0]
        self._stat_cache.write(*taken.result())
        self._stat_cache.delete_unused_caches()
