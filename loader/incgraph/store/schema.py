"""The stored format: its version, its indexes, and what tells our nodes from other people's.

Every node that incgraph writes has the property `incgraph_load`, the number of the load that wrote it,
except the `:IncgraphLease` of a running load. Nothing else is ever changed or deleted.
"""

from dataclasses import MISSING, dataclass, fields
from typing import Self

from incgraph.errors import DatabaseError, InputError
from incgraph.store.connection import Connection, Row

VERSION = 2
# Raise this whenever the same input comes to give other units, includes or sizes. `review` compares a stored
# graph with one that it reads only if both were counted in the same way.
COUNTING = 1
# The labels of a graph's nodes, beside `:Graph` and `:File`.
LABELS = ("Problem", "Unit", "Target", "Test", "Input")

# Plain indexes on :File, not constraints: those would bind other people's :File nodes too.
_INDEXES = {
    "incgraph_lease": "CONSTRAINT {} IF NOT EXISTS FOR (lease:IncgraphLease) REQUIRE lease.name IS UNIQUE",
    "incgraph_file_path": "INDEX {} IF NOT EXISTS FOR (file:File) ON (file.graph, file.path)",
    "incgraph_file_name": "INDEX {} IF NOT EXISTS FOR (file:File) ON (file.graph, file.name)",
    "incgraph_header_rank": "INDEX {} IF NOT EXISTS FOR (file:Header) ON (file.graph, file.dependents)",
    "incgraph_unit_id": "INDEX {} IF NOT EXISTS FOR (unit:Unit) ON (unit.graph, unit.id)",
    "incgraph_input_name": "INDEX {} IF NOT EXISTS FOR (input:Input) ON (input.graph, input.name)",
}


@dataclass(frozen=True)
class GraphInfo:
    """The properties of a `:Graph` node."""

    name: str
    schema_version: int
    incgraph_load: int
    inputs: list[str]
    complete: bool
    overstated: bool  # Some include line resolves to different files for different sources.
    files: int
    externals: int
    sources: int
    objects: int  # 0 unless the input describes a build.
    includes: int
    derived: int
    reaches: int
    inbound: int  # Edges from external files to the project's.
    problems: int
    unsized: int  # Files whose size is unknown.
    costs: bool  # Whether `cost`, `expanded`, `rebuild` and `saved_bytes` are stored yet.
    expanded: int | None  # The expanded size of all sources together.
    root: str | None
    recipe: str | None  # The load's inputs and options, as JSON.
    stamp: str | None  # What tells whether the files have changed since.
    # A graph of schema 1 has these defaults.
    units: int = 0
    per_unit: bool = False  # Whether files hold the units that open them.
    variants: int = 1
    scanned: int | None = None  # Sources that are taken to follow every branch.
    timed: int = 0  # Units with a recorded time.
    traced: int = 0  # Those of them with a time for each file.
    seconds: float | None = None  # The recorded time of all units.
    unity_files: int = 0  # They are among the sources.
    precompiled: int = 0  # Units that use a precompiled header.
    counting: int = 0  # The `COUNTING` of the incgraph that loaded it.

    @classmethod
    def of(cls, properties: Row) -> Self:
        check_version(properties)
        known = (each.name for each in fields(cls) if each.name in properties or each.default is MISSING)
        given: Row = {name: properties.get(name) for name in known}
        return cls(**given)

    @property
    def own_sources(self) -> int:
        """The sources without the unity files, which only stand for some of the others."""
        return self.sources - self.unity_files

    @property
    def sized(self) -> bool:
        """Whether figures are in bytes. If not, they count files."""
        return self.unsized < self.files


def check_version(properties: Row) -> None:
    if properties["schema_version"] > VERSION:
        raise InputError(
            f'graph "{properties["name"]}" has schema version {properties["schema_version"]}, '
            f"and this incgraph knows only up to {VERSION}\nUpgrade incgraph, or use another --graph."
        )


def create_indexes(connection: Connection) -> None:
    def missing() -> set[str]:
        return _INDEXES.keys() - {row["name"] for row in connection.read("SHOW INDEXES YIELD name")}

    for name in sorted(missing()):
        try:
            connection.execute("CREATE " + _INDEXES[name].format(name))
        except DatabaseError:
            if name in missing():  # Otherwise another first load got there at the same moment.
                raise
