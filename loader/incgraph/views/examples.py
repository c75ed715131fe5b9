"""Swaps the paths in the canned queries' examples for files that the loaded graph has."""

import posixpath
from typing import Any

from incgraph.catalogue import Query
from incgraph.reports.report import ReportContext
from incgraph.views.paste import literal

# The paths that the examples in our own query files use.
HEADER = "include/base/log.h"
SOURCE = "src/app/main.cpp"

Replacements = dict[str, Any]  # For an example, as a Cypher literal, the value to use instead.


def replacements(context: ReportContext) -> Replacements:
    """Chooses a header and a source of this graph. The result is empty if it has no such pair."""
    found: Replacements = {}
    for row in context.snapshot.ask("examples", header=HEADER, source=SOURCE):
        found[literal(HEADER)] = row["header"]
        found[literal(SOURCE)] = row["source"]
        found[literal([HEADER])] = [row["header"]]
        found[literal([posixpath.basename(HEADER)])] = [posixpath.basename(row["header"])]
    return found


def values_for(query: Query, found: Replacements) -> dict[str, Any]:
    """The new values for those of the query's parameters whose example has a replacement."""
    return {name: found[example] for name, example in query.examples.items() if example in found}
