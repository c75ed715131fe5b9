"""Puts a split together: the header's blocks, the parts that pay best, and the edits of its includers."""

import re
from collections.abc import Sequence
from pathlib import Path

from incgraph.declarations.analysis import HeaderUses
from incgraph.optimise.editing.build import EditableBuild, PatchedTree
from incgraph.optimise.editing.scope import EditScope
from incgraph.optimise.editing.source.outline import Outline
from incgraph.optimise.split.blocks import Block, CannotSplit, HeaderBlocks
from incgraph.optimise.split.includers import IncluderPlanner
from incgraph.optimise.split.lines import HeaderLines
from incgraph.optimise.split.partition import Partitioner
from incgraph.optimise.split.parts import PartMaker
from incgraph.optimise.split.writing import HeaderWriter
from incgraph.prose import counted, some
from incgraph.vcs.line_edits import edited_lines

WORTH_SPLITTING = 0.1
"""The share of the rebuilds that a split must spare."""
_COMMITS_REPLAYED = 300


class Proposal:
    """A split that is yet to be proved. Making one raises `CannotSplit` if there is none that pays."""

    def __init__(
        self,
        build: EditableBuild,
        scope: EditScope,
        uses: HeaderUses,
        unit_seconds: Sequence[float],
        wanted_parts: int | None,
    ) -> None:
        self._build = build
        self.uses = uses
        self.header = uses.header
        if reason := scope.why_not_ours(self.header):
            raise CannotSplit(reason)
        self.blocks = HeaderBlocks(self._header_lines(), uses)
        if len(self.blocks.declaring) < 2:
            raise CannotSplit(self._why_it_holds_together())
        self.includers = IncluderPlanner(build, scope, uses, self.blocks)
        self._maker = PartMaker(build, scope, uses, self.blocks)
        self._maker.link_to_mixed_blocks()
        self.past_edits = self._past_edits()
        partition = Partitioner(self._units_needing(), self.past_edits, unit_seconds).choose(wanted_parts)
        if partition.share > 1 - WORTH_SPLITTING:
            raise CannotSplit(self._why_no_gain(partition.share))
        self.parts = self._maker.parts(partition.parts)
        self.writer = HeaderWriter(
            self.header, self.blocks, self.includers.spelling(self.header, self.header)
        )

    def tree(self) -> PatchedTree:
        """The project's files with the split as it now stands."""
        files = {part.path: self.writer.part(part) for part in self.parts}
        files[self.header] = self.writer.umbrella(self.parts)
        edits = self.includers.edits(
            self.parts, lambda part: self._maker.included_by(part.includes + part.blocks)
        )
        return self._build.unpatched.with_edits(edits, files)

    def _header_lines(self) -> HeaderLines:
        build = self._build
        for path in sorted(self.uses.graph.includes.get(self.header, ())):
            if _leaves_a_pragma_open(build.unpatched.outline(path)):
                raise CannotSplit(
                    f"it includes {build.project.show(path)}, whose pragmas act on its own lines"
                )
        with_pragmas = {number for number, uses in self.uses.found.by_line.items() if uses.has_pragma}
        return HeaderLines(build.originals.read(self.header), with_pragmas)

    def _units_needing(self) -> dict[Block, int]:
        """By block, the units with a file that needs it, as a bitset."""
        units = dict.fromkeys(self.blocks.declaring, 0)
        needs = {path: self.includers.needed_blocks(path) for path in self.uses.needs}
        needs |= {path: set(units) for path in self.includers.whole}
        for number in self._build.unpatched.units_reading([self.header]):
            files = self._build.unpatched.traces[number].files
            for block in set().union(*(needs[path] for path in files & needs.keys())):
                units[block] |= 1 << number
        return units

    def _past_edits(self) -> list[set[Block]]:
        """The blocks that each recent commit has edited. One that edited only the frame counts for all."""
        blocks, lines = self.blocks.declaring, self.blocks.lines
        block_at = {number: block for block in blocks for number in block.lines}
        for number in reversed(lines.text):  # A blank line may be all that is left of a deleted declaration.
            if lines.is_blank(number) and number + 1 in block_at:
                block_at.setdefault(number, block_at[number + 1])
        return [
            {block_at[number] for number in edited if number in block_at} or set(blocks)
            for edited in edited_lines(Path(self.header), len(lines.text), _COMMITS_REPLAYED)
        ]

    def _why_it_holds_together(self) -> str:
        names = [key.name for block in self.blocks.declaring for key in block.keys]
        if len(names) > 1:
            return "all its declarations lie in one #if of which this build skips a branch, or on one line"
        return f"it is one declaration, {names[0]}" if names else "it declares nothing"

    def _why_no_gain(self, share: float) -> str:
        blocks, show = self.blocks.declaring, self._build.project.show
        largest = max(blocks, key=lambda block: len(block.lines))
        whole = self._build.unpatched.units_reading(self.includers.whole)
        if 2 * len(whole) > len(self._build.unpatched.units_reading([self.header])):
            keeping = some(sorted(map(show, self.includers.whole)))
            cause = f"{counted(len(whole), 'unit')} must keep all of it, through {keeping}"
        elif largest.keys and 2 * len(largest.lines) > sum(len(block.lines) for block in blocks):
            cause = f"it is mostly one declaration, {largest.keys[0].name}"
        else:
            cause = "the same units need most of its declarations"
        return f"a split would not pay, as it would spare {max(1 - share, 0):.0%} of the rebuilds: {cause}"


def _leaves_a_pragma_open(file: Outline) -> bool:
    """Whether it has no code, and only packs, pushes or pops for its includer, as <pshpack1.h> does."""
    pragmas = " ".join(each.text for each in file.directives if each.name == "pragma")
    is_open = pragmas.count("push") != pragmas.count("pop") or bool(re.search(r"\bpack\b", pragmas))
    return is_open and not file.code.strip()
