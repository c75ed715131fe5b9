"""Gathers what scanning could not settle, and words it for `doctor`."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from incgraph.facts import EXTERNAL, Effect, Problem, external_key, storable
from incgraph.prose import counted
from incgraph.readers.code.files.project import Project
from incgraph.readers.code.resolve.places import Unresolved
from incgraph.readers.code.resolve.system_headers import STANDARD, is_installed

# Linux as a bare tree has one ambiguous name on 10,000 lines. One mend cures them all.
ROWS_PER_NAME = 20
# A name too long for any file system must not be too long for the database.
LONGEST_NAME = 1000

Use = tuple[str, int | None, bool]
"""The includer's key, the line, and whether it is conditional."""


def unresolved_key(name: str) -> str:
    key = external_key(storable(name)[:LONGEST_NAME])
    return key + "(unnamed)" if key.endswith("/") else key


class Findings:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.uses: defaultdict[Unresolved, list[Use]] = defaultdict(list)
        self._rows: dict[Problem, None] = {}

    def add(self, problem: Problem) -> None:
        self._rows[problem] = None

    def several(self, includer: str, line: int, spelling: str, paths: Collection[str]) -> None:
        detail = f"{storable(spelling)} is {len(paths)} files, by unit or configuration: {self._some(paths)}"
        fix = "Load one target's compile commands at a time, or give the files different names."
        self.add(Problem("several-resolutions", includer, detail, fix, Effect.OVERSTATES, line))

    def undecided(self, includer: str, line: int, spelling: str, cause: str) -> None:
        detail = f"cannot tell which file #include {storable(spelling)[:200]} names: {cause}"
        fix = "Load compile_commands.json with --exact, or add the depfiles of a finished build."
        self.add(Problem("computed-include", includer, detail, fix, Effect.HIDES, line))

    def problems(self, is_projects: Callable[[str], bool]) -> Iterator[Problem]:
        yield from self._rows
        system: defaultdict[str, set[Use]] = defaultdict(set)
        for target, repeated in self.uses.items():
            uses = sorted(set(repeated), key=lambda use: (use[0], use[1] or 0))
            name = storable(target.name)[:LONGEST_NAME]
            spelling = f'"{name}"' if target.quoted else f"<{name}>"
            if target.candidates:
                detail = f"{spelling} may be any of: {self._some(target.candidates)}"
                detail += ", or the system's" if name in STANDARD else ""
                fix = "Give the search path with -I, --exclude the copies, or load compile_commands.json."
                yield from _rows("ambiguous-include", uses, detail, fix)
            elif _looks_missing(target, uses, is_projects):
                detail = f"{spelling} was not found: it is missing, or not generated yet"
                fix = "Build the project so that it is generated, or give its folder with -I."
                yield from _rows("missing-include", uses, detail, fix)
            else:
                system[target.name].update(uses)
        for name, lines in system.items():
            detail = f"taken for a system header, and not read; included on {counted(len(lines), 'line')}"
            fix = "Load with --system, or give its folder with -I, to size and follow it."
            yield Problem("system-header", unresolved_key(name), detail, fix)

    def _some(self, paths: Collection[str]) -> str:
        shown = [self.project.show(path) for path in sorted(paths)[:8]]
        return ", ".join(shown) + (", ..." if len(paths) > len(shown) else "")


def _looks_missing(target: Unresolved, uses: list[Use], is_projects: Callable[[str], bool]) -> bool:
    if target.exists is not None:
        return not target.exists
    # A library's own headers name those of every platform that it runs on.
    if target.name.lower() in STANDARD or all(key.startswith(EXTERNAL) for key, _, _ in uses):
        return False
    # "absl/flags/flag.h" under a condition, where the project has no `absl`, is an optional library's.
    optional = "/" in target.name and all(conditional for _, _, conditional in uses)
    return ((target.quoted and not optional) or is_projects(target.name)) and not is_installed(target.name)


def _rows(problem: str, uses: list[Use], detail: str, fix: str) -> Iterator[Problem]:
    if len(uses) > ROWS_PER_NAME:
        detail += f" (the first {ROWS_PER_NAME} of {len(uses):,} lines are listed)"
    for key, line, _ in uses[:ROWS_PER_NAME]:
        yield Problem(problem, key, detail, fix, Effect.HIDES, line)
