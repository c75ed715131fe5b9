"""Expands the macros in one line, a token at a time.

The expander keeps a stack of token lists: the line at the bottom, and above it the replacement of each macro
that is being read. The next token comes off the top list. If it names a macro, that macro's replacement is
pushed, and so is scanned again for further macros. A macro is *active* while its list is on the stack. Its
name is then painted and never expanded, which ends recursion: `#define a a + 1` turns `a` into `a + 1`.

The caller pulls the tokens, and so can take some of them unexpanded, as `defined X` needs.
"""

from collections.abc import Iterator, Sequence
from typing import Protocol

from incgraph.preprocess.macros.definition import PAINTED, PASTE, SPACED, Macro, Token
from incgraph.preprocess.macros.substitution import MacroCall, pasted, up_to_closing
from incgraph.preprocess.undecidable import UndecidableError

# Boost.Preprocessor's longest conditions take a tenth of this.
_MOST_TOKENS = 2_000_000


class MacroContext(Protocol):
    """Where an expander learns what a name means, and how the compiler behaves."""

    pastes_anything: bool
    """Whether `##` may give text that is not one token, such as `dir/` and `x`. MSVC allows that."""

    def macro(self, name: str) -> Macro | None:
        """The definition in force, if there is one."""

    def built_in(self, name: str, expander: "Expander") -> str | None:
        """The value, if the compiler itself expands this name. It takes its operands from `expander`."""

    def drops_lone_comma(self) -> bool:
        """Whether `, ## __VA_ARGS__` loses its comma in an empty call of a macro that takes only `...`."""

    def spend(self, tokens: Sequence[Token], depth: int) -> None:
        """Hears of tokens about to be copied, within `depth` macros and arguments. It may raise to stop."""


class Expander:
    """Hands out one line's tokens, expanded or as they are. Iterating gives all the rest, expanded."""

    def __init__(self, line: list[Token], context: MacroContext, outer: "Expander | None" = None) -> None:
        """`outer` is given if `line` is an argument of a macro that `outer` is expanding."""
        self._context = context
        # Innermost last: the tokens still to come, backwards, and the macro that they came from.
        self._stack: list[tuple[list[Token], str]] = [(line[::-1], "")]
        self._active: set[str] = outer._active if outer else set()
        self._outermost: Expander = outer._outermost if outer else self
        self._argument_depth: int = outer._argument_depth + 1 if outer else 0
        self._produced = 0  # The outermost expander counts the tokens of all.
        self._blank = 0  # `SPACED`, if a blank stood before the last macro. The next token inherits it.

    @property
    def as_written(self) -> bool:
        """Whether the last token stood in the directive itself, and came out of no macro."""
        return self._outermost is self and len(self._stack) == 1

    def __iter__(self) -> Iterator[Token]:
        return iter(self.expanded, None)

    def raw(self) -> Token | None:
        """The next token, even if it names a macro. None at the end of the line."""
        stack = self._stack
        while not stack[-1][0]:
            if len(stack) == 1:
                return None
            _, finished = stack.pop()
            self._active.remove(finished)
        token = stack[-1][0].pop()
        if self._blank:
            token = (token[0], token[1] | SPACED)
            self._blank = 0
        return (token[0], token[1] | PAINTED) if token[0] in self._active else token

    def expanded(self) -> Token | None:
        """The next token that no macro replaces. None at the end of the line."""
        context = self._context
        while token := self.raw():
            name, flags = token
            if flags & PAINTED or not (name[0].isalpha() or name[0] in "_$" or name[0] > "~"):
                return token
            macro = context.macro(name)
            if macro is None:
                value = context.built_in(name, self) if name[0] == "_" else None
                return token if value is None else (value, flags)
            if macro.parameters is not None and not self._takes_parenthesis():
                return token
            self._push(name, self._replacement(name, macro))
            self._blank = flags & SPACED
        return None

    def operands(self, name: str) -> list[Token]:
        """What stands between the parentheses that follow the operator `name`, unexpanded."""
        if not self._takes_parenthesis():
            raise UndecidableError(f"{name} has no operand")
        return up_to_closing(self.raw, name)

    def _takes_parenthesis(self) -> bool:
        """Takes the next token if it is `(`, and otherwise leaves it."""
        token = self.raw()
        if token is None:
            return False
        if token[0] != "(":
            self._stack[-1][0].append(token)
        return token[0] == "("

    def _replacement(self, name: str, macro: Macro) -> list[Token]:
        self._spend(macro.body)
        if macro.parameters is not None:
            return pasted(self._call(name, macro).substituted(macro.body), self._context.pastes_anything)
        if PASTE in macro.body:
            return pasted(macro.body, self._context.pastes_anything)
        return [*macro.body]

    def _push(self, name: str, replacement: list[Token]) -> None:
        self._outermost._produced += len(replacement) + 1
        if self._outermost._produced > _MOST_TOKENS:
            raise UndecidableError(f"{name} expands to over {_MOST_TOKENS:,} tokens")
        if replacement:
            text, flags = replacement[0]
            replacement[0] = (text, flags & ~SPACED)
        self._active.add(name)
        self._stack.append((replacement[::-1], name))

    def _call(self, name: str, macro: Macro) -> MacroCall:
        """Reads the arguments that follow the opening parenthesis."""
        parameters = macro.parameters or ()
        arguments: list[list[Token]] = [[]]
        depth = 0
        for token in up_to_closing(self.raw, name):
            depth += (token[0] == "(") - (token[0] == ")")
            if token[0] == "," and not depth and not (macro.variadic and len(arguments) == len(parameters)):
                arguments.append([])
            else:
                arguments[-1].append(token)
        omits_variadic = macro.variadic and len(arguments) == len(parameters) - 1
        if omits_variadic:
            arguments.append([])
        elif macro.variadic and len(parameters) == 1 and not arguments[0]:
            omits_variadic = self._context.drops_lone_comma()
        if len(arguments) != len(parameters) and (parameters or arguments != [[]]):
            raise UndecidableError(f"{name} takes {len(parameters)} arguments, not {len(arguments)}")
        by_parameter = dict(zip(parameters, arguments, strict=False))
        return MacroCall(macro, by_parameter, omits_variadic, self._expand_argument, self._spend)

    def _expand_argument(self, argument: list[Token]) -> list[Token]:
        return [*Expander(argument, self._context, self)]

    def _spend(self, tokens: Sequence[Token]) -> None:
        self._context.spend(tokens, len(self._active) + self._argument_depth)
