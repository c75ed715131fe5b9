"""The macro table as one segment sees it, with the operators and macros that are built into the compiler."""

import os
import re
from collections.abc import Sequence
from typing import Any

from incgraph.preprocess.interpreter.compiler_profile import Traits
from incgraph.preprocess.interpreter.header_search import HeaderSearch
from incgraph.preprocess.interpreter.macro_table import ANSWER, SEARCH, TRAITS, LookUpMacro, MacroTable
from incgraph.preprocess.interpreter.questions import ASKED_CONSTANTS, ASKED_OPERATORS, Question, question
from incgraph.preprocess.interpreter.segments import IncludeLine, ResolvedHeader
from incgraph.preprocess.macros import SPACED, Expander, Macro, Token, parse_macro, spelled
from incgraph.preprocess.syntax.arithmetic import holds
from incgraph.preprocess.syntax.tokens import is_identifier
from incgraph.preprocess.undecidable import UndecidableError

# The directive whose search each operator tries.
_HAS_INCLUDE = {
    "__has_include": b"include",
    "__has_include_next": b"include_next",
    # Before version 10, GCC defines the two above as macros for these.
    "__has_include__": b"include",
    "__has_include_next__": b"include_next",
}
_EMBED_NOT_FOUND, _EMBED_FOUND, _EMBED_EMPTY = "0", "1", "2"
# `(@1 + 1 == @2)` and the like, with a NUL between tokens. `@n` is the nth use of `__COUNTER__`.
_COUNTER_COMPARISON = re.compile(r"\(\0@\d+(?:\0\+\0\d{1,9})?\0[=!<>]=?\0@\d+(?:\0\+\0\d{1,9})?\0\)")


class SegmentMacros:
    """Records what one segment `reads` from the macro table, and holds back what it `writes`.

    It is also the macro engine's `MacroContext`, and evaluates the segment's conditions.
    """

    pastes_anything = False

    def __init__(
        self, header: ResolvedHeader, look_up: LookUpMacro, depth: int, questions: set[Question]
    ) -> None:
        """`questions` gathers what the compiler must be asked. Until then, each answer is taken for 0."""
        self.reads: dict[bytes, None] = {}  # In the order of their first reading.
        self.writes: MacroTable = {}
        self.replayable = True  # The same values of `reads` are sure to give the same effect.
        self.counter_uses = 0  # Those of `__COUNTER__`, less those whose unknown start cancels out.
        self.probes: list[IncludeLine] = []  # The files that Clang's `__has_include` found, and depends on.
        self._header = header
        self._look_up = look_up
        self._depth = depth
        self._questions = questions
        self._line: int | None = None  # That of the last condition.

    def value(self, name: bytes) -> Any:
        """An entry of the macro table. All reading must go through here, or replay would be unsound."""
        if name in self.writes:
            return self.writes[name]
        self.reads[name] = None
        return self._look_up(name)

    @property
    def traits(self) -> Traits:
        traits: Traits = self.value(TRAITS)
        return traits

    def is_defined(self, name: bytes) -> bool:
        if (value := self.value(name)) is not None:
            return bool(value)
        return name[:1] == b"_" and name.decode("latin-1") in self.traits.built_in

    def condition_holds(self, condition: list[Token], line: int | None) -> bool:
        """The value of an `#if` or `#elif` on this line."""
        self._line = line
        expander = Expander(condition, self)
        tokens = [self._defined(expander) if text == "defined" else text for text, _ in expander]
        if self.counter_uses:
            tokens = self._with_counter_cancelled(tokens)
        return bool(holds(tuple(tokens), self.traits.language))

    # The next four are for the macro engine.

    def macro(self, name: str) -> Macro | None:
        definition = self.value(name.encode("utf-8", "surrogateescape"))
        return parse_macro(definition) if definition else None

    def drops_lone_comma(self) -> bool:
        return self.traits.drops_lone_comma

    def spend(self, tokens: Sequence[Token], depth: int) -> None:
        """A unit has no budget beyond the engine's own limit for a line."""

    def built_in(self, name: str, expander: Expander) -> str | None:
        if name in _HAS_INCLUDE and (name in self.traits.built_in or name.endswith("__")):
            return self._has_include(name, expander)
        if name not in self.traits.built_in or not self.is_defined(name.encode()):
            return None
        if name in ASKED_OPERATORS:
            return self._answer(self._question(name, expander.operands(name)))
        if name in ASKED_CONSTANTS:
            return self._answer(question(name))
        if name == "_Pragma":  # It stays as it is, which is an error in a condition.
            return None
        if name == "__has_embed":
            return self._has_embed(expander)
        if name == "__FILE__" and self._header.file:
            return f'"{self._header.folder}/{os.path.basename(self._header.file.path)}"'
        if name == "__COUNTER__":
            self.counter_uses += 1
            return f"@{self.counter_uses}"
        if name == "__INCLUDE_LEVEL__":
            self.replayable = False
            return str(self._depth)
        raise UndecidableError(f"a directive depends on {name}")

    def _defined(self, expander: Expander) -> str:
        """Reads the operand of `defined`, which is `X` or `(X)`."""
        name = _text(expander.raw())
        is_closed = True
        if name == "(":
            name = _text(expander.raw())
            is_closed = _text(expander.raw()) == ")"
        if not (is_identifier(name) and is_closed):
            raise UndecidableError("`defined` has no name after it")
        return "1" if self.is_defined(name.encode("utf-8", "surrogateescape")) else "0"

    def _with_counter_cancelled(self, tokens: list[str]) -> list[str]:
        """Turns the uses of `__COUNTER__` into numbers where two of them are compared with each other.

        Ordinary code, which is not read, advances the counter too, so its value is unknown. But libraries
        test whether it works with `__COUNTER__ + 1 == __COUNTER__ + 0`, which holds from any start.
        """
        joined = "\0".join(["(", *tokens, ")"])
        joined, comparisons = _COUNTER_COMPARISON.subn(lambda found: found[0].replace("@", ""), joined)
        self.counter_uses -= 2 * comparisons
        return joined.split("\0")[1:-1]

    def _has_include(self, name: str, expander: Expander) -> str:
        if _text(expander.expanded()) != "(":
            raise UndecidableError(f"{name} has no operand")
        spelling = read_header_name(expander)
        if _text(expander.expanded()) != ")":
            raise UndecidableError(f"{name} has more than a name")
        search: HeaderSearch = self.value(SEARCH)
        if not search.has(self._header, spelling, _HAS_INCLUDE[name]):
            return "0"
        self._note_probe(spelling, _HAS_INCLUDE[name])
        return "1"

    def _has_embed(self, expander: Expander) -> str:
        if _text(expander.expanded()) != "(":
            raise UndecidableError("__has_embed has no operand")
        search: HeaderSearch = self.value(SEARCH)
        spelling = read_header_name(expander)
        has_limit_zero = self._has_limit_zero(expander)
        if (path := search.resource(self._header, spelling)) is None:
            return _EMBED_NOT_FOUND
        self._note_probe(spelling, b"embed")
        return _EMBED_EMPTY if has_limit_zero or search.is_empty(path) else _EMBED_FOUND

    def _has_limit_zero(self, expander: Expander) -> bool:
        """Reads the parameters of `__has_embed`, and tells whether they hold `limit(0)`."""
        is_zero = False
        while (parameter := _text(expander.expanded()).strip("_")) != ")":
            if parameter not in ("limit", "prefix", "suffix", "if_empty"):
                raise UndecidableError(f"__has_embed has a compiler's own parameter, {parameter}")
            operand = expander.operands(parameter)
            if parameter == "limit":
                limit = tuple(text for text, _ in Expander(operand, self))
                is_zero = not holds(limit, self.traits.language)
        return is_zero

    def _note_probe(self, spelling: str, word: bytes) -> None:
        if self.traits.clang:
            self.probes.append(IncludeLine(self._line, spelling, word, probes=True))

    def _question(self, operator: str, operands: list[Token]) -> Question:
        """Compilers differ in whether they expand an operand, so they get it with the macros that it uses."""
        definitions: dict[str, bytes] = {}
        pending = [text for text, _ in operands]
        while pending:
            name = pending.pop()
            if name not in definitions and (macro := self.macro(name)):
                definitions[name] = self.value(name.encode("utf-8", "surrogateescape"))
                pending += [text for text, _ in macro.body]
        return question(f"{operator}({spelled(operands)})", definitions.values())

    def _answer(self, asked: Question) -> str:
        answer: str | None = self.value(ANSWER + asked)
        if answer is None:
            self._questions.add(asked)
            self.replayable = False
        return answer or "0"


def read_header_name(expander: Expander) -> str:
    """Takes the `"name"` or `<name>` that comes next, expanding macros to get it."""
    first = _text(expander.expanded())
    if len(first) > 2 and first[0] == first[-1] == '"':
        return first
    # Macros are expanded between `<` and `>` only if the `<` itself came out of a macro.
    take = expander.raw if expander.as_written else expander.expanded
    name: list[Token] = []
    while first == "<" and (token := take()):
        text, flags = token
        if flags & SPACED:
            raise UndecidableError("compilers differ on a blank in a computed header name")
        if text == ">" and name:
            return f"<{spelled(name)}>"
        name.append(token)
    raise UndecidableError("a macro that should give a header name does not")


def _text(token: Token | None) -> str:
    return token[0] if token else ""
