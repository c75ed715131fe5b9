"""Gives the declarations of a header from the graph. The first question has them analysed and stored."""

import os

from incgraph.closure import closure
from incgraph.declarations.analysis import HeaderUses, analyse
from incgraph.errors import InputError
from incgraph.files.project import Project
from incgraph.reports.files import FileIndex
from incgraph.reports.report import ReportContext, Row
from incgraph.store.declarations import StoredHeader, read_declarations, write_declarations
from incgraph.workspace.stored_build import open_fresh_build


def own_header(context: ReportContext, name: str) -> str:
    """The path in the graph of the header that a user names."""
    file = FileIndex(context, [name]).meant(name)
    if file["external"] or file["kind"] == "source":
        what = "external" if file["external"] else "a source"
        raise InputError(
            f"{file['path']} is {what}, and only a header of the project has its declarations read"
        )
    return str(file["path"])


def real_path(project: Project, path: str) -> str:
    return os.path.realpath(os.path.join(project.root, path))


def stored_declarations(context: ReportContext, path: str, command: str) -> StoredHeader:
    """An analysis that left units unparsed is made again, since a newer libclang may have come."""
    stored = read_declarations(context.snapshot, path)
    if stored is not None and not stored.unparsed:
        return stored
    build = open_fresh_build(context.snapshot.info, command)
    context.progress("Reading the build", 0, None)
    with build.tracer() as tracer:
        traces = tracer.trace(build.units)
    uses = analyse(build, traces, real_path(build.project, path), context.progress)
    return store(context, build.project, uses)


def store(context: ReportContext, project: Project, uses: HeaderUses) -> StoredHeader:
    direct = uses.graph.included_by.get(uses.header, ())
    needing = {path for path, keys in uses.needs.items() if keys or uses.possible_needs[path]}
    stored = StoredHeader(
        _rows(project, uses),
        sources=len(uses.files_of_source),
        idle=sorted(project.show(path) for path in direct if path not in needing and project.holds(path)),
        unparsed=[f"{project.show(source)} ({cause})" for source, cause in sorted(uses.unparsed.items())],
    )
    write_declarations(context.snapshot, project.key(uses.header), stored)
    return stored


def _rows(project: Project, uses: HeaderUses) -> list[Row]:
    keys = sorted(uses.found.declarations)
    number = {key: at for at, key in enumerate(keys)}
    rows: list[Row] = [
        {
            "name": key.name,
            "kind": uses.found.declarations[key].kind.value,
            "line": key.line,
            "members": sorted(uses.found.declarations[key].members),
            "needs": sorted(number[each] for each in uses.inner_needs[key]),
            "users": set(),
            "possible_users": set(),
            "sources": 0,
        }
        for key in keys
    ]
    for column, needs in (("users", uses.needs), ("possible_users", uses.possible_needs)):
        for path, needed in needs.items():
            users = set(map(project.key, _standing_for(project, uses, path)))
            for key in needed:
                rows[number[key]][column] |= users
    for files in uses.files_of_source.values():
        needed = set().union(*(uses.needs.get(path, ()) for path in files))
        for key in closure(needed, uses.inner_needs.__getitem__):
            rows[number[key]]["sources"] += 1
    for row in rows:
        row["users"], row["possible_users"] = (
            sorted(row["users"]),
            sorted(row["possible_users"] - row["users"]),
        )
    return rows


def _standing_for(project: Project, uses: HeaderUses, path: str) -> list[str]:
    """The graph may lack a file outside the project, so the sources that open it stand for it."""
    if project.holds(path):
        return [path]
    return [source for source, files in uses.files_of_source.items() if path in files]
