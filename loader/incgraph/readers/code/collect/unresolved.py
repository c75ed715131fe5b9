"""Decides, for each name that led to no file, whether it is a system header or a gap in the graph.

A scan does not read the compiler's own folders, so `<vector>` is not found, and neither is a `"config.h"`
that has yet to be generated. The first is harmless. The second hides includes, and must mark the graph as
incomplete. Only the project and its compile commands are used as evidence, and not what this machine happens
to have installed, so the answer is the same everywhere.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from incgraph.build.path_map import shown, suggestion
from incgraph.facts import EXTERNAL, Effect, Problem, storable, tidy_path
from incgraph.files.known_names import STANDARD, STANDARD_MODULES, SYSTEM_FOLDER_NAMES
from incgraph.preprocess.search import Endings, Unresolved
from incgraph.prose import counted
from incgraph.readers.code.collect.advice import Advice
from incgraph.readers.code.collect.findings import (
    LONGEST_NAME,
    Findings,
    IncludeSite,
    list_paths,
    unresolved_key,
)

# Linux as a bare tree has one ambiguous name on 10,000 lines. One mend cures them all.
ROWS_PER_NAME = 20


class ScanOutcome(NamedTuple):
    """Questions that a finished scan can answer. They are functions, since most loads never ask."""

    is_projects: Callable[[str], bool]  # Whether a name has the look of one of the project's own.
    only_conditional: Callable[[], set[str]]  # The real paths that no source reaches without a condition.


class _GapInGraph(NamedTuple):
    """Why an unresolved name is a gap, as the fields of its rows in `doctor`."""

    problem: str
    detail: str
    fix: str


class UnresolvedNames:
    """Makes the rows of `doctor` for the names that a load could not resolve."""

    def __init__(
        self,
        findings: Findings,
        scans: Sequence[ScanOutcome],
        files: Callable[[], Iterable[str]],
        advice: Advice,
    ) -> None:
        """`files` lists the project's files. That is slow, so it is called only if some name needs it."""
        self._findings = findings
        self._project = findings.project
        self._scans = scans
        self._files = files
        self._advice = advice

    def problems(self, absent_folders: Collection[str]) -> Iterator[Problem]:
        """The rows for each name, and for `absent_folders`, which are on an include path but do not exist."""
        system_headers: defaultdict[str, set[IncludeSite]] = defaultdict(set)
        unaccounted = []  # The names that one of the absent folders might have held.
        for target, repeated in self._findings.unresolved.items():
            sites = sorted(set(repeated), key=lambda site: (site[0], site[1] or 0))
            gap = (
                self._gap_for_module(target, sites) if target.module else self._gap_for_header(target, sites)
            )
            if gap:
                yield from _rows(gap, sites)
            else:
                system_headers[target.name].update(sites)
            if not (target.exists or target.module or target.embedded or _has_system_name(target.name)):
                unaccounted.append(target.name)
        for name, lines in system_headers.items():
            detail = f"taken for a system header, and not read; included on {counted(len(lines), 'line')}"
            yield Problem("system-header", unresolved_key(name), detail, self._advice.system_header())
        for folder in sorted(absent_folders):
            yield self._absent_folder(folder, sorted(unaccounted))

    def _gap_for_header(self, target: Unresolved, sites: list[IncludeSite]) -> _GapInGraph | None:
        """The gap that `target` leaves, or None if it is a header of the system or of another library."""
        advice = self._advice
        name = storable(target.name)[:LONGEST_NAME]
        spelling = f'"{name}"' if target.quoted else f"<{name}>"
        if target.candidates:
            detail = f"{spelling} may be any of: {list_paths(self._project, target.candidates)}"
            if name in STANDARD:
                detail += ", or the system's"
            return _GapInGraph("ambiguous-include", detail, advice.ambiguous())
        if target.embedded:
            detail = f"{spelling} was not found for #embed"
            return _GapInGraph("missing-include", detail, advice.missing_resource())
        if target.exists:  # The compiler has it in its own folders.
            return None

        unverified = target.exists is None  # The compiler's own folders were not searched.
        # Another library's headers name those of every platform that it runs on.
        if unverified and (name.lower() in STANDARD or _only_in_external_files(sites)):
            return None
        if namesakes := self._namesakes(target.name, sites):
            files = list_paths(self._project, namesakes)
            detail = f"{spelling} is in no search folder, but the project has {files}"
            folder = self._project.show(min(namesakes).removesuffix(tidy_path(target.name))).rstrip("/")
            return _GapInGraph("missing-include", detail, advice.off_the_path(folder or "."))
        if unverified and not self._looks_like_projects_own(name, target.quoted, sites):
            return None
        if unverified and all(conditional or key in self._only_conditional for key, _, conditional in sites):
            detail = f"{spelling} was not found. Only a condition leads to it, perhaps another platform's"
            return _GapInGraph("missing-include", detail, advice.missing_under_a_condition())
        detail = f"{spelling} was not found: it is missing, or not generated yet"
        return _GapInGraph("missing-include", detail, advice.missing(may_be_installed=unverified))

    def _looks_like_projects_own(self, name: str, quoted: bool, sites: list[IncludeSite]) -> bool:
        # "absl/flags/flag.h" under a condition, in a project with no `absl`, is an optional library's.
        may_be_optional_library = "/" in name and all(conditional for _, _, conditional in sites)
        if quoted and not may_be_optional_library:
            return True
        return any(scan.is_projects(name) for scan in self._scans)

    def _gap_for_module(self, target: Unresolved, sites: list[IncludeSite]) -> _GapInGraph | None:
        """The gap that an `import` leaves, or None if the module is the system's or another library's."""
        name = storable(target.name)[:LONGEST_NAME]
        if target.candidates:
            detail = f"the module {name} may be any of: {list_paths(self._project, target.candidates)}"
            return _GapInGraph("ambiguous-include", detail, self._advice.ambiguous_module())
        if name in STANDARD_MODULES or _only_in_external_files(sites):
            return None
        fix = "Load the source of its interface with the rest."
        return _GapInGraph("missing-module", f"no source that was read provides the module {name}", fix)

    def _namesakes(self, name: str, sites: list[IncludeSite]) -> set[str]:
        """The project's files whose paths end in `name`.

        A file that is itself the only includer is left out: it wraps another header of the same name.
        """
        project = self._project
        includers = {key for key, _, _ in sites}
        return {
            path for path in self._endings.of(name) if includers != {project.key(project.disk.real(path))}
        }

    @cached_property
    def _endings(self) -> Endings:
        return Endings(self._files())

    @cached_property
    def _only_conditional(self) -> set[str]:
        return {self._project.key(path) for scan in self._scans for path in scan.only_conditional()}

    def _absent_folder(self, folder: str, unaccounted: list[str]) -> Problem:
        """The row for a missing folder. It hides includes only if some name is `unaccounted` for."""
        project = self._project
        detail = "a compile command searches this folder, which does not exist"
        fix = "Generate or install it, or take it out of the commands."
        effect = Effect.NONE
        if unaccounted:
            effect = Effect.HIDES
            detail += f"; it may be where {storable(unaccounted[0])[:LONGEST_NAME]} belongs"
            expected = [f"{folder}/{name}" for name in unaccounted[:ROWS_PER_NAME]]
            if not project.holds(folder) and (map_flag := suggestion(expected, [project.root])):
                fix = self._advice.mapping(storable(map_flag))
        return Problem("missing-search-folder", shown(project.show(folder)), detail, fix, effect)


def _has_system_name(name: str) -> bool:
    return name.lower() in STANDARD or name.partition("/")[0] in SYSTEM_FOLDER_NAMES


def _only_in_external_files(sites: list[IncludeSite]) -> bool:
    return all(key.startswith(EXTERNAL) for key, _, _ in sites)


def _rows(gap: _GapInGraph, sites: list[IncludeSite]) -> Iterator[Problem]:
    detail = gap.detail
    if len(sites) > ROWS_PER_NAME:
        detail += f" (the first {ROWS_PER_NAME} of {len(sites):,} lines are listed)"
    for key, line, _ in sites[:ROWS_PER_NAME]:
        yield Problem(gap.problem, key, detail, gap.fix, Effect.HIDES, line)
