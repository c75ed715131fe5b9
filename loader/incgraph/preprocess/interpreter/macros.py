"""Macro expansion, for conditions and computed includes."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple, Protocol

from incgraph.preprocess.interpreter.undecidable import UndecidableError
from incgraph.preprocess.syntax.lexer import without_comments
from incgraph.preprocess.syntax.tokens import spaced_tokens, tokens

Token = tuple[str, int]
"""Its text, and its flags."""
SPACED = 1  # A blank stands before it.
_SPENT = 2  # A macro's name that was met inside its own expansion, and so stays as it is for good.
_NOTHING: Token = ("", 0)  # An empty argument, as an operand of `##`.
_PASTE: Token = ("##", 4)  # The operator, as opposed to the same text in an argument.

_HEAD = re.compile(r"[^\s(]*?(?:\(([^)]*+)\)|(?![\w$]|[^\x00-\x7f]))", re.A)
# Boost.Preprocessor's longest conditions take a tenth of this.
_MOST_TOKENS = 2_000_000


class Macro(NamedTuple):
    parameters: tuple[str, ...] | None
    variadic: bool
    body: tuple[Token, ...]


class Surroundings(Protocol):
    def macro(self, name: str) -> Macro | None: ...

    def built_in(self, name: str, expander: "Expander") -> str | None:
        """The value, if the compiler itself expands this name. It takes its operands from `expander`."""

    def drops_lone_comma(self) -> bool:
        """Whether `, ## __VA_ARGS__` loses its comma in a macro with no named parameter."""


@lru_cache(maxsize=1 << 14)
def lex(text: bytes) -> list[Token]:
    """The list is shared, and must not be changed."""
    return _lexed(without_comments(text).decode("utf-8", "surrogateescape"))


def _lexed(text: str) -> list[Token]:
    return [(token, SPACED if blanks else 0) for blanks, token in spaced_tokens(text)]


@lru_cache(maxsize=1 << 15)
def parse_macro(definition: bytes) -> Macro:
    """`definition` is what follows `#define`."""
    text = without_comments(definition).decode("utf-8", "surrogateescape")
    if not (head := _HEAD.match(text)):
        raise UndecidableError(f"the parameters of {text[:80]} never end")
    body = tuple(_PASTE if token[0] == "##" else token for token in _lexed(text[head.end() :]))
    if body and _PASTE in (body[0], body[-1]):
        raise UndecidableError(f"## at an end of {text[:80]}")
    if head[1] is None:
        return Macro(None, False, body)
    names = [name.strip() for name in head[1].split(",")] if head[1].strip() else []
    if variadic := bool(names) and names[-1].endswith("..."):
        names[-1] = names[-1][:-3].strip() or "__VA_ARGS__"
    return Macro(tuple(names), variadic, body)


def spelled(line: list[Token]) -> str:
    return "".join(" " + text if flags & SPACED else text for text, flags in line).lstrip(" ")


class Expander:
    """Hands out one line's tokens, expanded or as they are."""

    def __init__(self, line: list[Token], around: Surroundings, outer: "Expander | None" = None) -> None:
        self._around = around
        # Innermost last: the tokens still to come, backwards, and the macro that they came from.
        self._stack: list[tuple[list[Token], str]] = [(line[::-1], "")]
        self._open: set[str] = outer._open if outer else set()
        self._top: Expander = outer._top if outer else self
        self._spent = 0
        self._blank = 0  # Left by a macro that expanded to nothing.

    @property
    def as_written(self) -> bool:
        """Whether the last token stood in the directive itself, and came out of no macro."""
        return self._top is self and len(self._stack) == 1

    def __iter__(self) -> Iterator[Token]:
        return iter(self.expanded, None)

    def raw(self) -> Token | None:
        stack = self._stack
        while not stack[-1][0]:
            if len(stack) == 1:
                return None
            self._open.remove(stack.pop()[1])
        token = stack[-1][0].pop()
        if self._blank:
            token, self._blank = (token[0], token[1] | SPACED), 0
        return (token[0], token[1] | _SPENT) if token[0] in self._open else token

    def expanded(self) -> Token | None:
        while token := self.raw():
            name, flags = token
            if flags & _SPENT or not (name[0].isalpha() or name[0] in "_$" or name[0] > "~"):
                return token
            if (macro := self._around.macro(name)) is None:
                value = self._around.built_in(name, self) if name[0] == "_" else None
                return token if value is None else (value, flags)
            if macro.parameters is None:
                result = _pasted(macro.body) if _PASTE in macro.body else [*macro.body]
            elif self._comes("("):
                result = _pasted(self._substituted(macro.body, macro, self._arguments(name, macro)))
            else:
                return token
            self._top._spent += len(result) + 1
            if self._top._spent > _MOST_TOKENS:
                raise UndecidableError(f"{name} expands to over {_MOST_TOKENS:,} tokens")
            if result:
                result[0] = (result[0][0], result[0][1] & ~SPACED)
            self._blank = flags & SPACED
            self._open.add(name)
            self._stack.append((result[::-1], name))
        return None

    def _comes(self, text: str) -> bool:
        token = self.raw()
        if token and token[0] != text:
            self._stack[-1][0].append(token)
        return token is not None and token[0] == text

    def operands(self, name: str) -> list[Token]:
        """What stands between the parentheses that follow, as it is."""
        if not self._comes("("):
            raise UndecidableError(f"{name} has no operand")
        return self._enclosed(name)

    def _enclosed(self, name: str) -> list[Token]:
        return _up_to_closing(self.raw, name)

    def _arguments(self, name: str, macro: Macro) -> "_Arguments":
        names = macro.parameters or ()
        found: list[list[Token]] = [[]]
        level = 0
        for token in self._enclosed(name):
            level += (token[0] == "(") - (token[0] == ")")
            if token[0] == "," and not level and not (macro.variadic and len(found) == len(names)):
                found.append([])
            else:
                found[-1].append(token)
        omitted = macro.variadic and len(found) == len(names) - 1
        if omitted:
            found.append([])
        elif macro.variadic and len(names) == 1 and not found[0]:
            omitted = self._around.drops_lone_comma()
        if len(found) != len(names) and (names or found != [[]]):
            raise UndecidableError(f"{name} takes {len(names)} arguments, not {len(found)}")
        return _Arguments(dict(zip(names, found, strict=False)), {}, omitted)

    def _argument(self, name: str, arguments: "_Arguments") -> list[Token]:
        if name not in arguments.expanded:
            arguments.expanded[name] = [*Expander(arguments.written[name], self._around, self)]
        return arguments.expanded[name]

    def _substituted(self, body: tuple[Token, ...], macro: Macro, arguments: "_Arguments") -> list[Token]:
        rest = macro.parameters[-1] if macro.variadic and macro.parameters else None
        result: list[Token] = []
        pending, blank = [*body[::-1]], 0
        while pending:
            token = pending.pop()
            quoted = token[0] == "#" and bool(pending)
            name = pending.pop()[0] if quoted else token[0]
            after_paste = bool(result) and result[-1] is _PASTE
            if rest and name == "__VA_OPT__":
                if not pending or pending.pop()[0] != "(":
                    raise UndecidableError("__VA_OPT__ has no operand")
                inner = _up_to_closing(lambda: pending.pop() if pending else None, name)
                taken = self._argument(rest, arguments)
                value = (self._substituted(tuple(inner), macro, arguments) if taken else []) or [_NOTHING]
                value = _pasted(value) if quoted else value
            elif name not in arguments.written:
                if quoted:
                    raise UndecidableError(f"# stands before {name}, which is no parameter")
                result.append(token if token is _PASTE or not blank else (name, token[1] | blank))
                blank = 0
                continue
            elif name == rest and after_paste and not quoted and result[-2][0] == ",":
                del result[-2 if arguments.omitted else -1 :]  # GNU's `, ## __VA_ARGS__`
                result += arguments.written[name]
                continue
            elif quoted or after_paste or (pending and pending[-1] is _PASTE):
                value = arguments.written[name] or [_NOTHING]
            else:
                value = self._argument(name, arguments)
            if quoted:
                value = [(_stringized(value), 0)]
            blank |= token[1] & SPACED
            if value:
                result += [(value[0][0], value[0][1] & ~SPACED | blank), *value[1:]]
                blank = 0
        return result


class _Arguments(NamedTuple):
    written: dict[str, list[Token]]
    expanded: dict[str, list[Token]]  # Filled when first needed, since expanding may be an error.
    omitted: bool  # The call has no variable arguments at all.


def _up_to_closing(take: Callable[[], Token | None], name: str) -> list[Token]:
    found: list[Token] = []
    level = 1
    while token := take():
        level += (token[0] == "(") - (token[0] == ")")
        if not level:
            return found
        found.append(token)
    raise UndecidableError(f"the arguments of {name} never end")


def _stringized(line: list[Token]) -> str:
    escaped = [
        (text.replace("\\", "\\\\").replace('"', '\\"') if text[-1] in "\"'" else text, flags)
        for text, flags in line
        if text
    ]
    return f'"{spelled(escaped)}"'


def _pasted(line: tuple[Token, ...] | list[Token]) -> list[Token]:
    result: list[Token] = []
    pasting = False
    for token in line:
        if token is _PASTE:
            pasting = True
        elif pasting and result:
            left, pasting = result[-1], False
            if not left[0]:
                result[-1] = (token[0], token[1] & ~SPACED | left[1] & SPACED)
            elif token[0]:
                if len(tokens(text := left[0] + token[0])) != 1:
                    raise UndecidableError(f"pasting gives {text[:80]}, which is no token")
                result[-1] = (text, left[1] & SPACED)
        else:
            result.append(token)
    kept, blank = [], 0
    for text, flags in result:
        if text:
            kept.append((text, flags | blank))
        blank = 0 if text else blank | flags & SPACED
    return kept
