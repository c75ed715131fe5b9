"""Gathers what reading could not settle, for `doctor`."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from incgraph.facts import Effect, Problem, external_key, storable
from incgraph.files.project import Project
from incgraph.preprocess.search import Unresolved
from incgraph.readers.code.collect.advice import Advice

# A name too long for any file system must not be too long for the database.
LONGEST_NAME = 1000

Use = tuple[str, int | None, bool]
"""The includer's key, the line, and whether it is conditional."""


def unresolved_key(name: str) -> str:
    key = external_key(storable(name)[:LONGEST_NAME])
    return key + "(unnamed)" if key.endswith("/") else key


def some(project: Project, paths: Collection[str]) -> str:
    shown = [project.show(path) for path in sorted(paths)[:8]]
    return ", ".join(shown) + (", ..." if len(paths) > len(shown) else "")


class Findings:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.uses: defaultdict[Unresolved, list[Use]] = defaultdict(list)
        self._rows: dict[Problem, None] = {}
        self._undecided: dict[tuple[str, int, str], None] = {}

    def add(self, problem: Problem) -> None:
        self._rows[problem] = None

    def several(self, includer: str, line: int, spelling: str, paths: Collection[str]) -> None:
        detail = f"{storable(spelling)} is {len(paths)} files, by unit or configuration: "
        detail += some(self.project, paths)
        fix = "Load one target's compile commands at a time, or give the files different names."
        self.add(Problem("several-resolutions", includer, detail, fix, Effect.OVERSTATES, line))

    def undecided(self, includer: str, line: int, spelling: str, cause: str) -> None:
        detail = f"cannot tell which file #include {storable(spelling)[:200]} names: {cause}"
        self._undecided[includer, line, detail] = None

    def problems(self, advice: Advice) -> Iterator[Problem]:
        """All but those of `uses`, which `unresolved` judges."""
        yield from self._rows
        for includer, line, detail in self._undecided:
            yield Problem("computed-include", includer, detail, advice.computed(), Effect.HIDES, line)
