"""Preprocesses the translation units of a build, and states what each of them opened and included."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence

from incgraph.build.compiler import CANNOT_RUN
from incgraph.build.include_paths import IncludePaths
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError
from incgraph.facts import Compilation, Fact, Known, Note, Opened, Skipped
from incgraph.files.project import Project
from incgraph.preprocess.exact import TracedBuild, trace_units
from incgraph.preprocess.includes import TakenInclude
from incgraph.preprocess.search import UnitBits
from incgraph.prose import counted
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.exact.includes import ExactIncludes
from incgraph.readers.code.exact.left_out import system_files
from incgraph.readers.options import ReadOptions
from incgraph.workers import Workers


def exact_facts(
    units: Sequence[TranslationUnit],
    paths: IncludePaths,
    collector: IncludeCollector,
    workers: Workers,
    options: ReadOptions,
) -> Generator[Fact, None, list[TranslationUnit]]:
    """Yield the facts for `units`, and return those that could not be preprocessed and have to be scanned."""
    project = collector.project
    traced = trace_units(
        units,
        paths,
        workers,
        overlay=options.overlay,
        ask_compiler=options.ask_compiler,
        progress=options.progress,
    )
    failed = [unit for unit in units if unit.number in traced.failures]
    yield from _report_failures(failed, traced, len(units), project)
    if not options.ask_compiler:
        yield _fallback_note(traced, len(units))

    opened: defaultdict[str, UnitBits] = defaultdict(int)  # By key, the units that read each file.
    for unit in units:
        if unit.number not in traced.failures:
            source = project.key(unit.source)
            opened[source] |= 1 << unit.number
            yield Compilation(unit.number, source, project.show(unit.output), Known.INCLUDES)

    collector.scans.of |= traced.scans
    taken = _units_by_include(traced)
    hidden = set() if options.system else system_files(taken, {unit.source for unit in units}, project)
    yield from ExactIncludes(taken, hidden, collector, opened).facts()
    for key, its_units in opened.items():
        yield Opened(key, its_units)
    return failed


def _report_failures(
    failed: list[TranslationUnit], traced: TracedBuild, unit_count: int, project: Project
) -> Iterator[Skipped]:
    """A warning for each unit that failed. If no unit's compiler could be run at all, that is an error."""
    without_compiler = sum(cause.startswith(CANNOT_RUN) for cause in traced.failures.values())
    if failed and without_compiler == unit_count:
        raise InputError(
            f"{project.show(failed[0].source)}: {traced.failures[failed[0].number]}\n"
            "--exact needs the build's own compiler. Install it, or load without --exact."
        )
    for unit in failed:
        cause = traced.failures[unit.number]
        yield Skipped(project.show(unit.source), f"{cause}; scanned without its compiler instead")


def _fallback_note(traced: TracedBuild, unit_count: int) -> Note:
    """Says how many units the built-in preprocessor left to the compiler, and the commonest reason."""
    reasons = Counter(traced.fallback_reasons.values())
    text = f"Handed to the compiler: {reasons.total():,} of {counted(unit_count, 'unit')}"
    if reasons:
        commonest, _ = reasons.most_common(1)[0]
        text += f", most often because {commonest}"
    return Note(text + ".")


def _units_by_include(traced: TracedBuild) -> dict[TakenInclude, UnitBits]:
    """The units that take each include. This empties `traced.taken`, to free its memory."""
    taken: dict[TakenInclude, UnitBits] = {}
    for includes, units in traced.taken.items():
        for include in includes:
            # Most includes are in one group only, and then share its integer rather than copy it.
            taken[include] = taken[include] | units if include in taken else units
    traced.taken.clear()
    return taken
