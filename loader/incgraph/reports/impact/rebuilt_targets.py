"""For which of its targets a source is compiled again. If its units differ, that may be only some."""

import re
from functools import cached_property

from incgraph.reports.impact.rebuild import Rebuild
from incgraph.reports.report import ReportContext, Row


class RebuiltTargets:
    def __init__(self, context: ReportContext, made: Rebuild) -> None:
        self._snapshot = context.snapshot
        self._rebuilt = {unit["object"] for unit in made.units}

    @cached_property
    def _by_object(self) -> dict[str, str]:
        units = self._snapshot.ask_in_bulk("unit-list", ("object", "target"), traces=False)
        return {unit["object"]: unit["target"] for unit in units if unit["target"]}

    def of(self, source: Row) -> list[str]:
        targets, objects = source["targets"] or [], source["objects"] or []
        rebuilt = self._rebuilt.intersection(objects)
        if not rebuilt or rebuilt.issuperset(objects):
            return targets
        if self._by_object:
            return sorted({self._by_object[name] for name in rebuilt if name in self._by_object})
        return _named_by_folders(targets, rebuilt) or targets


def _named_by_folders(targets: list[str], objects: set[str]) -> list[str]:
    """For a graph that was stored before units had a target."""
    folders = "\n".join(f"/{name}" for name in objects)
    names = {target: re.escape(target.rpartition(":")[2]) for target in targets}
    return [
        target for target, name in names.items() if re.search(rf"/{name}\.(dir|p)/|/_objs/{name}/", folders)
    ]
