"""Splits a script that CMake generated into its commands. Nothing in it is run."""

import re
from collections.abc import Iterator

from incgraph.errors import FileError
from incgraph.files.text import read_text

# CMake's three forms of argument are [=[bracket]=], "quoted" and bare.
_TOKEN = re.compile(
    r"""(?P<comment>\#(?:\[(?P<bars>=*)\[.*?\](?P=bars)\]|[^\n]*+))
      | \[(?P<marks>=*)\[\n?(?P<bracket>.*?)\](?P=marks)\]
      | "(?P<quoted>(?:[^"\\]++|\\.)*+)"
      | (?P<open>\() | (?P<close>\))
      | (?P<bare>(?:[^\s()#"\\]++|\\.|"[^"\n]*+")++)""",
    re.X | re.S,
)
_ESCAPE = re.compile(r"\\(.)", re.S)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_VARIABLE = re.compile(r"(?<!\\)\$(?:ENV|CACHE)?\{")


class Unexpanded(str):
    """An argument that refers to a variable. The same text in brackets, or escaped, is a plain `str`."""


def commands(path: str) -> Iterator[tuple[str, list[str]]]:
    """Each command's name, in lower case, and its arguments. Variables stay as they are written."""
    name = ""
    depth = 0  # Of parentheses, which may nest in a condition.
    arguments: list[str] = []
    for token in _TOKEN.finditer(read_text(path)):
        kind = token.lastgroup
        match kind:
            case "open":
                depth += 1
            case "close":
                depth -= 1
                if not depth:
                    yield name, arguments
                    arguments = []
            case "bare" if not depth:
                name = token[0].lower()
            case "bracket":
                arguments.append(token[kind])
            case "quoted" | "bare":
                argument = _ESCAPE.sub(lambda found: _ESCAPES.get(found[1], found[1]), token[kind])
                arguments.append(Unexpanded(argument) if _VARIABLE.search(token[kind]) else argument)
    if depth:
        raise FileError(path, f"the parentheses of {name}() do not match")
