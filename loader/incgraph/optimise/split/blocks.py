"""Cuts a header into *blocks*: the stretches of whole lines that can each move to another file.

A block is a declaration with its comments, or an include. An `#if` of which the build skips some branch is
one block with all that it holds, since nothing is known of what that branch uses. The lines in no block are
the *frame*: the guard, namespaces, `extern "C"`, pragmas, conditions that always hold, and macros that serve
only the header itself. Every part has the frame.

libclang says nothing of a skipped branch, so there the names are read from the text, with `Outline`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from incgraph.declarations.analysis import HeaderUses
from incgraph.declarations.model import Key, Kind
from incgraph.optimise.editing.source.macros import CONDITIONS
from incgraph.optimise.editing.source.outline import Outline
from incgraph.optimise.editing.source.structure import IDENTIFIER, NameKind
from incgraph.optimise.split.lines import HeaderLines

_CONDITIONS = (*CONDITIONS, "else", "endif")
_INCLUDES = ("include", "include_next", "import")
_COMMENTS_ON_WHAT_IS_ABOVE = (b"///<", b"//!<", b"/**<", b"/*!<")  # Doxygen's.


class CannotSplit(Exception):
    """The header is to stay as it is. The message says why, as a clause."""


@dataclass(eq=False)
class Block:
    """Some lines of the header that stay together."""

    lines: range
    keys: list[Key]  # Its declarations.
    is_include: bool  # It holds only includes, so several parts may have it.
    has_skipped_code: bool
    words: frozenset[str]  # All identifiers in it.
    unread_names: set[str]  # What it seems to declare, if the compiler has not read all of it.
    needs: set["Block"] = field(default_factory=set)  # The other blocks of declarations that it needs.


class HeaderBlocks:
    """`includes` and `declaring` have the blocks in order, and `frame` the other lines."""

    def __init__(self, lines: HeaderLines, uses: HeaderUses) -> None:
        if not lines.guard_lines:
            raise CannotSplit("it has no include guard, so it may be meant to be read several times")
        self.lines = lines
        self._uses = uses
        self._repeated = self._macros_for_its_includes() | self._temporary_macros()
        blocks = [self._block(span) for span in self._with_comments(_merged(self._spans()))]
        self.includes = [block for block in blocks if block.is_include]
        self.declaring = [block for block in blocks if not block.is_include]
        self.block_at = {number: block for block in blocks for number in block.lines}
        self.frame = [number for number in lines.text if number not in self.block_at]
        self._link()

    def holding(self, keys: set[Key], words: set[str]) -> set[Block]:
        """The blocks that have these declarations, or whose unread text may declare one of these words."""
        return {
            block
            for block in self.declaring
            if not (keys.isdisjoint(block.keys) and words.isdisjoint(block.unread_names))
        }

    def _macros_for_its_includes(self) -> set[Key]:
        """The macros that configure what the header includes. They are part of the frame."""
        uses, keys = self._uses, set()
        for path in sorted(uses.graph.transitive_includes(uses.header) & uses.needs.keys()):
            if any(uses.found.declarations[key].kind is not Kind.MACRO for key in uses.needs[path]):
                raise CannotSplit(
                    f"it includes {path.rpartition('/')[2]}, which in turn needs its declarations"
                )
            keys |= uses.needs[path]
        return keys

    def _temporary_macros(self) -> set[Key]:
        """The macros that the header defines and then undefines. They are part of the frame."""
        lines = self.lines
        undefined_at = {
            _macro_on(lines, number): number for number, name in lines.directive.items() if name == "undef"
        }
        macros = [key for key, each in self._uses.found.declarations.items() if each.kind is Kind.MACRO]
        lasting = {key.name for key in macros if key.line > undefined_at.get(key.name, 0)}
        return {key for key in macros if key.name not in lasting}

    def _spans(self) -> list[range]:
        """The stretches of lines that must not be parted. They may overlap."""
        lines, declarations = self.lines, self._uses.found.declarations
        spans = [
            range(first, self._end_of_statement(last) + 1)
            for key in declarations.keys() - self._repeated
            for first, last in declarations[key].spans
        ]
        covered = {number for span in spans for number in span}
        for number in filter(self._is_content, lines.text.keys() - covered):
            spans.append(range(number, self._end_of_loose_code(number) + 1))
        for first, last in reversed(lines.conditionals):
            inside = range(first, last + 1)
            if self._is_one_block(inside, spans):
                spans.append(inside)
        return spans

    def _is_content(self, number: int) -> bool:
        """Whether the line must be in a block, even if libclang has seen no declaration on it."""
        lines = self.lines
        if lines.directive.get(number) == "undef":
            return all(key.name != _macro_on(lines, number) for key in self._repeated)
        is_loose_code = lines.is_code(number) and not lines.is_bracket(number)
        return is_loose_code or lines.directive.get(number) in _INCLUDES

    def _end_of_loose_code(self, number: int) -> int:
        """Code that ends no statement, such as an attribute or an empty macro, goes with the next code."""
        lines = self.lines
        if not lines.is_unfinished(number):
            return number
        following = next(filter(lines.is_code, range(number + 1, len(lines.text) + 1)), number)
        return number if lines.is_bracket(following) else following

    def _end_of_statement(self, last: int) -> int:
        """A declaration's extent stops before its `;`, and before macros that stand for attributes."""
        lines = self.lines
        if lines.is_unfinished(last):
            starts = {first for each in self._uses.found.declarations.values() for first, _ in each.spans}
            for number in range(last + 1, len(lines.text) + 1):
                if number in starts or not lines.bare[number]:
                    break
                if lines.bare[number].endswith(";"):
                    return number
        return last

    def _is_one_block(self, conditional: range, spans: list[range]) -> bool:
        lines = self.lines
        ends = (conditional[0], conditional[-1])
        if any(sum(end in span for end in ends) == 1 for span in spans):  # A declaration crosses its edge.
            return True
        content = [
            number
            for number in conditional
            if lines.directive.get(number) == "define" or self._is_content(number)
        ]
        if not content or any(key.line in conditional for key in self._repeated):
            return False
        tested = {name for each in lines.macros.conditions if each.line in conditional for name in each.names}
        defined = {_macro_on(lines, number) for number in content if lines.directive.get(number) == "define"}
        if tested & defined:  # It is a guard of its own, which would hide from one part what another has.
            return True
        has_only_includes = all(lines.directive.get(number) in _INCLUDES for number in content)
        return has_only_includes or not self._uses.found.skipped_lines.isdisjoint(conditional)

    def _with_comments(self, spans: list[range]) -> Iterator[range]:
        """Each span with the comments above it. Between declarations, also those that stand apart."""
        lines = self.lines
        taken_to, follows_code = 0, False
        for span in spans:
            first, last = span[0], span[-1]
            above = first - 1
            while above > taken_to and not lines.bare[above] and above not in lines.directive:
                if lines.is_blank(above) and not (follows_code or lines.starts_in_comment(above)):
                    break
                if lines.is_comment(above) and not lines.starts_in_comment(above):
                    first = above
                above -= 1
            while last < len(lines.text) and self._is_about_the_line_above(last + 1):
                last += 1
            taken_to, follows_code = last, follows_code or any(map(lines.is_code, span))
            yield range(first, last + 1)

    def _is_about_the_line_above(self, number: int) -> bool:
        lines = self.lines
        is_trailing = lines.text[number].lstrip().startswith(_COMMENTS_ON_WHAT_IS_ABOVE)
        return not lines.bare[number] and (is_trailing or lines.starts_in_comment(number))

    def _block(self, span: range) -> Block:
        lines, found = self.lines, self._uses.found
        code = "".join(lines.bare[number] for number in span if lines.is_code(number))
        if code.count("{") != code.count("}") or not set(lines.guard_lines).isdisjoint(span):
            raise CannotSplit(
                f"lines {span[0]} to {span[-1]} cannot be moved, as their braces do not pair up"
            )
        directives = {lines.directive[number] for number in span if number in lines.directive}
        skipped = found.skipped_lines.intersection(span)
        text = b"".join(lines.text[number] for number in span)
        declared = Outline(text).declared.items() if skipped else ()
        return Block(
            span,
            keys=sorted(
                key for key, each in found.declarations.items() if any(at in span for at, _ in each.spans)
            ),
            is_include=not code and directives <= {*_INCLUDES, *_CONDITIONS},
            has_skipped_code=any(map(lines.is_code, skipped)),
            words=frozenset(IDENTIFIER.findall(" ".join(lines.bare[number] for number in span))),
            unread_names={
                name for name, each in declared if any(one.kind is not NameKind.MEMBER for one in each)
            },
        )

    def _link(self) -> None:
        """Fills in what each block needs. Blocks that need each other end up in one part."""
        uses, declarations = self._uses, self._uses.found.declarations
        for at, block in enumerate(self.declaring):
            own = uses.uses_on(block.lines)
            of_frame = uses.uses_on(number for number in self.frame if number < block.lines[0])
            unread = set(block.words) if block.unread_names or not block.keys else own.unread_words
            keys = {*block.keys, *own.named, *own.needed, *of_frame.needed, *uses.spelled_among(unread)}
            keys.update(needed for key in block.keys for needed in uses.inner_needs[key])
            # Overloads stay together, or a call that is written later could silently get the wrong one.
            names = {key.name for key in block.keys}
            keys.update(key for key in declarations if key.name in names)
            block.needs |= self.holding(keys, unread)
            for earlier in self.declaring[:at]:
                if any(declarations[key].kind is Kind.USING for key in earlier.keys):
                    block.needs.add(earlier)
            # An `#undef` or a static assertion has no users. It stays with what it is about.
            if not (block.keys or block.unread_names):
                for other in block.needs or self.declaring[:at][-1:]:
                    other.needs.add(block)


def _macro_on(lines: HeaderLines, number: int) -> str:
    """The macro that a `#define` or an `#undef` is about."""
    return "".join(IDENTIFIER.findall(lines.bare[number])[1:2])


def _merged(spans: list[range]) -> list[range]:
    """The same lines in order, with those spans joined that overlap."""
    merged: list[range] = []
    for span in sorted(spans, key=lambda span: span[0]):
        if merged and span[0] <= merged[-1][-1]:
            merged[-1] = range(merged[-1][0], max(merged[-1][-1], span[-1]) + 1)
        else:
            merged.append(span)
    return merged
