"""Collects what the commands of a database leave unknown, as rows for `incgraph doctor`."""

from collections import Counter
from collections.abc import Iterator

from incgraph.facts import Effect, Problem, storable
from incgraph.prose import counted

# For each problem: its description, with gaps for the subject and the count of commands, and the remedy.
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


class CommandProblems:
    """Counts the commands that have each problem, so that a thousand alike make one row."""

    def __init__(self, database: str) -> None:
        self.count = 0
        self._database = storable(database)
        self._counts: Counter[tuple[str, str]] = Counter()

    def add(self, problem: str, subject: str) -> None:
        """`subject` is the program, the argument or the file that the problem is about."""
        self._counts[problem, subject] += 1
        self.count += 1

    def rows(self) -> Iterator[Problem]:
        for (problem, subject), count in self._counts.items():
            description, fix = _ROWS[problem]
            detail = description.format(storable(subject[:200]), counted(count, "command"))
            yield Problem(problem, self._database, detail, fix, Effect.HIDES)
