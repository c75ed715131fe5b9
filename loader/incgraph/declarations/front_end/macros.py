"""Finds the header's macros in one unit, and who uses them.

libclang records the expansions that are written in a file, also those in an `#if`. It does not record what
one macro expands within another, so that is read from the words of the definitions and of the arguments.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from incgraph.closure import closure
from incgraph.declarations.front_end.tree import Cursor, Tree
from incgraph.declarations.model import Declaration, Key, Kind, Uses
from incgraph.preprocess.syntax import without_comments_and_literals

_WORD = re.compile(rb"[A-Za-z_]\w*")
_PARAMETERS = re.compile(rb"\w+(?:\([^)]*\))?")


def words_in(text: bytes) -> set[str]:
    """The identifiers outside comments and literals."""
    return {word.decode() for word in _WORD.findall(without_comments_and_literals(text))}


class MacroReader:
    """`declarations` has the header's macros, but for its include guard."""

    def __init__(self, tree: Tree, header: str, definitions: Iterable[Cursor]) -> None:
        self._tree = tree
        self._header = header
        self._definitions: defaultdict[str, list[Cursor]] = defaultdict(list)
        for cursor in definitions:
            self._definitions[cursor.spelling].append(cursor)
        self._words_in_body = cache(self._read_words_in_body)
        self._places = cache(lambda name: [*map(self._place, self._definitions[name])])
        self.declarations: dict[Key, Declaration] = {}
        self._own: list[Cursor] = []

    def add_own(self, definitions: list[Cursor], guard: str | None) -> None:
        """Takes note of the header's own definitions."""
        self._own = [cursor for cursor in definitions if cursor.spelling != guard]
        for cursor in self._own:
            key = Key(cursor.location.line, cursor.spelling)
            self.declarations[key] = Declaration(key, Kind.MACRO, {(key.line, cursor.extent.end.line)})
        for key, declaration in self.declarations.items():
            declaration.implies = self._uses_of(self._words_in_body(key.name)).needed

    def uses_by_own(self) -> Iterator[tuple[int, Uses]]:
        """What each of the header's macros would use if it were expanded, by its line."""
        for cursor in self._own:
            words = self._words_in_body(cursor.spelling)
            uses = self._uses_of(words)
            uses.unread_words |= words
            yield cursor.location.line, uses

    def uses_in(self, path: str, expansions: Iterable[Cursor]) -> Uses:
        """What these expansions, which lie in one file, use."""
        names, in_arguments = set(), set()
        for cursor in expansions:
            names.add(cursor.spelling)
            in_arguments |= words_in(self._tree.text_in(path, cursor.extent).partition(b"(")[2])
        uses = self._uses_of(names | in_arguments)
        uses.unread_words |= in_arguments
        return uses

    def words_in_bodies(self, definitions: Iterable[Cursor]) -> set[str]:
        """What these macros would use, in a file that expands them."""
        return {word for cursor in definitions for word in self._words_in_body(cursor.spelling)}

    def _uses_of(self, words: set[str]) -> Uses:
        """The macros among `words`, and those that they may expand to."""
        uses = Uses()
        reached = closure(words, self._words_in_body)
        for name in reached & self._definitions.keys():
            for path, key in self._places(name):
                if key in self.declarations and path == self._header:
                    uses.needed.add(key)
                elif name in words:
                    uses.files.add(path)
        uses.has_pragma = "_Pragma" in reached
        if "##" in reached:  # Any macro that these words can be pasted into may be meant.
            pieces = re.compile(rf"(?:{'|'.join(sorted(reached - {'##'}))}|\d)+")
            uses.unread_words |= {key.name for key in self.declarations if pieces.fullmatch(key.name)}
        return uses

    def _place(self, definition: Cursor) -> tuple[str, Key]:
        return self._tree.path_of(definition), Key(definition.location.line, definition.spelling)

    def _read_words_in_body(self, name: str) -> set[str]:
        """Those of all definitions of a macro, without its parameters, and `##` if it pastes."""
        words: set[str] = set()
        for cursor in self._definitions.get(name, ()):
            path = self._tree.path_of(cursor)
            text = self._tree.text_in(path, cursor.extent) if path else b""
            if head := _PARAMETERS.match(text):
                words |= words_in(text[head.end() :]) - words_in(head[0])
                words.update(["##"] if b"##" in text else [])
        return words
