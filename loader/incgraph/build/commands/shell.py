"""Takes a shell's command line apart into the simple commands that it would start. Nothing is run.

This follows as much of a shell as builds use: lists and pipes, subshells, `cd`, variables, `sh -c` and
`cmd /c`. Every command counts as run, whatever its condition. A substitution whose value cannot be known,
such as `$(pkg-config --cflags x)`, stays in the argument as it is written, and the load reports it later.
"""

import os
import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from incgraph.build.commands import splitting
from incgraph.build.flags.dialects import program_name
from incgraph.build.path_map import rooted
from incgraph.errors import InputError
from incgraph.limits import MAX_NESTING

ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SPECIAL_CHARACTERS = "&;|<>`$("
_OPERATORS = frozenset({"&&", "||", ";", "|", "&", "(", ")"})
# What may stand before a command's name without changing which program runs.
_KEYWORDS = frozenset({"if", "then", "else", "elif", "do", "!", "{", "exec", "command", "call"})
_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh", "ash"})
_REDIRECTION = re.compile(r"[\d&]?(?:>>?|<)(.*)", re.S)
_QUOTED = r"""\\.?|"(?:[^"\\]++|\\.)*+"|'[^']*+'"""
_SUBSTITUTION = r"`[^`]*+`|\$\((?:[^()]++|\([^()]*+\))*+\)"
# An operator, an option, another argument, or a quote that is never closed. Some tools join arguments
# without quoting them, so an option keeps its special characters, as in `-DA=(1;2)`.
_TOKEN = re.compile(
    rf"""&&|\|\||[;()]
      |(?:-|/D)(?:{_QUOTED}|{_SUBSTITUTION}|[^\s"'\\;]|;(?=\S))*+
      |(?:{_QUOTED}|{_SUBSTITUTION}|(?!&&|\|\|)[^\s"'\\;)(]|\([^\s()]*+\))++|["']""",
    re.S | re.A | re.X,
)
# The pieces of a token that are expanded, and those that protect a `$` from that.
_EXPANSION = re.compile(rf"""\\.|'[^']*+'|"(?:[^"\\]++|\\.)*+"|{_SUBSTITUTION}|\$\w+|\$\{{\w+\}}""", re.S)
_EXPANSION_IN_QUOTES = re.compile(rf"\\.|{_SUBSTITUTION}|\$\w+|\$\{{\w+\}}", re.S)
# How Automake looks for a source in the build folder first, and otherwise in the source folder.
_AUTOMAKE_TEST = re.compile(r"`test -f '([^']*)' \|\| echo '([^']*)'`")


class SimpleCommand(NamedTuple):
    """One program that the shell would start."""

    arguments: list[str]  # The first is the program.
    directory: str  # As `cd` spelled it, and so perhaps not a real path.
    environment: dict[str, str]  # Only the variables that the command line sets.


def simple_commands(line: str | list[str], directory: str, windows: bool) -> Iterator[SimpleCommand]:
    """The commands in `line`, which is text for a shell or a list of arguments, and starts in `directory`."""
    return _Shell(directory, {}, windows, depth=0).run(line)


def changed_directory(directory: str, target: str, windows: bool) -> str:
    """Where `cd target` leads from `directory`."""
    return os.path.join(directory, rooted(target).replace("\\", "/") if windows else target)


class _Shell:
    """The state of one shell as it goes through a line: its working directory and its variables."""

    def __init__(self, directory: str, environment: dict[str, str], windows: bool, depth: int) -> None:
        if depth > MAX_NESTING:
            raise InputError(f"shells nest deeper than the limit of {MAX_NESTING}")
        self._directory = directory
        self._exported = environment  # Replaced and never changed in place, so a subshell can restore it.
        self._variables: dict[str, str] = {}
        self._windows = windows
        self._depth = depth

    def run(self, line: str | list[str]) -> Iterator[SimpleCommand]:
        if isinstance(line, list):
            return self._run_list(_with_backticks_rejoined(line), quoted=False)
        if self._windows or not any(map(line.__contains__, _SPECIAL_CHARACTERS)):
            return self._run_list(splitting.split(line, self._windows), quoted=False)
        tokens = _TOKEN.findall(line)
        if '"' in tokens or "'" in tokens:
            splitting.split(line)  # Raises the error that says which quote is never closed.
        return self._run_list([token for token in tokens if token.replace("\\\n", "")], quoted=True)

    def _run_list(self, tokens: list[str], quoted: bool) -> Iterator[SimpleCommand]:
        """Runs the commands between the operators. `quoted` tokens have yet to be expanded and unquoted."""
        if _OPERATORS.isdisjoint(tokens):
            yield from self._run_simple(tokens, quoted)
            return
        outside_subshells: list[tuple[str, dict[str, str]]] = []
        first = 0
        for index, token in enumerate([*tokens, ";"]):
            if token in _OPERATORS:
                yield from self._run_simple(tokens[first:index], quoted)
                first = index + 1
                if token == "(":
                    outside_subshells.append((self._directory, self._exported))
                elif token == ")" and outside_subshells:
                    self._directory, self._exported = outside_subshells.pop()

    def _run_simple(self, tokens: list[str], quoted: bool) -> Iterator[SimpleCommand]:
        """Carries out a built-in command, looks into a nested shell, or yields any other command."""
        joined = "".join(tokens)
        if ">" in joined or "<" in joined:
            tokens = list(_without_redirections(tokens))
        if quoted:
            tokens = list(map(self._argument, tokens))
        preamble = list(takewhile(_is_preamble, tokens))
        arguments = tokens[len(preamble) :]
        if not arguments:
            self._variables |= _assignments(preamble)
            return

        name, operands = program_name(arguments[0]), arguments[1:]
        environment = self._exported | _assignments(preamble)
        if name in ("cd", "pushd") and operands:
            self._directory = changed_directory(self._directory, operands[-1], self._windows)
        elif name == "export" or (name == "set" and self._windows):
            assigned_earlier = {each: self._variables[each] for each in operands if each in self._variables}
            self._exported = self._exported | assigned_earlier | _assignments(operands)
        elif name == "unset":
            self._exported = self._exported | dict.fromkeys(operands, "")
        elif name in _SHELLS and (script := _script_of_sh(operands)):
            yield from _Shell(self._directory, environment, False, self._depth + 1).run(script)
        elif name == "cmd" and (line := _line_of_cmd(operands)) is not None:
            yield from _Shell(self._directory, environment, True, self._depth + 1).run(line)
        else:
            yield SimpleCommand(arguments, self._directory, environment)

    def _argument(self, token: str) -> str:
        if "$" in token or "`" in token:
            token = _EXPANSION.sub(self._expanded, token)
        return splitting.unquoted(token)

    def _expanded(self, found: re.Match[str]) -> str:
        """A value is escaped, so that the quotes in it survive the unquoting that follows."""
        piece = found[0]
        if piece.startswith('"'):
            return _EXPANSION_IN_QUOTES.sub(self._expanded_in_quotes, piece)
        if piece.startswith(("\\", "'")):
            return piece
        return re.sub(r"""[\\"']""", r"\\\g<0>", self._value(piece))

    def _expanded_in_quotes(self, found: re.Match[str]) -> str:
        piece = found[0]
        if piece.startswith("\\"):
            return piece
        return re.sub(r'[\\"]', r"\\\g<0>", self._value(piece))

    def _value(self, reference: str) -> str:
        """The value of a variable or a substitution, or `reference` itself if that cannot be known."""
        if reference in ("`pwd`", "$(pwd)", "$PWD", "${PWD}"):
            return self._directory
        if test := _AUTOMAKE_TEST.fullmatch(reference):
            return "" if os.path.isfile(os.path.join(self._directory, test[1])) else test[2]
        name = reference.strip("${}")
        if name in self._variables:
            return self._variables[name]
        if name in self._exported:
            return self._exported[name]
        if name.endswith("PATH"):  # As in `CPATH=inc:$CPATH`, which only adds to what the build inherits.
            return os.environ.get(name, "")
        return reference


def _with_backticks_rejoined(arguments: list[str]) -> list[str]:
    """Makes one argument again of a substitution that the database's writer has split at its spaces."""
    if "`" not in "".join(arguments):
        return arguments
    rejoined: list[str] = []
    within_backticks = False
    for argument in arguments:
        if within_backticks:
            rejoined[-1] += " " + argument
        else:
            rejoined.append(argument)
        if argument.count("`") % 2:
            within_backticks = not within_backticks
    return arguments if within_backticks else rejoined


def _is_preamble(token: str) -> bool:
    return token in _KEYWORDS or bool(ASSIGNMENT.match(token))


def _assignments(tokens: list[str]) -> dict[str, str]:
    """The values that the tokens of the form `NAME=value` assign."""
    parts = (token.partition("=") for token in tokens if ASSIGNMENT.match(token))
    return {name: value for name, _, value in parts}


def _script_of_sh(arguments: list[str]) -> str | None:
    """What a POSIX shell is given with `-c`, or with a cluster of options such as `-ec`."""
    for argument, following in pairwise(arguments):
        if re.fullmatch(r"-[a-z]*c[a-z]*", argument):
            return following
        if not argument.startswith("-") and argument != "pipefail":
            break
    return None


def _line_of_cmd(arguments: list[str]) -> str | list[str] | None:
    """What Windows' `cmd` is given after `/c`: one quoted line, or the arguments themselves."""
    for index, argument in enumerate(arguments):
        if argument.lower() == "/c":
            rest = arguments[index + 1 :]
            return rest[0] if len(rest) == 1 else rest
    return None


def _without_redirections(tokens: list[str]) -> Iterator[str]:
    remaining = iter(tokens)
    for token in remaining:
        redirection = _REDIRECTION.match(token)
        if not redirection:
            yield token
        elif not redirection[1]:  # The file is the next token.
            next(remaining, None)
