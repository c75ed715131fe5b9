"""Has the front end read every unit that opens a header, and works out which file needs which declaration."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from incgraph.build.units import TranslationUnit
from incgraph.closure import closure
from incgraph.declarations.front_end.setup import HOW_TO_RENEW, ArgumentMaker, find_libclang
from incgraph.declarations.model import Failure, Findings, Job, Key, Kind, Uses
from incgraph.errors import InputError
from incgraph.files.project import Project
from incgraph.preprocess.traced_includes import TracedIncludes
from incgraph.preprocess.tracer import UnitIncludes
from incgraph.progress import Progress
from incgraph.readers.builds import OpenBuild
from incgraph.workers import Workers


@dataclass
class HeaderUses:
    """All that is known of who uses one header. Paths are real paths."""

    header: str
    found: Findings
    graph: TracedIncludes  # Of the units that open the header.
    files_of_source: dict[str, set[str]]  # For each source of those units, all that it opens.
    unparsed: dict[str, str]  # The sources that the front end could not read, each with the cause.
    unread: set[str]  # Those sources, and their files that no other unit has had read. They need everything.

    @cached_property
    def includers(self) -> set[str]:
        """The files that include the header, directly or not."""
        return self.graph.transitive_includers(self.header) - {self.header}

    @cached_property
    def needs(self) -> dict[str, set[Key]]:
        """By file, the declarations that it uses, with those that they imply."""
        declarations = self.found.declarations
        needs = {path: self._certain_needs(path, uses) for path, uses in self.found.by_file.items()}
        needs = {path: closure(keys, lambda key: declarations[key].implies) for path, keys in needs.items()}
        needs.pop(self.header, None)
        return needs | {path: set(declarations) for path in self.unread}

    @cached_property
    def possible_needs(self) -> dict[str, set[Key]]:
        """By file, the further declarations that it may need, in this configuration or another."""
        unseen = {key for key, each in self.found.declarations.items() if each.acts_unseen}
        possible = {}
        for path, needs in self.needs.items():
            words = self.found.by_file.get(path, Uses()).unread_words
            possible[path] = (
                self.spelled_among(words) | (unseen if path in self.includers else set())
            ) - needs
        return possible

    @cached_property
    def inner_needs(self) -> dict[Key, set[Key]]:
        """By declaration, the header's other declarations that it uses."""
        inner = {}
        for key, declaration in self.found.declarations.items():
            uses = self.uses_on(line for first, last in declaration.spans for line in range(first, last + 1))
            in_body = self.spelled_among(uses.unread_words) if declaration.kind is Kind.MACRO else set()
            inner[key] = (uses.named | uses.needed | declaration.implies | in_body) - {key}
        return inner

    def uses_on(self, lines: Iterable[int]) -> Uses:
        """What the code on these lines of the header uses."""
        uses = Uses()
        for line in self.found.by_line.keys() & set(lines):
            uses.add(self.found.by_line[line])
        return uses

    def spelled_among(self, words: set[str]) -> set[Key]:
        """The declarations that any of these words may stand for."""
        return {key for word in words & self._by_word.keys() for key in self._by_word[word]}

    @cached_property
    def _by_word(self) -> dict[str, list[Key]]:
        by_word = defaultdict(list)
        for key, declaration in self.found.declarations.items():
            # Of the members only constants count, as `RED` and `kRed`. A name like `size` is everywhere.
            constants = {name for name in declaration.members if re.match("k[A-Z]|[A-Z][A-Z_0-9]*$", name)}
            for word in {key.name.rpartition("::")[2], *constants}:
                by_word[word].append(key)
        return dict(by_word)

    @cached_property
    def _below(self) -> Callable[[str], set[str]]:
        return cache(self.graph.transitive_includes)

    def _certain_needs(self, path: str, uses: Uses) -> set[Key]:
        """Clang takes a name for its latest declaration. But a file that has another does not need ours.

        That holds if ours is a mere forward declaration, or if the file does not include the header.
        """
        by_file, below = self.found.by_file, self._below(path) - {self.header}
        declared_elsewhere = set().union(*(by_file[each].declared for each in below & by_file.keys()))
        forward = {
            key for key in uses.named | uses.needed if self.found.declarations[key].kind is Kind.FORWARD
        }
        replaceable = forward if path in self.includers else forward | (uses.named - uses.needed)
        return (uses.named | uses.needed) - (replaceable & declared_elsewhere)


def analyse(
    build: OpenBuild, traces: Sequence[UnitIncludes], header: str, progress: Progress, jobs: int | None = None
) -> HeaderUses:
    """`traces` are those of the build's units, in order. Up to `jobs` units are parsed at once."""
    project = build.project
    readers = [
        (unit, trace) for unit, trace in zip(build.units, traces, strict=True) if header in trace.files
    ]
    if not readers:
        raise InputError(
            f"no unit of the build opens {project.show(header)}, so nothing says what it declares"
        )
    graph = TracedIncludes(trace for _, trace in readers)
    # A unit whose includes could not be followed may open the header too.
    untraced = [(unit, trace) for unit, trace in zip(build.units, traces, strict=True) if trace.failure]
    unparsed = {unit.source: str(trace.failure) for unit, trace in untraced}
    units = [unit for unit, trace in readers if not trace.failure]
    found, failures = _parse(
        build, units, header, frozenset(graph.transitive_includers(header)), progress, jobs
    )
    if len(failures) == len(units) > 0:
        raise _nothing_parsed(project, *failures[0])
    unparsed |= {unit.source: _described(project, failure) for unit, failure in failures}
    files_of_source: defaultdict[str, set[str]] = defaultdict(set)
    for unit, trace in (*readers, *untraced):
        files_of_source[unit.source] |= trace.files
    own_files = {path for files in files_of_source.values() for path in files if project.holds(path)}
    unread = (own_files - found.by_file.keys() - graph.transitive_includes(header)) | unparsed.keys()
    return HeaderUses(header, found, graph, dict(files_of_source), unparsed, unread)


def _parse(
    build: OpenBuild,
    units: list[TranslationUnit],
    header: str,
    includers: frozenset[str],
    progress: Progress,
    jobs: int | None,
) -> tuple[Findings, list[tuple[TranslationUnit, Failure]]]:
    libclang = find_libclang(units)
    from incgraph.declarations.front_end.unit import read_unit  # Only now are its bindings known to be there.

    maker = ArgumentMaker(libclang, [*map(os.path.realpath, build.options.include_dirs)])
    failures = [
        (unit, Failure("only commands of GCC and Clang are read")) for unit in units if unit.dialect != "gnu"
    ]
    units = [unit for unit in units if unit.dialect == "gnu"]
    work = [
        Job(
            libclang.library,
            unit.directory,
            maker.arguments(unit),
            unit.source,
            header,
            build.project.root,
            includers,
        )
        for unit in units
    ]
    found = Findings()
    progress("Reading declarations", 0, len(units))
    with Workers(jobs) as workers:
        for done, (unit, result) in enumerate(zip(units, workers.map(read_unit, work), strict=True), start=1):
            if isinstance(result, Failure):
                failures.append((unit, result))
            else:
                found.add(result)
            progress("Reading declarations", done, len(units))
    return found, failures


def _described(project: Project, failure: Failure) -> str:
    return (
        f"{project.show(failure.path)}:{failure.line}: {failure.message}" if failure.path else failure.message
    )


def _nothing_parsed(project: Project, unit: TranslationUnit, failure: Failure) -> InputError:
    cause = f"{project.show(unit.source)}: {_described(project, failure)}"
    if unit.dialect == "gnu" and not project.holds(failure.path):
        return InputError(
            f"libclang seems too old for this build's standard library or flags, as in {cause}\n"
            + HOW_TO_RENEW
        )
    return InputError(f"libclang can parse none of the units that open the header, such as {cause}")
