"""The new headers, and which of the old one's includes each of them needs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from incgraph.declarations.analysis import HeaderUses
from incgraph.optimise.editing.build import EditableBuild
from incgraph.optimise.editing.scope import EditScope
from incgraph.optimise.editing.source.macros import FileMacros
from incgraph.optimise.split.blocks import Block, HeaderBlocks
from incgraph.optimise.split.naming import part_paths
from incgraph.preprocess.traced_includes import taken_lines


@dataclass(eq=False)
class Part:
    """One new header."""

    path: str
    blocks: list[Block]
    siblings: list["Part"] = field(default_factory=list)  # The other parts that it includes.
    includes: list[Block] = field(default_factory=list)  # Those of the old header's that it has.


class PartMaker:
    """Turns a grouping of blocks into parts."""

    def __init__(
        self, build: EditableBuild, scope: EditScope, uses: HeaderUses, blocks: HeaderBlocks
    ) -> None:
        self._build = build
        self._scope = scope
        self._uses = uses
        self._blocks = blocks
        self._included_on: dict[int, set[str]] = {}
        for taken in taken_lines(build.unpatched.traces):
            if taken.includer == uses.header:
                self._included_on.setdefault(taken.line, set()).add(taken.included)
        self._brings = cache(lambda block: uses.graph.transitive_includes(*self.included_by([block])))

    def included_by(self, blocks: Sequence[Block]) -> set[str]:
        """The files that these blocks include directly."""
        return {path for block in blocks for line in block.lines for path in self._included_on.get(line, ())}

    def parts(self, grouping: list[list[Block]]) -> list[Part]:
        paths = part_paths(self._uses.header, self._blocks.lines.macros.guard or "", grouping)
        parts = [Part(path, blocks) for path, blocks in zip(paths, grouping, strict=True)]
        for part in parts:
            needed = {other for block in part.blocks for other in block.needs}
            part.siblings = [
                other for other in parts if other is not part and not needed.isdisjoint(other.blocks)
            ]
            chosen = self._needed_includes(part)
            part.includes = [block for block in self._blocks.includes if block in chosen]
        return parts

    def link_to_mixed_blocks(self) -> None:
        """An `#if` may both include and declare. Whatever gets a file only from there needs it."""
        plainly_brought = set().union(*map(self._brings, self._blocks.includes))
        mixed = [block for block in self._blocks.declaring if self._brings(block)]
        for block in self._blocks.declaring:
            files = self._uses.uses_on(block.lines).files - plainly_brought
            block.needs.update(other for other in mixed if not files.isdisjoint(self._brings(other)))

    def _needed_includes(self, part: Part) -> set[Block]:
        includes = self._blocks.includes
        if any(block.has_skipped_code for block in part.blocks):
            return set(includes)
        lines = {*self._blocks.frame, *(line for block in part.blocks for line in block.lines)}
        files = self._uses.uses_on(lines).files
        words = {word for block in part.blocks for word in block.words}
        tested = {
            name for each in self._blocks.lines.macros.conditions if each.line in lines for name in each.names
        }
        tested.discard(self._blocks.lines.macros.guard or "")
        # One that this build does not take is for another platform, where any part may need it.
        chosen = {block for block in includes if not self._brings(block) or self._may_set(block, tested)}
        for block in includes:
            # The code names <vector> by using a `vector`, wherever below it that is declared.
            is_named = not words.isdisjoint(map(os.path.basename, self.included_by([block])))
            if not files.isdisjoint(self._brings(block) if is_named else self.included_by([block])):
                chosen.add(block)
        bringing = {
            path: [block for block in includes if path in self._brings(block)] for path in sorted(files)
        }
        for candidates in sorted(filter(None, bringing.values()), key=len):
            if chosen.isdisjoint(candidates):
                chosen.add(min(candidates, key=lambda block: len(self._brings(block))))
        return chosen

    def _may_set(self, include: Block, macros: set[str]) -> bool:
        """Whether it may decide a condition on one of these macros, in this configuration or another."""
        build = self._build
        for path in self._brings(include) if macros else ():
            if build.is_own(path) and self._scope.generated.may_omit_options(path):
                return True
            content = build.originals.read(path)
            mentions_one = any(name.encode() in content for name in macros)  # That is much quicker to tell.
            if mentions_one and macros & FileMacros(content, build.outline_of_content(content)).set_at.keys():
                return True
        return False
