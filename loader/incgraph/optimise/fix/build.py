"""The build as it is, and as it would be after some edits. Nothing here runs a compile or writes a file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property

from incgraph.build.units import TranslationUnit
from incgraph.files.project import Project
from incgraph.optimise.fix.by_name import IncludesByName
from incgraph.optimise.fix.edits import Edit, written
from incgraph.optimise.fix.reach import TracedIncludes
from incgraph.optimise.fix.source.edited_file import EditedFile, Original
from incgraph.optimise.fix.source.originals import Originals
from incgraph.optimise.fix.source.outline import Outline
from incgraph.preprocess.syntax import scan
from incgraph.preprocess.tracer import Tracer, UnitIncludes


class Build:
    def __init__(self, project: Project, units: list[TranslationUnit], tracer: Tracer) -> None:
        self.project = project
        self.units = units
        self.tracer = tracer
        self.originals = Originals()
        self.sources: defaultdict[str, list[int]] = defaultdict(list)  # With their places in `units`.
        for number, unit in enumerate(units):
            self.sources[unit.source].append(number)
        self.original = cache(lambda path: Original(path, self.originals.read(path)))
        self.outline = cache(Outline)
        self.listed = set(project.files(project.root))  # Those that git does not ignore.
        traces = tracer.trace(units, {})
        opened = {path for trace in traces for path in trace.files if project.holds(path)}
        self.by_name = IncludesByName(self.listed | opened)
        for unit, trace in zip(units, traces, strict=True):
            if trace.failure:
                trace.files.update(self.by_name.below(unit.source))  # It must still block its cuts.
        self.base = PatchedTree(self, {}, {}, traces)
        self.files = {path for trace in self.base.traces for path in trace.files}
        for path in self.files:  # Now, so that a later change on disk is noticed.
            self.originals.read(path)

    @cached_property
    def spellings(self) -> dict[str, list[tuple[str, str]]]:
        """For each file, the project's files that include it under no condition, and how they spell it."""

        @cache
        def certain(path: str) -> set[tuple[int, str]]:
            includes = scan(self.originals.read(path), path).includes
            return {(line, spelling) for line, spelling, doubted, _ in includes if not doubted}

        found: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for includer, line, spelling, included in {
            step[:4] for each in self.base.traces for step in each.steps
        }:
            if isinstance(includer, str) and isinstance(included, str) and self.project.holds(includer):
                found[included] += [(includer, spelling)] * ((line, spelling) in certain(includer))
        return {path: sorted(uses) for path, uses in found.items() if uses}

    @cached_property
    def angled(self) -> dict[str, set[str]]:
        """The files outside the project that each `<name>` leads to."""
        found = defaultdict(set)
        for step in {step for trace in self.base.traces for step in trace.steps}:
            if isinstance(step.included, str) and not self.project.holds(step.included):
                found[step.spelling[1:-1]].add(step.included)
        return dict(found)


class PatchedTree:
    def __init__(
        self,
        build: Build,
        edits: Mapping[str, tuple[Edit, ...]],
        pages: Mapping[str, EditedFile],
        traces: list[UnitIncludes],
    ) -> None:
        self.build = build
        self.edits = edits
        self.pages = pages
        self.traces = traces
        self.contents = {path: page.content for path, page in pages.items()}

    def after(self, edits: Iterable[Edit]) -> "PatchedTree":
        build, changed = self.build, dict[str, tuple[Edit, ...]]()
        for edit in edits:
            changed[edit.path] = (*changed.get(edit.path, self.edits.get(edit.path, ())), edit)
        pages = {path: written(build.original(path), each) for path, each in changed.items()}
        patched = PatchedTree(build, {**self.edits, **changed}, {**self.pages, **pages}, self.traces.copy())
        numbers = self.reading(changed)
        traces = build.tracer.trace([build.units[number] for number in numbers], patched.contents)
        for number, trace in zip(numbers, traces, strict=True):
            # A unit that only its compiler can follow is counted as it was, and compiled all the same.
            failure = trace.failure or self.traces[number].failure
            patched.traces[number] = (
                UnitIncludes([], self.traces[number].files, failure) if failure else trace
            )
        return patched

    def reading(self, paths: Iterable[str]) -> list[int]:
        """The units that open any of `paths`, or did."""
        wanted = set(paths)
        return [
            number
            for number, (now, before) in enumerate(zip(self.traces, self.build.base.traces, strict=True))
            if not (wanted.isdisjoint(now.files) and wanted.isdisjoint(before.files))
        ]

    @cached_property
    def reach(self) -> TracedIncludes:
        return TracedIncludes(self.traces)

    def content(self, path: str) -> bytes:
        return self.contents[path] if path in self.contents else self.build.originals.read(path)

    def outline(self, path: str) -> Outline:
        return self.build.outline(self.content(path))

    def original_line(self, path: str, line: int) -> int | None:
        """None if an edit wrote it."""
        return self.pages[path].lines[line - 1].number if path in self.pages else line

    def files_of(self, source: str) -> set[str]:
        """The files that its units read. They do not read those of a precompiled header."""
        read = (self.traces[number].files - self.precompiled(number) for number in self.build.sources[source])
        return {source}.union(*read)

    def precompiled(self, number: int) -> set[str]:
        """The files that a unit gets from its precompiled header, as long as its source includes that."""
        unit = self.build.units[number]
        if unit.precompiled is None:
            return set()
        reach = TracedIncludes([self.traces[number]])
        return reach.below(unit.precompiled) if unit.precompiled in reach.includes[unit.source] else set()

    def size(self) -> int:
        """The expanded size of all sources."""
        return sum(len(self.content(path)) for source in self.build.sources for path in self.files_of(source))

    def saving(self, before: "PatchedTree") -> int:
        """0 unless the sources read fewer headers: a line less in each of them is no gain."""
        saved = in_headers = 0
        for source, numbers in self.build.sources.items():
            if any(self.traces[number] is not before.traces[number] for number in numbers):
                for sign, patched in ((1, before), (-1, self)):
                    files = patched.files_of(source)
                    saved += sign * sum(len(patched.content(path)) for path in files)
                    in_headers += sign * sum(len(self.build.originals.read(path)) for path in files)
        return max(saved, 0) if in_headers > 0 else 0
