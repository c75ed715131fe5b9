"""Adds the rows of `impact` up by folder or by target.

A unity file counts as one among a group's files, and as all its members among the group's sources.
"""

import posixpath
import re
from collections import Counter, defaultdict
from functools import cached_property

from incgraph.reports.impact.changed import ChangedFiles
from incgraph.reports.impact.rebuild import Rebuild
from incgraph.reports.impact.touched import Touched
from incgraph.reports.report import ReportContext, Row, ranked, share

_NO_TARGET = "(no target)"


def by_folder(context: ReportContext, change: ChangedFiles, touched: Touched) -> list[Row]:
    files: Counter[str] = Counter()
    sources: defaultdict[str, set[str]] = defaultdict(set)
    for row in touched.rows:
        files[_folder(row["path"], row["external"])] += 1
        for source in _sources_of(row, change, touched.rebuild):
            # A unity file may lie outside the project, but its members do not.
            is_external = row["external"] and source == row["path"]
            sources[_folder(source, is_external)].add(source)
    return _ranked_groups(context, "dir", files, sources)


def by_target(context: ReportContext, change: ChangedFiles, touched: Touched) -> list[Row]:
    """Only sources belong to a target, so headers are not counted."""
    targets = _RebuiltTargets(context, touched.rebuild)
    files: Counter[str] = Counter()
    sources: defaultdict[str, set[str]] = defaultdict(set)
    for row in touched.rows:
        if row["kind"] == "source":
            for target in targets.of(row) or [_NO_TARGET]:
                files[target] += 1
                sources[target] |= _sources_of(row, change, touched.rebuild)
    return _ranked_groups(context, "target", files, sources)


def _sources_of(row: Row, change: ChangedFiles, rebuild: Rebuild) -> set[str]:
    """The unchanged sources that a row stands for."""
    if row["kind"] != "source":
        return set()
    return {*rebuild.own_sources(row["path"])} - change.files.keys()


def _folder(path: str, external: bool) -> str:
    if external:
        return "<external>"
    return posixpath.dirname(path) or "."


def _ranked_groups(
    context: ReportContext, column: str, files: Counter[str], sources: defaultdict[str, set[str]]
) -> list[Row]:
    all_sources = context.snapshot.info.own_sources
    rows = []
    for name in {*files, *sources}:
        count = len(sources[name])
        rows.append(
            {column: name, "files": files[name], "sources": count, "share": share(count, all_sources)}
        )
    return ranked(rows, "files", tie=column)


class _RebuiltTargets:
    """Tells for which of its targets a source is compiled again.

    That may be only some of them, if the targets compile it with different macros or include paths.
    """

    def __init__(self, context: ReportContext, rebuild: Rebuild) -> None:
        self._snapshot = context.snapshot
        self._rebuilt_objects = {unit["object"] for unit in rebuild.units}

    @cached_property
    def _target_of_object(self) -> dict[str, str]:
        units = self._snapshot.ask_in_bulk("unit-list", ("object", "target"), traces=False)
        return {unit["object"]: unit["target"] for unit in units if unit["target"]}

    def of(self, source: Row) -> list[str]:
        targets, objects = source["targets"] or [], source["objects"] or []
        rebuilt = self._rebuilt_objects.intersection(objects)
        if not rebuilt or rebuilt.issuperset(objects):
            return targets
        if target_of := self._target_of_object:
            return sorted({target_of[name] for name in rebuilt if name in target_of})
        return _named_by_folders(targets, rebuilt) or targets


def _named_by_folders(targets: list[str], objects: set[str]) -> list[str]:
    """The targets whose folder holds one of `objects`, for a graph whose stored units have no target.

    CMake names that folder `NAME.dir`, Meson `NAME.p`, and Bazel `_objs/NAME`.
    """
    paths = "\n".join(f"/{name}" for name in objects)

    def holds_an_object(target: str) -> bool:
        name = re.escape(target.rpartition(":")[2])
        return re.search(rf"/{name}\.(dir|p)/|/_objs/{name}/", paths) is not None

    return [*filter(holds_an_object, targets)]
