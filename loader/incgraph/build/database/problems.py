"""The `doctor` rows for what a command leaves unknown."""

from collections import Counter
from collections.abc import Iterator

from incgraph.facts import Effect, Problem, storable
from incgraph.prose import counted

_ROWS = {
    "unknown-compiler": (
        "{} is not a compiler that incgraph knows, so the options of {} were read as GCC's",
        "Load the build's depfiles as well. If it is a script around a compiler, name that compiler instead.",
    ),
    "unknown-wrapper": (
        "{} stands before the compiler in {}, and may add flags",
        "Make the database without it, or record the commands that really run with bear.",
    ),
    "unknown-flags": (
        "a shell would have to work out {} for {}",
        "Record the commands that really run with bear, or write the flags into the database.",
    ),
    "unknown-architecture": (
        "-Xarch_ was read as for {} in {} with no -arch and no Apple target",
        "Name the architecture with -arch, or set CMAKE_OSX_ARCHITECTURES.",
    ),
    "unknown-precompiled-header": (
        "no entry makes {}, so the header that it stands for is unknown to {}",
        "Make the database from a clean build, so that it lists the command that precompiles the header.",
    ),
}


class Doubts:
    def __init__(self, database: str) -> None:
        self._database = storable(database)
        self._counts: Counter[tuple[str, str]] = Counter()
        self.count = 0

    def add(self, problem: str, context: str) -> None:
        self._counts[problem, context] += 1
        self.count += 1

    def problems(self) -> Iterator[Problem]:
        for (problem, context), count in self._counts.items():
            detail, fix = _ROWS[problem]
            detail = detail.format(storable(context[:200]), counted(count, "command"))
            yield Problem(problem, self._database, detail, fix, Effect.HIDES)
