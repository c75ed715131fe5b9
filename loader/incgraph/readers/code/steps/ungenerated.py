"""On a tree that is not built yet, tells `doctor` which command makes the missing sources and headers."""

import os
import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from incgraph.build.system import BuildPlan
from incgraph.facts import Fact, Problem, Remedy, Skipped, storable
from incgraph.files.disk import child, is_within
from incgraph.files.known_names import HEADER_SUFFIXES
from incgraph.files.project import suffix
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.collect.findings import unresolved_key
from incgraph.readers.code.targets.graph_files import GraphFiles

# A longer command names so many files that it is given only once, and not in the row of each.
_LONGEST_REPEATED_FIX = 300


class _Ungenerated(NamedTuple):
    """The code that one build folder has yet to generate."""

    paths: set[str]
    command: str  # It makes them all.


def with_build_commands(
    rows: list[Problem | Skipped], plans: Mapping[str, BuildPlan], collector: IncludeCollector
) -> Iterator[Fact]:
    """`rows`, with the command to run in those on files that are not generated yet. `plans` go by folder."""
    fixes: dict[Problem | Skipped, str] = {}
    gaps = [row for row in rows if isinstance(row, Skipped) or row.problem == "missing-include"]
    if gaps:
        for folder, plan in plans.items():
            ungenerated = _ungenerated(folder, plan, collector)
            fix = storable(f"Run `{ungenerated.command}`, and load again.")
            for row in _rows_about(ungenerated.paths, gaps, collector):
                fixes[row] = fix
                if len(fix) > _LONGEST_REPEATED_FIX:
                    fix = f"Run the command that is given for {row.path}, and load again."
    for row in rows:
        if row not in fixes:
            yield row
        elif isinstance(row, Skipped):
            yield Skipped(row.path, "it is not generated yet")
            yield Remedy(row.path, fixes[row])
        else:
            yield row._replace(fix=fixes[row])


def _ungenerated(folder: str, plan: BuildPlan, collector: IncludeCollector) -> _Ungenerated:
    unread = collector.scans.failures
    is_cmakes = os.path.isfile(child(folder, "CMakeCache.txt"))
    if plan.log is None:
        # The rules of makefiles are not read. But what is missing from a build folder can only be generated.
        is_apart = is_cmakes and not os.path.isfile(child(folder, "CMakeLists.txt"))
        missing = {
            path for path in unread if is_apart and is_within(path, folder) and not os.path.exists(path)
        }
        return _Ungenerated(missing, shlex.join(["cmake", "--build", folder]))

    paths: set[str] = set()
    targets = []
    for step in plan.steps:
        # All headers count, since nobody knows yet which of them the missing files include.
        code = [path for path in step.outputs if path in unread or suffix(path) in HEADER_SUFFIXES]
        absent = [path for path in code if not os.path.exists(path)]
        if absent and not step.alias:
            paths.update(absent)
            # Ninja knows a file only as the manifest spells it.
            is_spelled_absolutely = is_cmakes and not is_within(absent[0], folder)
            targets.append(absent[0] if is_spelled_absolutely else os.path.relpath(absent[0], folder))
    return _Ungenerated(paths, shlex.join(["ninja", "-C", folder, *sorted(set(targets))]))


def _rows_about(
    paths: set[str], gaps: list[Problem | Skipped], collector: IncludeCollector
) -> list[Problem | Skipped]:
    """The rows on these files, and on the include lines that name them."""
    shown = set(map(collector.project.show, paths))
    keys = set(map(GraphFiles(collector).unresolved, paths))
    lines = {
        (includer, line)
        for target, sites in collector.findings.unresolved.items()
        if unresolved_key(target.name) in keys
        for includer, line, _ in sites
    }

    def is_about_them(row: Problem | Skipped) -> bool:
        return row.path in shown if isinstance(row, Skipped) else (row.path, row.line) in lines

    return list(filter(is_about_them, gaps))
