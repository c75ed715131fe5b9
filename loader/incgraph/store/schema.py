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
# graph with one that it reads only if both were counted in the same way. `history` counts without making a
# graph, so its `retracing` must change too.
COUNTING = 1
# The labels of a graph's nodes, beside `:Graph`, `:File` and `:Commit`.
LABELS = ("Problem", "Unit", "Target", "Test", "Input", "Declaration")

# Plain indexes on :File, not constraints: those would bind other people's :File nodes too.
_INDEXES = {
    "incgraph_lease": "CONSTRAINT {} IF NOT EXISTS FOR (lease:IncgraphLease) REQUIRE lease.name IS UNIQUE",
    "incgraph_file_path": "INDEX {} IF NOT EXISTS FOR (file:File) ON (file.graph, file.path)",
    "incgraph_file_name": "INDEX {} IF NOT EXISTS FOR (file:File) ON (file.graph, file.name)",
    "incgraph_header_rank": "INDEX {} IF NOT EXISTS FOR (file:Header) ON (file.graph, file.dependents)",
    "incgraph_unit_id": "INDEX {} IF NOT EXISTS FOR (unit:Unit) ON (unit.graph, unit.id)",
    "incgraph_input_name": "INDEX {} IF NOT EXISTS FOR (input:Input) ON (input.graph, input.name)",
    "incgraph_commit_hash": "INDEX {} IF NOT EXISTS FOR (commit:Commit) ON (commit.graph, commit.hash)",
}


@dataclass(frozen=True)
class GraphInfo:
    """The properties of a `:Graph` node."""

    name: str
    schema_version: int
    incgraph_load: int  # The random number that identifies the load which wrote it.
    inputs: list[str]
    complete: bool  # False if the input may hide includes. Answers are then lower bounds.
    overstated: bool  # Some include line resolves to different files for different sources.
    files: int
    externals: int
    sources: int
    objects: int  # Object files. 0 unless the input describes a build.
    includes: int
    derived: int  # Includes that were proved from the layout of a Doxygen map.
    reaches: int  # `REACHES` edges, each for a route that the input does not show.
    inbound: int  # Edges from external files to the project's.
    problems: int
    unsized: int  # Files whose size is unknown.
    costs: bool  # Whether `cost`, `expanded`, `rebuild` and `saved_bytes` are stored yet.
    expanded: int | None  # The expanded size of all sources together.
    root: str | None
    recipe: str | None  # The load options, as JSON: see `workspace.load_options`.
    stamp: str | None  # The fingerprint of the files that were read: see `workspace.staleness`.
    # A graph of schema 1 has these defaults.
    units: int = 0  # Translation units.
    per_unit: bool = False  # Whether files hold the units that open them.
    variants: int = 1  # Groups of units that take the same includes.
    scanned: int | None = None  # Sources that are taken to follow every branch.
    timed: int = 0  # Units with a recorded time.
    traced: int = 0  # Those of them with a time for each file.
    seconds: float | None = None  # The recorded time of all units.
    unity_files: int = 0  # They are among the sources.
    precompiled: int = 0  # Units that use a precompiled header.
    counting: int = 0  # The `COUNTING` of the incgraph that loaded it.

    @classmethod
    def of(cls, properties: Row) -> Self:
        """From a stored node. Neo4j stores no nulls, so a property that is missing is None or its default."""
        check_version(properties)
        names = (field.name for field in fields(cls) if field.name in properties or field.default is MISSING)
        given: Row = {name: properties.get(name) for name in names}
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
    """Refuses a graph that a later incgraph wrote. It is neither read nor replaced."""
    if properties["schema_version"] > VERSION:
        raise InputError(
            f'graph "{properties["name"]}" has schema version {properties["schema_version"]}, '
            f"and this incgraph knows only up to {VERSION}\nUpgrade incgraph, or use another --graph."
        )


def create_indexes(connection: Connection) -> None:
    """Creates those of our indexes and constraints that the database lacks."""

    def missing() -> set[str]:
        return _INDEXES.keys() - {row["name"] for row in connection.read("SHOW INDEXES YIELD name")}

    for name in sorted(missing()):
        try:
            connection.execute("CREATE " + _INDEXES[name].format(name))
        except DatabaseError:
            if name in missing():  # Otherwise another first load got there at the same moment.
                raise
