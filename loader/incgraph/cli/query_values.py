"""The values that `queries` and `browse` give a query's parameters."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any

from incgraph.catalogue import ALL_ROWS, Query
from incgraph.cli.common import complain
from incgraph.errors import IncgraphError, InputError
from incgraph.reports.files import resolve
from incgraph.views import examples

if TYPE_CHECKING:
    from incgraph.api import Graph


class Values:
    def __init__(
        self, graph: "Graph", queries: Collection[Query], params: dict[str, Any], limit: int | None, run: bool
    ) -> None:
        """Unless it is to `run`, a query needs no graph: one that is not there gets only a remark."""
        _check(params, [*dict.fromkeys(name for query in queries for name in query.parameters)])
        self._graph = graph
        self._params = params
        self._limit = limit
        self._run = run
        self._needs_graph = any(
            "$graph" in query.text if run else params.keys() & query.files for query in queries
        )

    def of(self, query: Query) -> dict[str, Any]:
        given = {name: value for name, value in self._params.items() if name in query.parameters}
        if missing := [name for name in query.parameters if name not in (*query.examples, *given)]:
            complain("note", f"{query.name} has no example for: {', '.join(missing)}. --param gives a value.")
        if is_limited(query):
            limit = given.get("limit", self._limit)
            if isinstance(limit, int):
                given["limit"] = min(limit or ALL_ROWS, ALL_ROWS)
        for name, value in given.items():
            if name in query.lists and not isinstance(value, list):
                given[name] = value = [value]
            if name in query.files and self.real is not None:
                given[name] = self._resolved(name, value, name in query.lists)
        return examples.swapped(query, self.real or {}) | given

    def _resolved(self, name: str, value: Any, several: bool) -> Any:
        names = [*map(str, value)] if isinstance(value, list) else [str(value)]
        if len(names) != 1 and not several:
            raise InputError(f"--param {name} takes one file")
        paths = self._graph.read(lambda context: resolve(context, *names))
        return paths if several else paths[0]

    @cached_property
    def real(self) -> examples.Swaps | None:
        """None if there is no graph to ask. Only a file's name to look up is worth starting a server for."""
        from incgraph import server

        if self._run:
            return self._graph.read(examples.swaps) if self._needs_graph else None
        if (
            self._needs_graph
            or server.configured_uri()
            or server.ManagedServer(server.default_home()).status()
        ):
            try:
                return self._graph.read(examples.swaps)
            except IncgraphError as error:
                complain("note", str(error))
        return None


def is_limited(query: Query) -> bool:
    return bool(re.search(r"\bLIMIT\s+\$limit\b", query.text, re.IGNORECASE))


def _check(params: dict[str, Any], known: list[str]) -> None:
    for name in params:
        if name == "graph":
            raise InputError("--graph sets $graph, not --param")
        if name not in known:
            raise InputError(
                f'there is no parameter "{name}"\nThe parameters are: {", ".join(known) or "none"}'
            )
