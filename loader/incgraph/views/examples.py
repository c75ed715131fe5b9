"""Swaps the paths in the canned queries' examples for files that the loaded graph has."""

import posixpath
from typing import Any

from incgraph.catalogue import Query
from incgraph.reports.report import ReportContext
from incgraph.views.paste import literal

HEADER = "include/base/log.h"
SOURCE = "src/app/main.cpp"

Swaps = dict[str, Any]  # By an example's literal, the value to use instead.


def swaps(context: ReportContext) -> Swaps:
    found: Swaps = {}
    for row in context.snapshot.ask("examples", header=HEADER, source=SOURCE):
        name = posixpath.basename
        for example, real in (
            (HEADER, row["header"]),
            (SOURCE, row["source"]),
            ([HEADER], [row["header"]]),
            ([name(HEADER)], [name(row["header"])]),
        ):
            found[literal(example)] = real
    return found


def swapped(query: Query, real: Swaps) -> dict[str, Any]:
    return {name: real[example] for name, example in query.examples.items() if example in real}
