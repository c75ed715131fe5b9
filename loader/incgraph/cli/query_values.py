"""The values that `queries` and `browse` give a query's parameters."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING, Any

from incgraph.catalogue import ALL_ROWS, Query
from incgraph.cli.output import tell
from incgraph.errors import IncgraphError, InputError
from incgraph.reports.files import resolve
from incgraph.views import examples

if TYPE_CHECKING:
    from incgraph.api import Graph


class ParameterValues:
    """Chooses the values for one command, which prints, exports or runs some queries.

    A parameter gets the value of `--param`, and a file's name is resolved as any FILE argument is. Where the
    user gave none, an example path is replaced by a file that the graph has. A query that is only printed
    needs no graph, so unless it is to `run`, a missing graph gets just a note.
    """

    def __init__(
        self, graph: "Graph", queries: Collection[Query], params: dict[str, Any], limit: int | None, run: bool
    ) -> None:
        _check_names(params, list(dict.fromkeys(name for query in queries for name in query.parameters)))
        self._graph = graph
        self._queries = queries
        self._params = params
        self._limit = limit
        self._run = run

    def of(self, query: Query) -> dict[str, Any]:
        """The values for this query. A parameter that is left out keeps the example in the query's file."""
        given = {name: value for name, value in self._params.items() if name in query.parameters}
        if missing := [name for name in query.parameters if name not in (*query.examples, *given)]:
            tell("note", f"{query.name} has no example for: {', '.join(missing)}. --param gives a value.")
        if is_limited(query):
            limit = given.get("limit", self._limit)
            if isinstance(limit, int):
                given["limit"] = min(limit or ALL_ROWS, ALL_ROWS)
        for name in given:
            takes_list = name in query.lists
            if takes_list and not isinstance(given[name], list):
                given[name] = [given[name]]
            if name in query.files and self.real_examples is not None:
                given[name] = self._resolved(name, given[name], takes_list)
        return examples.values_for(query, self.real_examples or {}) | given

    @cached_property
    def real_examples(self) -> examples.Replacements | None:
        """The graph's own files to use as examples, or None if there is no graph to ask."""
        if self._run:
            if not any("$graph" in query.text for query in self._queries):
                return None
            return self._graph.read(examples.replacements)
        # Better examples alone are not worth starting a server for. A file's name that has to be resolved is.
        names_a_file = any(self._params.keys() & query.files for query in self._queries)
        if not (names_a_file or _has_server()):
            return None
        try:
            return self._graph.read(examples.replacements)
        except IncgraphError as error:
            tell("note", str(error))
            return None

    def _resolved(self, name: str, value: Any, takes_list: bool) -> str | list[str]:
        files = [str(each) for each in value] if isinstance(value, list) else [str(value)]
        if len(files) != 1 and not takes_list:
            raise InputError(f"--param {name} takes one file")
        paths = self._graph.read(lambda context: resolve(context, *files))
        return paths if takes_list else paths[0]


def is_limited(query: Query) -> bool:
    """Whether the query has a `LIMIT $limit` or a `[..$limit]`, which `--limit` can set."""
    return bool(re.search(r"(?:\bLIMIT\s+|\[\.\.)\$limit\b", query.text, re.IGNORECASE))


def _has_server() -> bool:
    """Whether a server can be asked without starting one."""
    from incgraph import server

    return bool(server.configured_uri() or server.ManagedServer(server.default_home()).status())


def _check_names(params: dict[str, Any], known: list[str]) -> None:
    for name in params:
        if name == "graph":
            raise InputError("--graph sets $graph, not --param")
        if name not in known:
            raise InputError(
                f'there is no parameter "{name}"\nThe parameters are: {", ".join(known) or "none"}'
            )
