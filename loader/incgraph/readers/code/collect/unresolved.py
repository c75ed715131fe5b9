"""Judges the names that were not found: the system's, or a gap in the graph?

Only the project and its commands are evidence. What this machine happens to have installed is not.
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
from incgraph.readers.code.collect.problems import LONGEST_NAME, Findings, Use, some, unresolved_key

# Linux as a bare tree has one ambiguous name on 10,000 lines. One mend cures them all.
ROWS_PER_NAME = 20


class Scanned(NamedTuple):
    """What a scan can tell afterwards."""

    is_projects: Callable[[str], bool]  # Whether a name has the look of one of the project's own.
    only_conditional: Callable[[], set[str]]  # The real paths that no source reaches without a condition.


class Judge:
    def __init__(
        self, findings: Findings, scans: Sequence[Scanned], files: Callable[[], Iterable[str]], advice: Advice
    ) -> None:
        """`files` lists the project, which is put off until a name calls for it."""
        self._findings = findings
        self._project = findings.project
        self._scans = scans
        self._files = files
        self._advice = advice

    def problems(self, absent: Collection[str]) -> Iterator[Problem]:
        """`absent` are the search folders that do not exist."""
        system: defaultdict[str, set[Use]] = defaultdict(set)
        doubtful = []
        for target, repeated in self._findings.uses.items():
            uses = sorted(set(repeated), key=lambda use: (use[0], use[1] or 0))
            if verdict := self._verdict(target, uses):
                yield from _rows(uses, *verdict)
            else:
                system[target.name].update(uses)
            if not (target.exists or target.module or target.embedded or _is_systems(target.name)):
                doubtful.append(target.name)
        for name, lines in system.items():
            detail = f"taken for a system header, and not read; included on {counted(len(lines), 'line')}"
            yield Problem("system-header", unresolved_key(name), detail, self._advice.system_header())
        for folder in sorted(absent):
            yield self._absent(folder, sorted(doubtful))

    def _verdict(self, target: Unresolved, uses: list[Use]) -> tuple[str, str, str] | None:
        """The problem, its detail and its mend; None for a header of the system or of another library."""
        name, advice = storable(target.name)[:LONGEST_NAME], self._advice
        spelling = f'"{name}"' if target.quoted else f"<{name}>"
        if target.module:
            return self._of_module(target, uses)
        if target.candidates:
            detail = f"{spelling} may be any of: {some(self._project, target.candidates)}"
            detail += ", or the system's" if name in STANDARD else ""
            return "ambiguous-include", detail, advice.ambiguous()
        if target.embedded:
            return "missing-include", f"{spelling} was not found for #embed", advice.missing_resource()
        # A library's own headers name those of every platform that it runs on.
        foreign = name.lower() in STANDARD or all(key.startswith(EXTERNAL) for key, _, _ in uses)
        if target.exists or (target.exists is None and foreign):
            return None
        if namesakes := self._namesakes(target.name, uses):
            detail = (
                f"{spelling} is in no search folder, but the project has {some(self._project, namesakes)}"
            )
            folder = self._project.show(min(namesakes).removesuffix(tidy_path(target.name))).rstrip("/")
            return "missing-include", detail, advice.off_the_path(folder or ".")
        if target.exists is None:
            # "absl/flags/flag.h" under a condition, in a project with no `absl`, is an optional library's.
            optional = "/" in name and all(conditional for _, _, conditional in uses)
            if not ((target.quoted and not optional) or any(scan.is_projects(name) for scan in self._scans)):
                return None
            if all(conditional or key in self._only_conditional for key, _, conditional in uses):
                detail = f"{spelling} was not found. Only a condition leads to it, perhaps another platform's"
                return "missing-include", detail, advice.missing_under_a_condition()
        detail = f"{spelling} was not found: it is missing, or not generated yet"
        return "missing-include", detail, advice.missing(may_be_installed=target.exists is None)

    def _of_module(self, target: Unresolved, uses: list[Use]) -> tuple[str, str, str] | None:
        name = storable(target.name)[:LONGEST_NAME]
        if target.candidates:
            detail = f"the module {name} may be any of: {some(self._project, target.candidates)}"
            return "ambiguous-include", detail, self._advice.ambiguous_module()
        if name in STANDARD_MODULES or all(key.startswith(EXTERNAL) for key, _, _ in uses):
            return None
        fix = "Load the source of its interface with the rest."
        return "missing-module", f"no source that was read provides the module {name}", fix

    def _namesakes(self, name: str, uses: list[Use]) -> set[str]:
        """A wrapper that includes the header of its own name means another."""
        includers = {key for key, _, _ in uses}
        paths = {path: self._project.key(self._project.disk.real(path)) for path in self._endings.of(name)}
        return {path for path, key in paths.items() if includers != {key}}

    @cached_property
    def _endings(self) -> Endings:
        return Endings(self._files())

    @cached_property
    def _only_conditional(self) -> set[str]:
        return {self._project.key(path) for scan in self._scans for path in scan.only_conditional()}

    def _absent(self, folder: str, doubtful: list[str]) -> Problem:
        project = self._project
        detail = "a compile command searches this folder, which does not exist"
        fix = "Generate or install it, or take it out of the commands."
        if doubtful:
            detail += f"; it may be where {storable(doubtful[0])[:LONGEST_NAME]} belongs"
            due = [f"{folder}/{name}" for name in doubtful[:ROWS_PER_NAME]]
            if not project.holds(folder) and (flag := suggestion(due, [project.root])):
                fix = self._advice.mapping(storable(flag))
        effect = Effect.HIDES if doubtful else Effect.NONE
        return Problem("missing-search-folder", shown(project.show(folder)), detail, fix, effect)


def _is_systems(name: str) -> bool:
    return name.lower() in STANDARD or name.partition("/")[0] in SYSTEM_FOLDER_NAMES


def _rows(uses: list[Use], problem: str, detail: str, fix: str) -> Iterator[Problem]:
    if len(uses) > ROWS_PER_NAME:
        detail += f" (the first {ROWS_PER_NAME} of {len(uses):,} lines are listed)"
    for key, line, _ in uses[:ROWS_PER_NAME]:
        yield Problem(problem, key, detail, fix, Effect.HIDES, line)
