"""Puts a call's arguments into a macro's body, and carries out `#`, `##` and `__VA_OPT__`.

Blanks are tracked with care, because `#` turns them into part of a header name.
"""

from collections.abc import Callable, Sequence

from incgraph.preprocess.macros.definition import PASTE, SPACED, Macro, Token, spelled
from incgraph.preprocess.syntax.tokens import tokens
from incgraph.preprocess.undecidable import UndecidableError

_PLACEMARKER: Token = ("", 0)  # Stands for an empty argument until `##` has been carried out.


class MacroCall:
    """One call of a function-like macro, with its arguments."""

    def __init__(
        self,
        macro: Macro,
        arguments: dict[str, list[Token]],
        omits_variadic: bool,
        expand: Callable[[list[Token]], list[Token]],
        spend: Callable[[Sequence[Token]], None],
    ) -> None:
        """`arguments` are as written, by parameter. `omits_variadic` says that the call has none for `...`.

        `expand` expands the macros in an argument. `spend` is told of each argument put into the body.
        """
        self._variadic = macro.parameters[-1] if macro.variadic and macro.parameters else None
        self._written = arguments
        self._expanded: dict[str, list[Token]] = {}
        self._omits_variadic = omits_variadic
        self._expand = expand
        self._spend = spend

    def substituted(self, body: Sequence[Token]) -> list[Token]:
        """The body with each parameter replaced. The `##` operators are left for `pasted`."""
        result: list[Token] = []
        pending = [*body[::-1]]
        blank = 0  # `SPACED`, if an argument with a blank before it was empty. The next token inherits it.
        while pending:
            token = pending.pop()
            stringize = token[0] == "#" and bool(pending)
            name = pending.pop()[0] if stringize else token[0]
            after_paste = bool(result) and result[-1] is PASTE
            if name == "__VA_OPT__" and self._variadic:
                value = self._optional(self._variadic, pending)
                if stringize:
                    value = pasted(value)
            elif name not in self._written:
                if stringize:
                    raise UndecidableError(f"# stands before {name}, which is no parameter")
                result.append(token if token is PASTE or not blank else (name, token[1] | blank))
                blank = 0
                continue
            elif name == self._variadic and after_paste and not stringize and result[-2][0] == ",":
                # GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if the arguments are omitted.
                result.pop()
                if self._omits_variadic:
                    result.pop()
                self._spend(self._written[name])
                result += self._written[name]
                continue
            elif stringize or after_paste or (pending and pending[-1] is PASTE):
                value = self._written[name] or [_PLACEMARKER]
            else:
                value = self._expanded_argument(name)
            self._spend(value)
            if stringize:
                value = [(_stringized(value), 0)]
            blank |= token[1] & SPACED
            if value:
                text, flags = value[0]
                result += [(text, flags & ~SPACED | blank), *value[1:]]
                blank = 0
        return result

    def _optional(self, variadic: str, pending: list[Token]) -> list[Token]:
        """Takes the operand of `__VA_OPT__` off `pending`. It counts only if `...` expands to something."""
        if not pending or pending.pop()[0] != "(":
            raise UndecidableError("__VA_OPT__ has no operand")
        operand = up_to_closing(lambda: pending.pop() if pending else None, "__VA_OPT__")
        if not self._expanded_argument(variadic):
            return [_PLACEMARKER]
        return self.substituted(operand) or [_PLACEMARKER]

    def _expanded_argument(self, name: str) -> list[Token]:
        """An argument is expanded only once it is needed, since expanding it may be an error."""
        if name not in self._expanded:
            self._expanded[name] = self._expand(self._written[name])
        return self._expanded[name]


def pasted(line: Sequence[Token], any_result: bool = False) -> list[Token]:
    """Joins the tokens on both sides of each `##`. They must make one token, unless `any_result` will do."""
    result: list[Token] = []
    after_paste = False
    for token in line:
        if token is PASTE:
            after_paste = True
        elif after_paste and result:
            result[-1] = _joined(result[-1], token, any_result)
            after_paste = False
        else:
            result.append(token)
    return _without_placemarkers(result)


def up_to_closing(take: Callable[[], Token | None], name: str) -> list[Token]:
    """Takes tokens until the parenthesis that was opened after `name` closes, and returns those inside."""
    inside: list[Token] = []
    depth = 1
    while token := take():
        depth += (token[0] == "(") - (token[0] == ")")
        if not depth:
            return inside
        inside.append(token)
    raise UndecidableError(f"the arguments of {name} never end")


def _joined(left: Token, right: Token, any_result: bool) -> Token:
    blank = left[1] & SPACED
    if not left[0]:
        return right[0], right[1] & ~SPACED | blank
    if not right[0]:
        return left
    text = left[0] + right[0]
    if not any_result and len(tokens(text)) != 1:
        raise UndecidableError(f"pasting gives {text[:80]}, which is no token")
    return text, blank


def _without_placemarkers(line: list[Token]) -> list[Token]:
    """The blank before a placemarker passes to the next token."""
    kept = []
    blank = 0
    for text, flags in line:
        if text:
            kept.append((text, flags | blank))
            blank = 0
        else:
            blank |= flags & SPACED
    return kept


def _stringized(line: list[Token]) -> str:
    """The string literal that `#` makes. Quotes and backslashes are escaped only inside literals."""
    escaped = [
        (text.replace("\\", "\\\\").replace('"', '\\"') if text[-1] in "\"'" else text, flags)
        for text, flags in line
        if text
    ]
    return f'"{spelled(escaped)}"'
