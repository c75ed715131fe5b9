"""Gathers what could not be settled while includes were resolved, for `doctor`."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from incgraph.facts import Effect, Problem, external_key, storable
from incgraph.files.project import Project
from incgraph.preprocess.search import Unresolved
from incgraph.readers.code.collect.advice import Advice

# A name too long for any file system must not be too long for the database.
LONGEST_NAME = 1000

IncludeSite = tuple[str, int | None, bool]
"""The includer's key, the line, and whether it is conditional."""


def unresolved_key(name: str) -> str:
    """The key of the external node that stands for a name which led to no file."""
    key = external_key(storable(name)[:LONGEST_NAME])
    return key + "(unnamed)" if key.endswith("/") else key


def list_paths(project: Project, paths: Collection[str]) -> str:
    """The first few of `paths`, for a message."""
    shown = [project.show(path) for path in sorted(paths)[:8]]
    return ", ".join(shown) + (", ..." if len(paths) > len(shown) else "")


class Findings:
    """The problems of one load. A problem that many units run into is kept once."""

    def __init__(self, project: Project) -> None:
        self.project = project
        # The lines on which each name stands that led to no file, or to several.
        self.unresolved: defaultdict[Unresolved, list[IncludeSite]] = defaultdict(list)
        self._rows: dict[Problem, None] = {}  # This and the next are ordered sets.
        self._undecided: dict[tuple[str, int, str], None] = {}

    def add(self, problem: Problem) -> None:
        self._rows[problem] = None

    def add_several_resolutions(
        self, includer: str, line: int, spelling: str, paths: Collection[str]
    ) -> None:
        """Record a line that leads to different files in different units, so that the graph overstates."""
        detail = f"{storable(spelling)} is {len(paths)} files, by unit or configuration: "
        detail += list_paths(self.project, paths)
        fix = "Load one target's compile commands at a time, or give the files different names."
        self.add(Problem("several-resolutions", includer, detail, fix, Effect.OVERSTATES, line))

    def add_undecided(self, includer: str, line: int, spelling: str, cause: str) -> None:
        """Record an `#include MACRO` whose file could not be worked out."""
        detail = f"cannot tell which file #include {storable(spelling)[:200]} names: {cause}"
        self._undecided[includer, line, detail] = None

    def problems(self, advice: Advice) -> Iterator[Problem]:
        """The rows for `doctor`, but for those about unresolved names, which `UnresolvedNames` makes."""
        yield from self._rows
        for includer, line, detail in self._undecided:
            yield Problem("computed-include", includer, detail, advice.computed(), Effect.HIDES, line)
