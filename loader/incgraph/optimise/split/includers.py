"""Edits the files that include the header, so that each takes only what it needs.

A direct includer gets its parts in place of the header. But any file above it may have relied on the header,
or on something that the header includes. So the files are taken from the bottom up, and each gets an include
for what it uses and no longer reaches. A header that relies on being included after another is served by its
includer.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from incgraph.closure import closure
from incgraph.declarations.analysis import HeaderUses
from incgraph.declarations.model import Uses
from incgraph.files.disk import parent
from incgraph.optimise.editing.build import EditableBuild
from incgraph.optimise.editing.edits import AddedInclude, Edit, InsertionPoint, RemovedInclude
from incgraph.optimise.editing.edits.include import is_own_header
from incgraph.optimise.editing.scope import EditScope
from incgraph.optimise.editing.source import pragmas
from incgraph.optimise.editing.source.structure import NameKind
from incgraph.optimise.split.blocks import Block, HeaderBlocks
from incgraph.optimise.split.parts import Part
from incgraph.optimise.split.writing import respelled
from incgraph.preprocess.includes import FoundIn, TakenInclude


class _NeedsWholeHeader(Exception):
    """A file that cannot be edited would lose something. The argument is its path."""


class IncluderPlanner:
    """`whole` has the files that keep the whole header, or get it. The proof may add to it."""

    def __init__(
        self, build: EditableBuild, scope: EditScope, uses: HeaderUses, blocks: HeaderBlocks
    ) -> None:
        self._build = build
        self._scope = scope
        self._uses = uses
        self._blocks = blocks
        self._header = uses.header
        self._below = cache(uses.graph.transitive_includes)
        self._files_used_in = cache(self._find_files_used_in)
        self._steps_to: defaultdict[object, list[TakenInclude]] = defaultdict(list)
        for step in dict.fromkeys(step for trace in build.unpatched.traces for step in trace.steps):
            if step.line and build.is_own(step.includer):
                self._steps_to[step.included].append(step)
        self.direct = set(uses.graph.included_by.get(uses.header, ()))
        self.whole = {path for path in self.direct if not self._may_lose_its_include(path)}
        for path in uses.includers:
            if self.needed_blocks(path) and not scope.may_edit(path):
                self.keep_whole_below(path)

    def needed_blocks(self, path: str) -> set[Block]:
        """Those that a file needs itself, or may need in another configuration."""
        uses = self._uses
        keys = uses.needs.get(path, set()) | uses.possible_needs.get(path, set())
        return self._blocks.holding(keys, uses.found.by_file.get(path, Uses()).unread_words)

    def keep_whole_below(self, path: str) -> None:
        """Makes sure that `path` reads all that it did, without editing it."""
        self.whole |= self.direct & self._below(path)

    def edits(self, parts: Sequence[Part], included_by_part: Callable[[Part], set[str]]) -> list[Edit]:
        # A file reaches more files than any that it includes, unless they are in a cycle.
        bottom_up = sorted(self._uses.includers, key=lambda path: (len(self._below(path)), path))
        while True:
            includes = {path: set(files) for path, files in self._uses.graph.includes.items()}
            includes[self._header] = {*includes.get(self._header, ()), *(part.path for part in parts)}
            includes |= {
                part.path: included_by_part(part) | {each.path for each in part.siblings} for part in parts
            }
            try:
                return [edit for path in bottom_up for edit in self._edits_of(path, parts, includes)]
            except _NeedsWholeHeader as stuck:
                self.keep_whole_below(stuck.args[0])

    def spelling(self, includer: str, included: str) -> str:
        """As a file beside `includer` spells it, else as most do that find it on the include path."""
        steps = self._steps_to[included]
        beside = [step for step in steps if parent(step.includer) == parent(includer)]
        if usable := beside or [step for step in steps if step.origin is not FoundIn.BESIDE]:
            return Counter(step.spelling for step in usable).most_common(1)[0][0]
        return f'"{os.path.relpath(included, parent(includer))}"'

    def _may_lose_its_include(self, path: str) -> bool:
        if not self._scope.may_edit(path) or (
            self._scope.is_source(path) and is_own_header(path, self._header)
        ):
            return False
        original, lines = self._build.original(path), self._lines_with_header(path)
        is_plain = all(
            line in original.includes and not pragmas.keeps_line(original.lines, line) for line in lines
        )
        return bool(lines) and is_plain

    def _lines_with_header(self, path: str) -> list[int]:
        return sorted(
            {step.line for step in self._steps_to[self._header] if step.includer == path and step.line}
        )

    def _edits_of(self, path: str, parts: Sequence[Part], includes: dict[str, set[str]]) -> list[Edit]:
        """Also brings `includes`, which is the graph after the edits, up to date for this file."""
        is_direct = path in self.direct
        served = self._served_by(path)
        blocks = set().union(*map(self.needed_blocks, served))
        wanted = [part.path for part in parts if not blocks.isdisjoint(part.blocks)]
        if path in self.whole or len(wanted) == len(parts):
            if is_direct:
                return []
            wanted = [self._header]
        if is_direct:
            includes[path].remove(self._header)

        def reached() -> set[str]:
            return closure([path], lambda each: includes.get(each, ()))

        # A direct includer names its parts, as it named the header. Another file gets only what it lacks.
        added = wanted if is_direct else [each for each in wanted if each not in reached()]
        includes[path].update(added)
        lost = self._files_used_by(served) & self._below(self._header) - {self._header}
        for header in sorted(lost - reached(), key=lambda each: (-len(self._below(each)), each)):
            if header not in reached():
                added.append(self._header_bringing(header, path))
                includes[path].add(added[-1])
        if added and not self._scope.may_edit(path):
            raise _NeedsWholeHeader(path)
        return self._as_edits(path, added, {part.path for part in parts}, served[1:])

    def _as_edits(self, path: str, added: list[str], part_paths: set[str], reliant: list[str]) -> list[Edit]:
        """Parts take the header's line. What a `reliant` header may need comes where the header first did."""
        graph, removed = self._uses.graph, self._lines_with_header(path)
        via_line = graph.line_leading_to(path, self._header)
        needed_early = self._files_used_by(reliant)
        if any(map(self.needed_blocks, reliant)):
            needed_early |= part_paths
        own_spelling = self._build.original(path).includes[removed[0]] if removed else None
        edits: list[Edit] = [RemovedInclude(path, line) for line in removed]
        for header in sorted(added):
            line, position = via_line, InsertionPoint.SORTED
            if header == self._header or not needed_early.isdisjoint(self._below(header)):
                position = InsertionPoint.BEFORE if via_line in removed else InsertionPoint.AFTER
            elif removed and header in part_paths:
                line, position = removed[0], InsertionPoint.BEFORE
            if header in part_paths:
                spelling = respelled(own_spelling or self.spelling(path, self._header), header)
            else:
                spelling = self.spelling(path, header)
            edits.append(AddedInclude(path, header, spelling, line, position))
        return edits

    def _served_by(self, path: str) -> list[str]:
        """The file, and the headers below it that use something of the header's without including it."""
        uses = self._uses

        def includes_without_header(each: str) -> Iterable[str]:
            return uses.graph.includes.get(each, {}).keys() - uses.includers - {self._header}

        def is_reliant(each: str) -> bool:
            used = self._files_used_in(each) & self._below(self._header)
            missing = used - self._below(each) - {self._header}
            return bool(missing or uses.needs[each]) and each not in self._below(self._header)

        below = closure([path], includes_without_header) & uses.needs.keys()
        via_line = uses.graph.line_leading_to(path, self._header)
        reliant = filter(is_reliant, sorted(below - {path}))
        return [path, *(each for each in reliant if uses.graph.line_leading_to(path, each) > via_line)]

    def _files_used_by(self, paths: Iterable[str]) -> set[str]:
        return set().union(*map(self._files_used_in, paths))

    def _find_files_used_in(self, path: str) -> set[str]:
        """With the project's files that seem to declare a word of a branch which this build skips."""
        uses = self._uses.found.by_file.get(path)
        if uses is None:
            return set()
        files = set(uses.files)
        for header in filter(self._build.project.holds, self._below(self._header)):
            declared = self._build.unpatched.outline(header).declared
            kinds = {each.kind for word in uses.unread_words & declared.keys() for each in declared[word]}
            if kinds - {NameKind.MEMBER, NameKind.FORWARD}:
                files.add(header)
        return files

    def _header_bringing(self, lost: str, includer: str) -> str:
        """The smallest header that brings `lost`, among those that the project includes below the header.

        One that is only included under a condition, as port_posix.h is by port.h, is the last choice.
        """
        own_files = filter(self._build.is_own, self._below(self._header))
        known = {each for path in own_files for each in self._uses.graph.includes.get(path, ())}
        candidates = sorted(each for each in known - {self._header} if lost in self._below(each))
        words = self._build.unpatched.outline(includer).identifiers
        return min(
            [each for each in candidates if each in self._build.spellings] or candidates,
            key=lambda each: (each != lost, os.path.basename(each) not in words, len(self._below(each))),
            default=self._header,
        )
