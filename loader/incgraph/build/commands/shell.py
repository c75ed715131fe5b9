"""Takes a shell's command line apart into the commands that it would start. Nothing is run."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from incgraph.build.commands import splitting
from incgraph.build.flags.dialects import program_name
from incgraph.build.path_map import rooted
from incgraph.errors import InputError
from incgraph.limits import MAX_NESTING

ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SIGNS = "&;|<>`$("
_OPERATORS = frozenset({"&&", "||", ";", "|", "&", "(", ")"})
_KEYWORDS = frozenset({"if", "then", "else", "elif", "do", "!", "{", "exec", "command", "call"})
_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "ksh", "ash"})
_REDIRECTION = re.compile(r"[\d&]?(?:>>?|<)(.*)", re.S)
_QUOTED = r"""\\.?|"(?:[^"\\]++|\\.)*+"|'[^']*+'"""
_SUBSTITUTION = r"`[^`]*+`|\$\((?:[^()]++|\([^()]*+\))*+\)"
# Some tools join arguments without quoting them, so an option keeps its signs, as in `-DA=(1;2)`.
_TOKEN = re.compile(
    rf"""&&|\|\||[;()]
      |(?:-|/D)(?:{_QUOTED}|{_SUBSTITUTION}|[^\s"'\\;]|;(?=\S))*+
      |(?:{_QUOTED}|{_SUBSTITUTION}|(?!&&|\|\|)[^\s"'\\;)(]|\([^\s()]*+\))++|["']""",
    re.S | re.A | re.X,
)
_EXPANSION = re.compile(rf"""\\.|'[^']*+'|"(?:[^"\\]++|\\.)*+"|{_SUBSTITUTION}|\$\w+|\$\{{\w+\}}""", re.S)
_IN_QUOTES = re.compile(rf"\\.|{_SUBSTITUTION}|\$\w+|\$\{{\w+\}}", re.S)
# How Automake looks for a source in the build folder first.
_AUTOMAKE = re.compile(r"`test -f '([^']*)' \|\| echo '([^']*)'`")


class Command(NamedTuple):
    words: list[str]
    directory: str  # Not made real.
    environment: dict[str, str]


def commands(line: str | list[str], start: Command, windows: bool, depth: int = 0) -> Iterator[Command]:
    """`line` is text for a shell, or arguments. `start` gives the folder and the variables."""
    if depth > MAX_NESTING:
        raise InputError(f"shells nest deeper than the limit of {MAX_NESTING}")
    shell = _Shell(start, windows, depth)
    if isinstance(line, list):
        yield from shell.run(_rejoined(line), raw=False)
    elif windows or not any(map(line.__contains__, _SIGNS)):
        yield from shell.run(splitting.split(line, windows), raw=False)
    else:
        tokens = _TOKEN.findall(line)
        if '"' in tokens or "'" in tokens:
            splitting.split(line)  # Says where.
        yield from shell.run([token for token in tokens if token.replace("\\\n", "")], raw=True)


class _Shell:
    def __init__(self, start: Command, windows: bool, depth: int) -> None:
        self._directory = start.directory
        self._exported = dict(start.environment)
        self._variables: dict[str, str] = {}
        self._windows = windows
        self._depth = depth

    def run(self, tokens: list[str], raw: bool) -> Iterator[Command]:
        """`raw` tokens still have their quotes."""
        if not raw and _OPERATORS.isdisjoint(tokens):
            yield from self._simple(tokens, raw)
            return
        outer: list[tuple[str, dict[str, str]]] = []
        first = 0
        for index, token in enumerate([*tokens, ";"]):
            if token in _OPERATORS:
                yield from self._simple(tokens[first:index], raw)
                first = index + 1
                if token == "(":
                    outer.append((self._directory, self._exported))
                elif token == ")" and outer:
                    self._directory, self._exported = outer.pop()

    def _simple(self, tokens: list[str], raw: bool) -> Iterator[Command]:
        if ">" in (joined := "".join(tokens)) or "<" in joined:
            tokens = list(_without_redirections(tokens))
        given = list(map(self._word, tokens)) if raw else tokens
        first = next((at for at, word in enumerate(given) if not _is_preamble(word)), len(given))
        own = _assignments(given[:first])
        if not (given := given[first:]):
            self._variables |= own
            return
        name, rest = program_name(given[0]), given[1:]
        command = Command(given, self._directory, self._exported | own)
        if name in ("cd", "pushd") and rest:
            self._directory = moved(self._directory, rest[-1], self._windows)
        elif name == "export" or (name == "set" and self._windows):
            earlier = {word: self._variables[word] for word in rest if word in self._variables}
            self._exported = self._exported | earlier | _assignments(rest)
        elif name == "unset":
            self._exported = self._exported | dict.fromkeys(rest, "")
        elif name in _SHELLS and (script := _script(rest)):
            yield from commands(script, command, False, self._depth + 1)
        elif name == "cmd" and (switches := [at for at, word in enumerate(rest) if word.lower() == "/c"]):
            line = rest[switches[0] + 1 :]
            yield from commands(line[0] if len(line) == 1 else line, command, True, self._depth + 1)
        else:
            yield command

    def _word(self, token: str) -> str:
        if "$" not in token and "`" not in token:
            return splitting.unquoted(token)
        return splitting.unquoted(_EXPANSION.sub(self._expanded, token))

    def _expanded(self, found: re.Match[str]) -> str:
        """What cannot be known without running something stays as it is written."""
        text = found[0]
        if text[0] == '"':
            return _IN_QUOTES.sub(self._expanded_in_quotes, text)
        return text if text[0] in "\\'" else re.sub(r"""[\\"']""", r"\\\g<0>", self._value(text))

    def _expanded_in_quotes(self, found: re.Match[str]) -> str:
        return found[0] if found[0][0] == "\\" else re.sub(r'[\\"]', r"\\\g<0>", self._value(found[0]))

    def _value(self, text: str) -> str:
        if text in ("`pwd`", "$(pwd)", "$PWD", "${PWD}"):
            return self._directory
        if test := _AUTOMAKE.fullmatch(text):
            return "" if os.path.isfile(os.path.join(self._directory, test[1])) else test[2]
        name = text.strip("${}")
        inherited = os.environ.get(name, "") if name.endswith("PATH") else text
        return self._variables.get(name, self._exported.get(name, inherited))


def moved(directory: str, route: str, windows: bool) -> str:
    return os.path.join(directory, rooted(route).replace("\\", "/") if windows else route)


def _rejoined(arguments: list[str]) -> list[str]:
    """Tools that split a command themselves split it between backticks too."""
    if "`" not in "".join(arguments):
        return arguments
    joined: list[str] = []
    unclosed = False
    for word in arguments:
        joined.append(f"{joined.pop()} {word}" if unclosed else word)
        unclosed ^= word.count("`") % 2 == 1
    return arguments if unclosed else joined


def _is_preamble(word: str) -> bool:
    return word in _KEYWORDS or bool(ASSIGNMENT.match(word))


def _assignments(given: list[str]) -> dict[str, str]:
    return {found[0][:-1]: word[found.end() :] for word in given if (found := ASSIGNMENT.match(word))}


def _script(arguments: list[str]) -> str | None:
    """What a shell is given with `-c`."""
    for word, following in pairwise(arguments):
        if re.fullmatch(r"-[a-z]*c[a-z]*", word):
            return following
        if not word.startswith("-") and word != "pipefail":
            break
    return None


def _without_redirections(tokens: list[str]) -> Iterator[str]:
    remaining = iter(tokens)
    for token in remaining:
        if not (found := _REDIRECTION.match(token)):
            yield token
        elif not found[1]:
            next(remaining, None)
