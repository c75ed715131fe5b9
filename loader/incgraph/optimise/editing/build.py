"""The build as it is, and as it would be after some edits.

Edits live in memory, and units are followed through them as an overlay. Nothing here writes a file. A unit
goes by its *number*, which is its index in `EditableBuild.units`.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from incgraph.build.units import TranslationUnit
from incgraph.files.disk import is_within
from incgraph.files.project import Project
from incgraph.optimise import runs
from incgraph.optimise.editing.by_name import IncludesByName
from incgraph.optimise.editing.edits import Edit, apply_edits
from incgraph.optimise.editing.source.edited_file import EditedFile, OriginalFile
from incgraph.optimise.editing.source.outline import Outline
from incgraph.optimise.prover import OriginalContents
from incgraph.preprocess.syntax import scan
from incgraph.preprocess.traced_includes import TracedIncludes, taken_lines
from incgraph.preprocess.tracer import Tracer, UnitIncludes


class UntracedUnit(NamedTuple):
    """A unit whose includes could not be followed: it has an error, or its compiler crashed or timed out."""

    number: int
    cause: str


class RewrittenFile(NamedTuple):
    """A file whose whole text is new. It has what a patched tree needs of an `EditedFile`."""

    content: bytes
    content_to_prove: bytes


class EditableBuild:
    """A build's translation units, with what each includes before any edit, and the files that they read."""

    def __init__(self, project: Project, units: list[TranslationUnit], tracer: Tracer, command: str) -> None:
        """`command` is the one that an error tells the user to repeat."""
        self.project = project
        self.units = units
        self.tracer = tracer
        self.units_of_source: dict[str, list[int]] = {}
        for number, unit in enumerate(units):
            self.units_of_source.setdefault(unit.source, []).append(number)
        self.originals = OriginalContents(command)
        self.original = cache(lambda path: OriginalFile(path, self.originals.read(path)))
        self.outline_of_content = cache(Outline)
        self.is_own = cache(self._is_own)
        self.project_files = set(project.files(project.root))  # Those that git does not ignore.

        traces = tracer.trace(units, {})
        opened_in_project = {path for trace in traces for path in trace.files if project.holds(path)}
        self.by_name = IncludesByName(self.project_files | opened_in_project)
        for unit, trace in zip(units, traces, strict=True):
            if trace.failure:  # It could not be followed, and must still block the cuts that may affect it.
                trace.files.update(self.by_name.transitive_includes(unit.source))
        self.unpatched = PatchedTree(self, {}, {}, traces)
        self.opened_files = {path for trace in traces for path in trace.files}
        for path in self.opened_files:  # They are read now, so that a later change on disk is noticed.
            self.originals.read(path)

    @cached_property
    def build_folders(self) -> set[str]:
        return runs.build_folders(self.units, self.project.disk)

    def _is_own(self, path: str) -> bool:
        """Whether a file is the project's or one that its build generates, and not a library's."""
        # A compiler that runs in `/` does not make the system's headers the build's.
        folders = self.build_folders - {"/"}
        return self.project.holds(path) or any(is_within(path, folder) for folder in folders)

    @cached_property
    def spellings(self) -> dict[str, list[tuple[str, str]]]:
        """For each file, the project's files that include it unconditionally, and how each spells it."""

        @cache
        def unconditional_includes(path: str) -> set[tuple[int, str]]:
            includes = scan(self.originals.read(path), path).includes
            return {(line, spelling) for line, spelling, conditional, _ in includes if not conditional}

        spellings = defaultdict(list)
        for includer, line, spelling, included in taken_lines(self.unpatched.traces):
            if self.project.holds(includer) and (line, spelling) in unconditional_includes(includer):
                spellings[included].append((includer, spelling))
        return {path: sorted(uses) for path, uses in spellings.items()}

    @cached_property
    def system_headers(self) -> dict[str, set[str]]:
        """For each included name, such as `vector`, the files outside the project that it leads to."""
        headers = defaultdict(set)
        for step in {step for trace in self.unpatched.traces for step in trace.steps}:
            if isinstance(step.included, str) and not self.project.holds(step.included):
                headers[step.spelling[1:-1]].add(step.included)
        return dict(headers)


class PatchedTree:
    """The project's files after some edits, and what each unit then includes. It never changes once made."""

    def __init__(
        self,
        build: EditableBuild,
        edits: Mapping[str, tuple[Edit, ...]],
        edited_files: Mapping[str, EditedFile | RewrittenFile],
        traces: list[UnitIncludes],
    ) -> None:
        self.build = build
        self.edits = edits  # By path, as are `edited_files` and `contents`.
        self.edited_files = edited_files
        self.contents = {path: file.content for path, file in edited_files.items()}
        self.traces = traces  # By the unit's number.

    def with_edits(self, edits: Iterable[Edit], rewritten: Mapping[str, RewrittenFile] = {}) -> "PatchedTree":
        """Returns this tree with further edits. Only the units that read an edited file are traced again."""
        build = self.build
        changed: dict[str, tuple[Edit, ...]] = {}  # All the edits, old and new, of each file that gets one.
        for edit in edits:
            earlier = changed.get(edit.path, self.edits.get(edit.path, ()))
            changed[edit.path] = (*earlier, edit)
        files = {path: apply_edits(build.original(path), changed[path]) for path in changed}
        tree = PatchedTree(
            build, {**self.edits, **changed}, {**self.edited_files, **files, **rewritten}, self.traces.copy()
        )

        numbers = self.units_reading([*changed, *rewritten])
        traces = build.tracer.trace([build.units[number] for number in numbers], tree.contents)
        for number, trace in zip(numbers, traces, strict=True):
            if failure := trace.failure or self.traces[number].failure:
                # A unit that cannot be followed is counted as it was. It is compiled all the same.
                tree.traces[number] = UnitIncludes([], self.traces[number].files, failure)
            else:
                tree.traces[number] = trace
        return tree

    def units_reading(self, paths: Iterable[str]) -> list[int]:
        """Returns the units that open any of `paths`, in this tree or before any edit."""
        wanted = set(paths)
        return [
            number
            for number, (now, before) in enumerate(zip(self.traces, self.build.unpatched.traces, strict=True))
            if not (wanted.isdisjoint(now.files) and wanted.isdisjoint(before.files))
        ]

    @cached_property
    def graph(self) -> TracedIncludes:
        return TracedIncludes(self.traces)

    def content(self, path: str) -> bytes:
        return self.contents[path] if path in self.contents else self.build.originals.read(path)

    def outline(self, path: str) -> Outline:
        return self.build.outline_of_content(self.content(path))

    def original_line(self, path: str, line: int) -> int | None:
        """Returns the number that a line had before the edits, or None if an edit added it."""
        file = self.edited_files.get(path)
        if isinstance(file, RewrittenFile):
            return None
        return file.lines[line - 1].number if file else line

    def expanded_size(self) -> int:
        """Returns the bytes that all sources read, system headers included."""
        return sum(self._size_of(self._files_read_by(source)) for source in self.build.units_of_source)

    def saving_over(self, before: "PatchedTree") -> int:
        """Returns how much smaller the expanded size is than in `before`.

        It is 0 unless the sources shed headers: that they are each one line shorter is no gain.
        """
        saved = 0
        shed = 0  # The same by the files' original sizes, which leaves out the edited lines themselves.
        for source, numbers in self.build.units_of_source.items():
            if all(self.traces[number] is before.traces[number] for number in numbers):
                continue
            old, new = before._files_read_by(source), self._files_read_by(source)
            saved += before._size_of(old) - self._size_of(new)
            shed += self.build.unpatched._size_of(old - new) - self.build.unpatched._size_of(new - old)
        return max(saved, 0) if shed > 0 else 0

    def newly_untraced(self, before: "PatchedTree") -> UntracedUnit | None:
        """Returns a unit that could be followed in `before` and cannot here, so its saving is unknown."""
        for number, (now, earlier) in enumerate(zip(self.traces, before.traces, strict=True)):
            if now.failure and not earlier.failure:
                return UntracedUnit(number, now.failure)
        return None

    def _size_of(self, files: Iterable[str]) -> int:
        return sum(len(self.content(path)) for path in files)

    def _files_read_by(self, source: str) -> set[str]:
        """Returns the files that the source's units read. They do not read those of a precompiled header."""
        files = {source}
        for number in self.build.units_of_source[source]:
            files |= self.traces[number].files - self._precompiled_files(number)
        return files

    def _precompiled_files(self, number: int) -> set[str]:
        """Returns the files that a unit gets from its precompiled header, while its source includes that."""
        unit = self.build.units[number]
        if unit.precompiled is None:
            return set()
        graph = TracedIncludes([self.traces[number]])
        if unit.precompiled not in graph.includes[unit.source]:
            return set()
        return graph.transitive_includes(unit.precompiled)
