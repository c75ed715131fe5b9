"""Replaces a graph so that it is always whole, whatever is killed when.

New nodes are written under the label `:IncgraphHidden`, where no query looks. One transaction then
hides the old nodes and shows the new; what is hidden afterwards is deleted.

A load owns its graph's name through a lease that the next load simply takes. So nothing waits for a
dead process, and of two loads the later wins: each write of the earlier checks the lease and fails.
"""

import secrets
from functools import partial
from typing import Any

import neo4j

from incgraph.errors import InputError
from incgraph.progress import Progress
from incgraph.store import batches, schema
from incgraph.store.connection import Connection, Params, Row

_NODES_PER_DELETE = 1_000
_LOAD_ID_BITS = 48  # Few enough for Browser, whose numbers are JavaScript's.

# Each load changes the statistics, so Neo4j would plan anew, for longer than a small batch takes to run.
_KEEP_PLAN = "CYPHER replan=skip "

_TAKE = "MERGE (lease:IncgraphLease {name: $graph}) SET lease.load = $load REMOVE lease.swapping"
# Writing first takes the node's lock, so the lease cannot change hands until the transaction ends.
_LOCKED = (
    "MATCH (lease:IncgraphLease {name: $graph}) SET lease.name = $graph WITH lease WHERE lease.load = $load"
)
_HELD = "MATCH (lease:IncgraphLease {name: $graph, load: $load}) RETURN 1"
_STORED = "MATCH (g:Graph {name: $graph}) WHERE g.incgraph_load IS NOT NULL"
_HIDE = [
    """MATCH (file:File {graph: $graph}) WHERE file.incgraph_load IS NOT NULL
       REMOVE file:File:Source:Header:External SET file:IncgraphHidden""",
    f"""MATCH (node:{"|".join(schema.LABELS)} {{graph: $graph}}) WHERE node.incgraph_load IS NOT NULL
        REMOVE node:{":".join(schema.LABELS)} SET node:IncgraphHidden""",
    # Commits outlive a load of the same root.
    """MATCH (commit:Commit {graph: $graph}) WHERE commit.incgraph_load IS NOT NULL AND commit.root <> $root
       REMOVE commit:Commit SET commit:IncgraphHidden""",
]
_SHOW = "MATCH (node) WHERE id(node) IN $ids REMOVE node:IncgraphHidden SET node:{labels}"
# The nodes of an old graph, and those of a load that was cut short.
_REMAINS = "node:IncgraphHidden AND node.graph = $graph AND node.incgraph_load <> $load"


class SupersededError(InputError):
    """A later load or drop of the same name took over."""


class Lease:
    """The right to write the graph of one name. Making a `Lease` takes that right from any earlier load.

    `load` is a random number that identifies this load. Every node that it writes has it as `incgraph_load`.
    """

    def __init__(self, connection: Connection, graph: str) -> None:
        self._connection = connection
        self.graph = graph
        self.load = secrets.randbits(_LOAD_ID_BITS)
        self._params = {"graph": graph, "load": self.load}
        for row in connection.read(_STORED + " RETURN g {.name, .schema_version} AS g", self._params):
            schema.check_version(row["g"])
        schema.create_indexes(connection)
        self._run(_TAKE)

    def write(self, text: str, params: Params) -> list[Any]:
        """Runs one statement of the load, and returns its first column.

        The lease is checked afterwards. If it is still ours, then no later load had begun to delete our
        nodes, or to write its own, so every node id that the statement used meant what we thought.
        """

        def work(transaction: neo4j.Transaction) -> list[Any]:
            values = self._run_in(transaction, text, **params)
            if not self._run_in(transaction, _HELD):
                raise self._superseded()
            return values

        try:
            return self._connection.write(work)
        except InputError as error:  # Such as a node that the later load has just deleted.
            if not self._connection.read(_HELD, self._params):
                raise self._superseded() from error
            raise

    def swap(self, info: Row | None, ids_by_labels: dict[str, list[int]]) -> None:
        """Hides the stored graph and shows these nodes in its place, in one transaction.

        `info` holds the properties of the new `:Graph` node. With None, no graph is left.
        """

        def work(transaction: neo4j.Transaction) -> bool:
            flags = self._run_in(transaction, _LOCKED + " RETURN lease.swapping")
            if not flags:
                raise self._superseded()
            if flags != [self.load]:  # A reader got the lock first, took us for dead, and cleared the flag.
                return False
            for text in _HIDE:
                self._run_in(transaction, text, root=(info and info["root"]) or "")
            for labels, ids in ids_by_labels.items():
                self._run_in(transaction, _SHOW.format(labels=labels), ids=ids)
            self._run_in(transaction, _STORED + " DETACH DELETE g")
            if info:
                self._run_in(transaction, "CREATE (g:Graph $info) SET g.loaded_at = datetime()", info=info)
            return True

        swapped = False
        while not swapped:
            # Neo4j lets others see a commit half applied, so raise a flag first. `snapshot` reads it.
            self._run(_LOCKED + " SET lease.swapping = $load, lease.since = timestamp()")
            swapped = self._connection.write(work)
        self._run(_LOCKED + " REMOVE lease.swapping")

    def clear_remains(self, progress: Progress) -> None:
        """Deletes the hidden nodes of this name that other loads wrote."""
        [ids] = self.write(f"MATCH (node:IncgraphHidden) WHERE {_REMAINS} RETURN collect(id(node))", {})

        def delete(action: str, rows: slice) -> None:
            self.write(f"MATCH (node) WHERE id(node) IN $ids AND {_REMAINS} {action}", {"ids": ids[rows]})

        # Outgoing edges go first: a few hubs would put most of the graph into one transaction.
        for step, action in [
            ("Deleting the old graph", "MATCH (node)-[edge]->() DELETE edge"),
            ("Deleting the old files", "DETACH DELETE node"),
        ]:
            batches.run(partial(delete, action), len(ids), _NODES_PER_DELETE, step, progress)

    def finish(self, progress: Progress) -> None:
        """After the swap: deletes the old graph's nodes, and gives the lease up."""
        try:
            self.clear_remains(progress)
        except SupersededError:
            return  # Our swap is done, and the later load clears up for both.
        self._run(_LOCKED + " DELETE lease")

    def _run(self, text: str) -> None:
        """Runs one statement in a transaction of its own."""
        self._connection.write(lambda transaction: self._run_in(transaction, text))

    def _run_in(self, transaction: neo4j.Transaction, text: str, /, **params: Any) -> list[Any]:
        """Runs one statement, with `$graph` and `$load` bound, and returns its first column."""
        return transaction.run(_KEEP_PLAN + text, params | self._params).value()

    def _superseded(self) -> SupersededError:
        return SupersededError(
            f'a later load or drop of graph "{self.graph}" has taken over\n'
            "Wait for it to end, or use another --graph."
        )


def drop(connection: Connection, graph: str, progress: Progress) -> None:
    """Deletes a graph, by swapping nothing in."""
    lease = Lease(connection, graph)
    lease.swap(None, {})
    lease.finish(progress)


def wait_out_swap(connection: Connection, graph: str, load: int) -> None:
    """Returns once that load's swap is over, or its loader is dead. A running swap holds the lease's lock.

    As a write this goes to a cluster's leader, and later reads wait until their member has caught up.
    """
    connection.execute(_LOCKED + " REMOVE lease.swapping", {"graph": graph, "load": load})


def has_remains(connection: Connection, graph: str) -> bool:
    """Whether a load of this name is running or was cut short."""
    return bool(connection.read("MATCH (:IncgraphLease {name: $graph}) RETURN 1", {"graph": graph}))
