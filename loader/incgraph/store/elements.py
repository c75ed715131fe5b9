"""Writes nodes and edges in batches, for a load that holds its lease.

Three things make this faster than MERGE: new nodes are in no index until the swap, edges find their
ends by node id, and values travel as columns.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from incgraph.progress import Progress, silent
from incgraph.store import batches
from incgraph.store.connection import Row
from incgraph.store.lease import Lease

Columns = dict[str, Sequence[Any]]  # By property, a list with a value for each row. None leaves it out.

_NODES_PER_BATCH = 10_000
# A batch lives in the server's heap until it commits. One of 20,000 outlives the young collections of the
# managed server's small heap, which then spends up to a third of its time on copying and marking.
_EDGES_PER_BATCH = 5_000


def write_nodes(lease: Lease, columns: Columns, step: str = "", progress: Progress = silent) -> list[int]:
    """Writes a node for each row, and returns their ids. They are hidden until the swap labels them."""

    def batch(rows: slice) -> list[int]:
        properties, params = _properties({key: column[rows] for key, column in columns.items()})
        text = f"""
            UNWIND range(0, $count - 1) AS row
            CREATE (node:IncgraphHidden {{graph: $graph, incgraph_load: $load, {properties}}})
            WITH row, id(node) AS id ORDER BY row
            RETURN collect(id)"""
        [ids] = lease.write(text, params | {"count": rows.stop - rows.start})
        return list(ids)

    count = len(next(iter(columns.values())))
    return [*chain.from_iterable(batches.run(batch, count, _NODES_PER_BATCH, step, progress))]


def write_edges(
    lease: Lease,
    kind: str,
    tails: Sequence[int],
    heads: Sequence[int],
    step: str = "",
    progress: Progress = silent,
    columns: Callable[[slice], Columns] = lambda rows: {},
) -> None:
    """An edge from each node id of `tails` to that of `heads`, with the `columns` of each batch."""

    def batch(rows: slice) -> None:
        properties, params = _properties(columns(rows))
        lease.write(
            f"""
            UNWIND range(0, size($tails) - 1) AS row
            MATCH (tail) WHERE id(tail) = $tails[row]
            MATCH (head) WHERE id(head) = $heads[row]
            CREATE (tail)-[:{kind} {{{properties}}}]->(head)""",
            params | {"tails": tails[rows], "heads": heads[rows]},
        )

    batches.run(batch, len(tails), _EDGES_PER_BATCH, step, progress)


def _properties(columns: Columns) -> tuple[str, Row]:
    """A Cypher map's entries for `row`, and their parameters. A constant column is sent as one value."""
    entries, params = [], {}
    for key, column in columns.items():
        is_constant = column.count(column[0]) == len(column)
        if not is_constant:
            entries.append(f"{key}: ${key}[row]")
            params[key] = column
        elif column[0] is not None:
            entries.append(f"{key}: ${key}")
            params[key] = column[0]
    return ", ".join(entries), params


def where(known: np.ndarray, values: np.ndarray) -> list[Any]:
    """A column that has `values` where `known` is true, and None elsewhere."""
    column = values.astype(object)
    column[~known] = None
    return list(column.tolist())


def or_null(values: np.ndarray) -> list[Any]:
    """A column with None for each zero or False, which then takes no room in the database."""
    return where(values != 0, values)
