"""Stores the commits that `history` has measured, as `(:Commit)-[:CHANGED]->(:File)`.

They are the only nodes that outlive a load. Each keeps the paths that it changed and renamed, so that a load
can link it to the new files. Their paths start from the graph's root, so a load of another root ends them.

A commit's `incgraph_load` is that of the load with which its figures were last found to agree.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from incgraph.store import batches
from incgraph.store.connection import Connection, Row
from incgraph.store.lease import Lease
from incgraph.store.snapshot import Snapshot

ASSUMPTION = (
    "These are estimates: every commit is read with today's flags, list of sources, generated files and "
    "system headers."
)
"""What any view of the stored figures must say of them."""

_COMMITS_PER_BATCH = 500

_READ = """
    MATCH (commit:Commit {graph: $graph, root: $root}) WHERE commit.incgraph_load IS NOT NULL
    WITH commit ORDER BY commit.position
    RETURN collect(properties(commit)) AS commits"""
_EACH = """
    UNWIND $rows AS row
    MATCH (commit:Commit {graph: $graph, hash: row.hash}) WHERE commit.incgraph_load IS NOT NULL"""
_DELETE = _EACH + " DETACH DELETE commit"
_CREATE = """
    UNWIND $rows AS row
    CREATE (commit:Commit) SET commit = row, commit += {graph: $graph, root: $root, incgraph_load: $load}"""
_CONFIRM = _EACH + " SET commit.incgraph_load = $load"
_UNLINK = _EACH + " MATCH (commit)-[changed:CHANGED]->(:File) DELETE changed"
_LINK = f"""{_EACH}
    UNWIND row.paths AS path
    MATCH (file:File {{graph: $graph, path: path}}) WHERE NOT file.external
    CREATE (commit)-[:CHANGED]->(file)"""
# The files of a running load are hidden, and in no index.
_LINK_BY_ID = f"""{_EACH}
    UNWIND row.ids AS id
    MATCH (file) WHERE id(file) = id
    CREATE (commit)-[:CHANGED]->(file)"""


def read_commits(connection: Connection, graph: str, root: str | None) -> list[Row]:
    """The properties of a graph's commits, oldest first. A key whose value was None is absent."""
    commits: list[Row] = connection.read(_READ, {"graph": graph, "root": root})[0]["commits"]
    return commits


def with_latest_paths(commits: Sequence[Row]) -> Iterator[tuple[Row, list[str]]]:
    """Each of `commits`, newest first, with the names that its files have after the renames of later ones."""
    latest_name: dict[str, str] = {}
    for commit in reversed(commits):
        yield commit, sorted({latest_name.get(path, path) for path in commit["paths"]})
        renames = zip(commit["renamed_from"], commit["renamed_to"], strict=True)
        latest_name |= {old: latest_name.get(new, new) for old, new in renames}


def link_to_new_files(lease: Lease, commits: Sequence[Row], file_ids: Mapping[str, int]) -> None:
    """For a load: links the stored `commits` to its files, which `file_ids` has by path."""
    rows = [
        {"hash": commit["hash"], "ids": [file_ids[path] for path in paths if path in file_ids]}
        for commit, paths in with_latest_paths(commits)
    ]
    for batch in batches.slices(len(rows), _COMMITS_PER_BATCH):
        lease.write(_LINK_BY_ID, {"rows": rows[batch]})


class StoredCommits:
    """The commits of one version of a graph. A write fails if a load or a drop has replaced that version."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def read(self) -> list[Row]:
        info = self._snapshot.info
        return read_commits(self._snapshot.connection, info.name, info.root)

    def add(self, commits: list[Row]) -> None:
        """Stores these, in place of any with the same hash."""
        self._write(commits, _DELETE, _CREATE, _LINK)

    def delete(self, hashes: Collection[str]) -> None:
        self._write(_as_rows(hashes), _DELETE)

    def confirm(self, hashes: Collection[str]) -> None:
        """Records that the figures of these commits agree with the graph's present load."""
        self._write(_as_rows(hashes), _CONFIRM)

    def follow_renames(self) -> None:
        """Links all commits anew, so that a file which was renamed has its earlier commits too."""
        rows = [{"hash": commit["hash"], "paths": paths} for commit, paths in with_latest_paths(self.read())]
        self._write(rows, _UNLINK, _LINK)

    def _write(self, rows: list[Row], *statements: str) -> None:
        """Runs the statements on each batch of `rows`, in one transaction for the batch."""
        for batch in batches.slices(len(rows), _COMMITS_PER_BATCH):
            self._snapshot.write(statements, {"root": self._snapshot.info.root, "rows": rows[batch]})


def _as_rows(hashes: Iterable[str]) -> list[Row]:
    return [{"hash": each} for each in hashes]
