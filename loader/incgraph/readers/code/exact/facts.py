"""`--exact`: the includes that each unit of the build takes."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence

from incgraph.build.compiler import CANNOT_RUN
from incgraph.build.include_paths import IncludePaths
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError
from incgraph.facts import Compilation, Fact, Include, Known, Note, Opened, Probe, Reach, Skipped, Taken
from incgraph.preprocess.exact import TracedBuild, trace_units
from incgraph.preprocess.includes import FoundIn, Module, TakenInclude
from incgraph.preprocess.search import UnitBits, Unresolved
from incgraph.preprocess.syntax import Directive, is_computed
from incgraph.prose import counted
from incgraph.readers.code.collect.edges import IncludeCollector
from incgraph.readers.code.collect.problems import unresolved_key
from incgraph.readers.code.exact.unseen import routes_through, system_files
from incgraph.readers.options import ReadOptions
from incgraph.workers import Workers

Pairs = defaultdict[tuple[str, str], UnitBits]


def exact_facts(
    units: Sequence[TranslationUnit],
    paths: IncludePaths,
    edges: IncludeCollector,
    workers: Workers,
    options: ReadOptions,
) -> Generator[Fact, None, list[TranslationUnit]]:
    """Returns the units that have to be scanned instead."""
    project = edges.project
    traced = trace_units(
        units,
        paths,
        workers,
        overlay=options.overlay,
        ask_compiler=options.ask_compiler,
        progress=options.progress,
    )
    failed = [unit for unit in units if unit.number in traced.failures]
    if failed and sum(cause.startswith(CANNOT_RUN) for cause in traced.failures.values()) == len(units):
        raise InputError(
            f"{project.show(failed[0].source)}: {traced.failures[failed[0].number]}\n"
            "--exact needs the build's own compiler. Install it, or load without --exact."
        )
    for unit in failed:
        yield Skipped(
            project.show(unit.source), f"{traced.failures[unit.number]}; scanned without its compiler instead"
        )
    if not options.ask_compiler:
        yield Note(_handed_over(traced, len(units)))
    opened: defaultdict[str, UnitBits] = defaultdict(int)
    for unit in units:
        if unit.number not in traced.failures:
            key = project.key(unit.source)
            opened[key] |= 1 << unit.number
            yield Compilation(unit.number, key, project.show(unit.output), Known.INCLUDES)
    edges.scans.of |= traced.scans
    steps: dict[TakenInclude, UnitBits] = {}
    for group, these in traced.taken.items():
        for step in group:
            steps[step] = steps[step] | these if step in steps else these
    traced.taken.clear()
    hidden = set() if options.system else system_files(steps, {unit.source for unit in units}, project)
    _keep_lone_probes(steps, hidden)
    pairs: Pairs = defaultdict(int)
    yield from _includes(steps, hidden, edges, pairs)
    yield from _reaches(steps, hidden, edges, pairs)
    for (includer, included), these in pairs.items():
        opened[included] |= these
        if includer:
            yield Taken(includer, included, these)
    yield from (Opened(key, these) for key, these in opened.items())
    return failed


def _handed_over(traced: TracedBuild, units: int) -> str:
    text = f"Handed to the compiler: {len(traced.fallback_reasons):,} of {counted(units, 'unit')}"
    for cause, _ in Counter(traced.fallback_reasons.values()).most_common(1):
        text += f", most often because {cause}"
    return text + "."


def _keep_lone_probes(steps: dict[TakenInclude, UnitBits], hidden: set[str]) -> None:
    """A probe is no route. It stands only for the units that depend on the file in no other way."""
    probes = {step: steps.pop(step) for step in [step for step in steps if step.probes]}
    entering = {step.included: 0 for step in probes}
    for step, units in steps.items() if probes else ():
        for path in (step.includer, step.included):
            if path in entering:
                entering[path] |= units
    for step, units in probes.items():
        if hidden.isdisjoint((step.includer, step.included)) and (alone := units & ~entering[step.included]):
            steps[step] = alone


def _end(step: TakenInclude, hidden: set[str]) -> str | Unresolved:
    assert not isinstance(step.included, Module)
    return Unresolved(step.spelling[1:-1], False, exists=True) if step.included in hidden else step.included


def _is_unasked(step: TakenInclude, hidden: set[str]) -> bool:
    """Whether the compiler reads one of its own headers before every source, such as stdc-predef.h."""
    return step.line is None and step.spelling[0] == "<" and step.included in hidden


def _note(pairs: Pairs, includer: str, included: str, units: UnitBits) -> None:
    """Most pairs have one step, and then share its set of units."""
    pair = includer, included
    pairs[pair] = pairs[pair] | units if pair in pairs else units


def _includes(
    steps: Mapping[TakenInclude, UnitBits], hidden: set[str], edges: IncludeCollector, pairs: Pairs
) -> Iterator[Include | Probe]:
    by_includer: defaultdict[str, list[TakenInclude]] = defaultdict(list)
    names: dict[str, tuple[bool, int, str]] = {}
    for step in steps:
        if step.includer not in hidden and not _is_unasked(step, hidden):
            by_includer[step.includer].append(step)
        if isinstance(path := step.included, str) and path not in hidden:
            names[path] = min(name := _name(step), names.get(path, name))
    for path, (_, _, spelled) in sorted(names.items()):
        edges.key(path, spelled)
    edges.scans.read(by_includer)
    for includer, taken in sorted(by_includer.items()):
        key = edges.key(includer)
        scan = edges.scans.of.get(includer)
        lines = _Lines(scan.includes if scan else [])
        files: defaultdict[Directive, set[str]] = defaultdict(set)
        for step in taken:
            end, forced = _end(step, hidden), step.line is None and not step.probes
            directive = None if step.line is None or step.probes else lines.find(step.line, step.spelling)
            if directive and isinstance(end, str) and end != includer:
                files[directive].add(end)
            number, conditional = (directive[0], directive[2]) if directive else (step.line, not forced)
            if include := edges.include(includer, end, number, conditional, forced):
                _note(pairs, include.includer, include.included, steps[step])
                yield include
                if step.probes and not any(each.included == end and not each.probes for each in taken):
                    yield Probe(include.includer, include.included)
            elif isinstance(end, str) and (included := edges.keys[end]):
                _note(pairs, "", included, steps[step])
        for (line, spelling, *_), paths in files.items():
            if key and len(paths) > 1:
                edges.findings.several(key, line, spelling, paths)


def _name(step: TakenInclude) -> tuple[bool, int, str]:
    """The least of these names an external file: as a search finds it, whichever process met it first."""
    return step.origin is FoundIn.BESIDE, len(step.spelling), step.spelling[1:-1]


def _reaches(
    steps: Mapping[TakenInclude, UnitBits], hidden: set[str], edges: IncludeCollector, pairs: Pairs
) -> Iterator[Reach]:
    """Leaving files out must not hide what is reached through them."""

    def is_unseen(path: str) -> bool:
        return path in hidden or edges.keys.get(path, "") is None

    for first, last, units in routes_through(steps, is_unseen):
        start = (
            unresolved_key(first.spelling[1:-1])
            if first.included in hidden and not _is_unasked(first, hidden)
            else edges.keys[first.includer]
        )
        end = last.included
        if (
            start
            and isinstance(end, str)
            and (last.includer in hidden or edges.project.holds(end))
            and (key := edges.keys[end])
        ):
            _note(pairs, start, key, units)
            yield Reach(start, key)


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
