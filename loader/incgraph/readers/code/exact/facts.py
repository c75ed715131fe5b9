"""`--exact`: the includes that the build's own compiler takes."""

from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence

from incgraph.errors import InputError
from incgraph.facts import Fact, Reach, Skipped
from incgraph.readers.code.collect.edges import Edges
from incgraph.readers.code.collect.problems import unresolved_key
from incgraph.readers.code.commands.search_paths import SearchPaths
from incgraph.readers.code.commands.units import Unit
from incgraph.readers.code.compiler.command import preprocessing
from incgraph.readers.code.compiler.run import Job, Step, run_jobs
from incgraph.readers.code.files.workers import Workers, cores
from incgraph.readers.code.resolve.places import Unresolved
from incgraph.readers.code.resolve.walk import is_computed
from incgraph.readers.code.syntax.directives import Directive
from incgraph.readers.options import ReadOptions

# The units of a batch share folder listings, and report the includes that they have in common once.
BATCH = 8


def exact_facts(
    units: Sequence[Unit], paths: SearchPaths, edges: Edges, workers: Workers, options: ReadOptions
) -> Generator[Fact, None, list[Unit]]:
    """Returns the units whose compiler failed."""
    project = edges.project
    jobs = [
        Job(
            preprocessing(unit, paths.given),
            unit.directory,
            unit.path,
            unit.flags.forced,
            paths.of(unit),
            project.root,
            options.system,
        )
        for unit in units
    ]
    size = max(1, min(BATCH, len(jobs) // (4 * cores())))
    starts = range(0, len(jobs), size)
    steps: dict[Step, None] = {}
    failed: list[tuple[Unit, str]] = []
    results = workers.map(run_jobs, [jobs[start : start + size] for start in starts])
    for start, (taken, failures) in zip(starts, results, strict=True):
        steps |= dict.fromkeys(taken)
        failed += [(units[start + number], cause) for number, cause in failures]
        options.progress("Preprocessing", min(start + size, len(jobs)), len(jobs))
    if failed and sum(cause.startswith("cannot run") for _, cause in failed) == len(units):
        raise InputError(
            f"{project.show(failed[0][0].source)}: {failed[0][1]}\n"
            "--exact needs the build's own compiler. Install it, or load without --exact."
        )
    for unit, cause in failed:
        yield Skipped(project.show(unit.source), f"{cause}; scanned without its compiler instead")
    yield from _facts(list(steps), edges)
    return [unit for unit, _ in failed]


def _facts(steps: list[Step], edges: Edges) -> Iterator[Fact]:
    by_includer: defaultdict[str, list[Step]] = defaultdict(list)
    for step in steps:
        key = None if isinstance(step.included, Unresolved) else edges.key(step.included, step.spelling[1:-1])
        if isinstance(step.includer, str):
            by_includer[step.includer].append(step)
        elif key:
            yield Reach(unresolved_key(step.includer.name), key)
    edges.scans.read(by_includer)
    for includer, taken in by_includer.items():
        key = edges.key(includer)
        scan = edges.scans.of.get(includer)
        lines = _Lines(scan.includes if scan else [])
        files: defaultdict[Directive, set[str]] = defaultdict(set)
        for _, line, spelling, included in taken:
            directive = None if line is None else lines.find(line, spelling)
            if directive and isinstance(included, str) and included != includer:
                files[directive].add(included)
            number, conditional = (directive[0], directive[2]) if directive else (None, False)
            if include := edges.include(includer, included, number, conditional, forced=line is None):
                yield include
        for (line, spelling, _, _), paths in files.items():
            if key and len(paths) > 1:
                edges.findings.several(key, line, spelling, paths)


class _Lines:
    """A file's include lines. The compiler's numbers are checked against them, since `#line` shifts those."""

    def __init__(self, directives: list[Directive]) -> None:
        self._at = {directive[0]: directive for directive in directives}
        self._spelled = {directive[1]: directive for directive in reversed(directives)}
        self._computed = [directive for directive in directives if is_computed(directive[1])]

    def find(self, line: int, spelling: str) -> Directive | None:
        directive = self._at.get(line)
        if directive and (directive[1] == spelling or is_computed(directive[1])):
            return directive
        return self._spelled.get(spelling) or (self._computed[0] if len(self._computed) == 1 else None)
