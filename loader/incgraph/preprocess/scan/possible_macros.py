"""Expands the macro of a computed include, where each macro may have several definitions.

No condition is evaluated, so the result is every expansion that some choice of definitions gives, each
with the units that see all the definitions chosen.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from incgraph.limits import MAX_NESTING
from incgraph.preprocess.search import EVERY_UNIT, UnitBits
from incgraph.preprocess.syntax.tokens import tokens as tokenized

Tokens = tuple[str, ...]
Expansions = dict[Tokens, UnitBits]

_HEAD = re.compile(r"[\w$]*+(?:\(([^)]*+)\))?")
_SPENT = "\0"  # Before a macro's name that was met inside its own expansion, and so stays as it is.


class Macro(NamedTuple):
    parameters: Tokens | None
    variadic: bool
    body: Tokens


Choices = Sequence[tuple[Macro | None, UnitBits]]
"""What a name may be. None is no macro at all."""


@lru_cache(maxsize=4096)
def parse_definition(text: str) -> Macro:
    """`text` is what follows `#define`."""
    head = _HEAD.match(text)
    assert head
    body = tuple(tokenized(text[head.end() :]))
    if head[1] is None:
        return Macro(None, False, body)
    names = [name.strip() for name in head[1].split(",")] if head[1].strip() else []
    variadic = bool(names) and names[-1].endswith("...")
    if variadic:
        names[-1] = names[-1][:-3].strip() or "__VA_ARGS__"
    return Macro(tuple(names), variadic, body)


def header_name(tokens: Tokens) -> str | None:
    """`"name"` or `<name>`, if that is what the tokens spell."""
    text = "".join(tokens).replace(_SPENT, "")
    quoted = len(tokens) == 1 and text[0] == text[-1] == '"'
    return (
        text if len(text) > 2 and (quoted or (text[0] == "<" and text.find(">") == len(text) - 1)) else None
    )


class _Context(NamedTuple):
    active: frozenset[str]  # The macros being expanded.
    depth: int
    units: UnitBits  # Those that see every definition chosen so far.

    def inside(self, name: str, units: UnitBits) -> "_Context":
        return _Context(self.active | {name}, self.depth + 1, units)


class Expander:
    """Expands one include, within an allowance of steps."""

    def __init__(self, choices: Callable[[str], Choices], allowance: int) -> None:
        self.steps = 0
        self.gave_up: str | None = None  # Why the expansions may be only some of them.
        self._allowance = allowance
        self._choices = choices

    def names(self, text: str) -> dict[str, UnitBits]:
        found: dict[str, UnitBits] = {}
        for tokens, units in self._expand(
            tuple(tokenized(text)), _Context(frozenset(), 0, EVERY_UNIT)
        ).items():
            if name := header_name(tokens):
                found[name] = found.get(name, 0) | units
        return found

    def _affordable(self, steps: int) -> bool:
        self.steps += steps
        if self.steps > self._allowance:
            self.gave_up = "its macros expand in too many ways"
        return self.steps <= self._allowance

    def _expand(self, tokens: Tokens, context: _Context) -> Expansions:
        """Goes left to right, holding for each position all that the tokens before it may have become."""
        if not any(map(self._choices, tokens)):
            return {tokens: context.units}
        if context.depth > MAX_NESTING:
            self.gave_up = f"its macros nest deeper than the limit of {MAX_NESTING}"
            return {}
        before: dict[int, Expansions] = {0: {(): context.units}}
        for position in range(len(tokens)):
            for done, units in before.pop(position, {}).items():
                if not self._affordable(1 + len(done) // 16):
                    return {}
                for end, result, these in self._step(done, units, tokens, position, context):
                    results = before.setdefault(end, {})
                    results[result] = results.get(result, 0) | these
                    self.steps += 1 + len(result) // 16
        return before.get(len(tokens), {})

    def _step(
        self, done: Tokens, units: UnitBits, tokens: Tokens, position: int, context: _Context
    ) -> Iterator[tuple[int, Tokens, UnitBits]]:
        token = tokens[position]
        if token in context.active:
            yield position + 1, (*done, _SPENT + token), units
        elif self._choices(token):
            for macro, these in self._seen_by(units, token):
                if macro is None or macro.parameters is not None:
                    yield position + 1, (*done, token), these
                    continue
                for result, those in self._expand(_pasted(macro.body), context.inside(token, these)).items():
                    yield position + 1, done + result, those
        # A call is noticed at its parenthesis, since the name before it may come out of another macro.
        elif (
            token == "(" and done and self._choices(done[-1]) and (call := self._arguments(tokens, position))
        ):
            arguments, end = call
            for macro, these in self._seen_by(units, done[-1]):
                if macro is None:
                    yield position + 1, (*done, token), these
                    continue
                for body, those in self._substituted(
                    macro, arguments, _Context(context.active, context.depth + 1, these)
                ):
                    for result, last in self._expand(body, context.inside(done[-1], those)).items():
                        yield end, done[:-1] + result, last
        else:
            yield position + 1, (*done, token), units

    def _seen_by(self, units: UnitBits, name: str) -> Choices:
        choices = self._choices(name)
        self.steps += len(choices) // 32
        return [(macro, both) for macro, these in choices if (both := these & units)]

    def _arguments(self, tokens: Tokens, opening: int) -> tuple[list[Tokens], int] | None:
        arguments, start, level = [], opening + 1, 0
        for position in range(opening, len(tokens)):
            token = tokens[position]
            level += (token == "(") - (token == ")")
            if not level or (level == 1 and token == ","):
                arguments.append(tokens[start:position])
                start = position + 1
            if not level:
                self._affordable((position - opening) // 4)
                return arguments, start
        self._affordable(len(tokens))
        return None

    def _substituted(
        self, macro: Macro, arguments: list[Tokens], context: _Context
    ) -> Iterator[tuple[Tokens, UnitBits]]:
        names, body = macro.parameters, macro.body
        if names is None:
            return
        if macro.variadic:
            rest = [token for argument in arguments[len(names) - 1 :] for token in (",", *argument)]
            arguments = [*arguments[: len(names) - 1], tuple(rest[1:])]
        if len(arguments) != len(names) and (names or arguments != [()]):
            return
        written = dict(zip(names, arguments, strict=False))
        edged = ("", *body, "")
        plain = [
            token in written and edged[index] not in ("#", "##") and edged[index + 2] != "##"
            for index, token in enumerate(body)
        ]
        wanted = list(dict.fromkeys(token for token, is_plain in zip(body, plain, strict=True) if is_plain))
        for choice in product(*[self._expand(written[name], context).items() for name in wanted]):
            units = context.units
            for _, these in choice:
                units &= these
            if not self._affordable(1):
                return
            if not units:
                continue
            expanded = {name: tokens for name, (tokens, _) in zip(wanted, choice, strict=True)}
            result: list[str] = []
            for index, token in enumerate(body):
                if plain[index]:
                    result += expanded[token]
                elif token in written and edged[index] == "#":
                    result[-1] = '"' + "".join(written[token]).replace(_SPENT, "") + '"'
                else:
                    result += written.get(token, (token,)) or ("",)
                if len(result) > self._allowance:
                    break
            if self._affordable(sum(map(len, result)) // 16):
                yield _pasted(result), units


def _pasted(tokens: Sequence[str]) -> Tokens:
    if "##" not in tokens:
        return tuple(tokens)
    groups: list[list[str]] = []
    previous = ""
    for token in tokens:
        if token != "##" and previous == "##" and groups:
            groups[-1].append(token)
        elif token != "##":
            groups.append([token])
        previous = token
    joined = (group[0] if len(group) == 1 else "".join(group).replace(_SPENT, "") for group in groups)
    return tuple(filter(None, joined))
