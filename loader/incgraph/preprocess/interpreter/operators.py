"""The macros as one segment sees them, and the operators that ask: `defined` and each `__has_*`."""

import os
import re
from collections.abc import Callable
from typing import Any

from incgraph.preprocess.interpreter.compilers import ASKED, ASKED_CONSTANTS, QUESTION, TRAITS, Traits
from incgraph.preprocess.interpreter.headers import PROBE, SEARCH, HeaderSearch, IncludeLine, ResolvedHeader
from incgraph.preprocess.macros import SPACED, Expander, Macro, Token, parse_macro, spelled
from incgraph.preprocess.syntax.arithmetic import holds
from incgraph.preprocess.undecidable import UndecidableError

UNDEFINED = b""  # The value of a name that the compiler no longer expands itself.
_INCLUDE_PROBES = {
    "__has_include": b"include",
    "__has_include_next": b"include_next",
    # Before version 10, GCC defines the two above as macros for these.
    "__has_include__": b"include",
    "__has_include_next__": b"include_next",
}
_COUNTER_TEST = re.compile(r"\(\0@\d+(?:\0\+\0\d{1,9})?\0[=!<>]=?\0@\d+(?:\0\+\0\d{1,9})?\0\)")


class Operators:
    pastes_anything = False

    def __init__(
        self, place: ResolvedHeader, get: Callable[[bytes], Any], depth: int, questions: set[bytes]
    ) -> None:
        """`questions` gathers what the compiler must be asked. Until it is, each answer is taken for 0."""
        self.place = place
        self.reads: dict[bytes, None] = {}
        self.writes: dict[bytes, Any] = {}
        self.repeatable = True  # The same `reads` give the same result.
        self.counted = 0  # Uses of `__COUNTER__` whose unknown start has not been shown to cancel out.
        self.line: int | None = None  # Of the condition at hand.
        self.probes: list[IncludeLine] = []
        self._get = get
        self._depth = depth
        self._questions = questions

    def value(self, name: bytes) -> Any:
        if name in self.writes:
            return self.writes[name]
        self.reads[name] = None
        return self._get(name)

    @property
    def traits(self) -> Traits:
        traits: Traits = self.value(TRAITS)
        return traits

    def macro(self, name: str) -> Macro | None:
        definition = self.value(name.encode("utf-8", "surrogateescape"))
        return parse_macro(definition) if definition else None

    def drops_lone_comma(self) -> bool:
        return self.traits.drops_lone_comma

    def spend(self, tokens: object, depth: int) -> None:
        pass

    def is_defined(self, name: bytes) -> bool:
        if (value := self.value(name)) is not None:
            return bool(value)
        return name[:1] == b"_" and name.decode("latin-1") in self.traits.built_in

    def defined(self, expander: Expander) -> str:
        token = expander.raw()
        if enclosed := token is not None and token[0] == "(":
            token = expander.raw()
        if (
            not token
            or not token[0].replace("$", "_").isidentifier()
            or (enclosed and _text(expander.raw()) != ")")
        ):
            raise UndecidableError("`defined` has no name after it")
        return str(int(self.is_defined(token[0].encode("utf-8", "surrogateescape"))))

    def built_in(self, name: str, expander: Expander) -> str | None:
        if name in _INCLUDE_PROBES and (name in self.traits.built_in or name.endswith("__")):
            return self._has_include(name, expander)
        if name not in self.traits.built_in or not self.is_defined(name.encode()):
            return None
        if name in ASKED:
            return self._answer(name, expander.operands(name))
        if name in ASKED_CONSTANTS:
            return self._ask(name.encode())
        if name == "_Pragma":  # It stays as it is, which is an error in a condition.
            return None
        if name == "__has_embed":
            return self._has_embed(expander)
        if name == "__FILE__" and self.place.file:
            return f'"{self.place.folder}/{os.path.basename(self.place.file.path)}"'
        if name == "__COUNTER__":
            self.counted += 1
            return f"@{self.counted}"
        if name == "__INCLUDE_LEVEL__":
            self.repeatable = False
            return str(self._depth)
        raise UndecidableError(f"a directive depends on {name}")

    def without_counter(self, tokens: list[str]) -> list[str]:
        """Code that we don't read advances it too, so only a test of whether it counts can be decided."""
        if not self.counted:
            return tokens
        text, tests = _COUNTER_TEST.subn(
            lambda found: found[0].replace("@", ""), "\0".join(["(", *tokens, ")"])
        )
        self.counted -= 2 * tests
        return text.split("\0")[1:-1]

    def _has_include(self, name: str, expander: Expander) -> str:
        if _text(expander.expanded()) != "(":
            raise UndecidableError(f"{name} has no operand")
        spelling = header_name(expander)
        if _text(expander.expanded()) != ")":
            raise UndecidableError(f"{name} has more than a name")
        search: HeaderSearch = self.value(SEARCH)
        if (found := search.has(self.place, spelling, _INCLUDE_PROBES[name])) and self.traits.clang:
            self.probes.append(IncludeLine(self.line, spelling, PROBE + _INCLUDE_PROBES[name]))
        return str(int(found))

    def _has_embed(self, expander: Expander) -> str:
        if _text(expander.expanded()) != "(":
            raise UndecidableError("__has_embed has no operand")
        search: HeaderSearch = self.value(SEARCH)
        spelling = header_name(expander)
        limited_to_nothing = self._embeds_nothing(expander)
        if (path := search.resource(self.place, spelling)) is None:
            return "0"
        if self.traits.clang:
            self.probes.append(IncludeLine(self.line, spelling, PROBE + b"embed"))
        return "2" if limited_to_nothing or search.is_empty(path) else "1"

    def _embeds_nothing(self, expander: Expander) -> bool:
        """Reads the parameters of `__has_embed`, and tells whether they hold `limit(0)`."""
        nothing = False
        while (parameter := _text(expander.expanded()).strip("_")) != ")":
            if parameter not in ("limit", "prefix", "suffix", "if_empty"):
                raise UndecidableError(f"__has_embed has a compiler's own parameter, {parameter}")
            operand = expander.operands(parameter)
            if parameter == "limit":
                nothing = not holds(
                    tuple(token for token, _ in Expander(operand, self)), self.traits.language
                )
        return nothing

    def _answer(self, name: str, operands: list[Token]) -> str:
        """Compilers differ in whether they expand an operand, so they get it with its macros."""
        definitions: dict[str, bytes] = {}
        pending = [text for text, _ in operands]
        while pending:
            if (word := pending.pop()) not in definitions and (macro := self.macro(word)):
                definitions[word] = self.value(word.encode("utf-8", "surrogateescape"))
                pending += [text for text, _ in macro.body]
        return self._ask(b"\0".join([*definitions.values(), os.fsencode(f"{name}({spelled(operands)})")]))

    def _ask(self, question: bytes) -> str:
        answer: str | None = self.value(QUESTION + question)
        if answer is None:
            self._questions.add(question)
            self.repeatable = False
        return answer or "0"


def header_name(expander: Expander) -> str:
    """The `"name"` or `<name>` that comes next."""
    first = _text(expander.expanded())
    if len(first) > 2 and first[0] == first[-1] == '"':
        return first
    take = expander.raw if expander.as_written else expander.expanded
    name: list[Token] = []
    while first == "<" and (token := take()):
        if token[0] == ">" and name and not token[1] & SPACED:
            return f"<{spelled(name)}>"
        if token[1] & SPACED:
            raise UndecidableError("compilers differ on a blank in a computed header name")
        name.append(token)
    raise UndecidableError("a macro that should give a header name does not")


def _text(token: Token | None) -> str:
    return token[0] if token else ""
