"""Stores a header's declarations and their users, as `(:File)-[:DECLARES]->(:Declaration)<-[:USES]-()`.

They belong to one load of the graph, and go with it.
"""

from typing import NamedTuple

from incgraph.store.connection import Row
from incgraph.store.snapshot import Snapshot

_HEADER = "MATCH (header:File {graph: $graph, path: $path}) WHERE header.incgraph_load = $load"
_EACH = f"""{_HEADER}
    MATCH (header)-[:DECLARES]->(declaration) WITH declaration ORDER BY declaration.number
    WITH collect(declaration) AS declarations
    UNWIND declarations AS declaration
    WITH declarations, declaration, $rows[declaration.number] AS row"""
_WRITE = (
    f"{_HEADER} MATCH (header)-[:DECLARES]->(old:Declaration) DETACH DELETE old",
    f"""{_HEADER}
        SET header.analysed_sources = $sources, header.idle_includers = $idle, header.unparsed = $unparsed
        WITH header UNWIND range(0, size($rows) - 1) AS number
        WITH header, number, $rows[number] AS row
        CREATE (header)-[:DECLARES]->(:Declaration {{
          graph: $graph, incgraph_load: $load, number: number, name: row.name, kind: row.kind, line: row.line,
          members: row.members, sources: row.sources}})""",
    f"""{_EACH}
        UNWIND row.needs AS number
        WITH declaration, declarations[number] AS needed
        CREATE (declaration)-[:USES]->(needed)""",
    f"""{_EACH}
        UNWIND row.users + row.possible_users AS path
        MATCH (user:File {{graph: $graph, path: path}})
        CREATE (user)-[use:USES]->(declaration)
        SET use.possible = CASE WHEN path IN row.possible_users THEN true END""",
)
_ANALYSED = """
    MATCH (header:File)-[:DECLARES]->(:Declaration {graph: $graph, incgraph_load: $load})
    RETURN DISTINCT header.path AS path"""
_READ = f"""{_HEADER} AND header.analysed_sources IS NOT NULL
    RETURN header.analysed_sources AS sources, header.idle_includers AS idle, header.unparsed AS unparsed,
    COLLECT {{
      MATCH (header)-[:DECLARES]->(d:Declaration) WITH d ORDER BY d.number
      RETURN d {{.name, .kind, .line, .members, .sources,
        needs: COLLECT {{ MATCH (d)-[:USES]->(other) RETURN other.number ORDER BY other.number }},
        users: COLLECT {{
          MATCH (user:File)-[use:USES]->(d) WHERE use.possible IS NULL RETURN user.path ORDER BY user.path }},
        possible_users: COLLECT {{
          MATCH (user:File)-[:USES {{possible: true}}]->(d) RETURN user.path ORDER BY user.path }} }}
    }} AS declarations"""


class StoredHeader(NamedTuple):
    """What is stored of one header."""

    # In the header's order. `needs` has the numbers, which are the indexes, of the others that one uses.
    declarations: list[Row]
    sources: int  # How many open it.
    idle: list[str]  # Its direct includers that need none of them.
    unparsed: list[str]  # The sources that are taken to need all, each with the cause.


def analysed_headers(snapshot: Snapshot) -> list[str]:
    """The paths of the headers that have declarations stored."""
    rows = snapshot.connection.read(
        _ANALYSED, {"graph": snapshot.info.name, "load": snapshot.info.incgraph_load}
    )
    return [row["path"] for row in rows]


def read_declarations(snapshot: Snapshot, path: str) -> StoredHeader | None:
    """None if this header has not been analysed since the load."""
    params = {"graph": snapshot.info.name, "load": snapshot.info.incgraph_load, "path": path}
    rows = snapshot.connection.read(_READ, params, snapshot.timeout)
    return StoredHeader(**rows[0]) if rows else None


def write_declarations(snapshot: Snapshot, path: str, header: StoredHeader) -> None:
    """Replaces what is stored of it, in one transaction."""
    params = {"path": path, "rows": header.declarations, "sources": header.sources}
    snapshot.write(_WRITE, params | {"idle": header.idle, "unparsed": header.unparsed})
