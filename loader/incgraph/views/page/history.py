"""The commits that `history` has stored, for the page's chart."""

from collections.abc import Iterator

from incgraph.prose import counted
from incgraph.reports.report import ReportContext, Row
from incgraph.store.history import ASSUMPTION, StoredCommits, with_latest_paths
from incgraph.views.page.columns import GraphColumns
from incgraph.views.text import printable

_AS_STORED = ("hash", "parent", "date", "bytes", "growth", "source_growth", "rebuilt", "seconds")


def gather(context: ReportContext, columns: GraphColumns) -> Row:
    """The commits, oldest first, each with the numbers of the files that it changed, and notes on them."""
    stored = StoredCommits(context.snapshot).read()
    commits = [
        {
            **{key: commit.get(key) for key in _AS_STORED},
            "author": printable(commit["author"]),
            "subject": printable(commit["subject"]),
            "incomplete": "gap" in commit,
            "blamed": _blamed_line(context, commit),
            "files": [columns.number[path] for path in paths if path in columns.number],
        }
        for commit, paths in with_latest_paths(stored)
    ]
    return {"commits": commits[::-1], "notes": list(_notes(context, stored))}


def _blamed_line(context: ReportContext, commit: Row) -> Row | None:
    if "from" not in commit or not context.keeps(commit["from"]):
        return None
    includer, included = printable(commit["from"]), printable(commit["to"])
    return {"from": includer, "to": included, "line": commit["line"], "growth": commit["line_growth"]}


def _notes(context: ReportContext, commits: list[Row]) -> Iterator[str]:
    yield ASSUMPTION
    if any(commit["incgraph_load"] != context.snapshot.info.incgraph_load for commit in commits):
        yield "The graph was loaded again since some were read. `incgraph history` brings them up to date."
    if incomplete := sum("gap" in commit for commit in commits):
        yield f"The figures of {counted(incomplete, 'commit')} may lack includes or sources."
