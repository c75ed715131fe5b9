"""Splits a command line into arguments, by the rules of a POSIX shell or of Windows, and removes the quotes.

`shlex` goes a character at a time, too slowly for 40,000 commands, and does not know Windows' rules.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from incgraph.errors import InputError

# A run of plain, escaped and quoted pieces. A quote that is never closed matches alone.
_POSIX_ARGUMENT = re.compile(r"""(?:[^\s"'\\]++|\\.?|"(?:[^"\\]++|\\.)*+"|'[^']*+')++|["']""", re.S | re.A)
_POSIX_QUOTING = re.compile(r"""\\(.)|"((?:[^"\\]++|\\.)*+)"|'([^']*+)'""", re.S)
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r"""\\(?:(["\\$`])|\n)""")
_WINDOWS_ARGUMENT = re.compile(r"""(?:[^\s"\\]++|\\[\\"]?|"(?:[^"\\]++|\\[\\"]?)*+"?)++""", re.A)
_WINDOWS_QUOTING = re.compile(r"""(\\++)("?)|\"""")


def split(command: str, windows: bool = False) -> list[str]:
    """The arguments in `command`. Operators such as `&&` get no special treatment here."""
    # `str.split` is ten times as fast. It also splits at unprintable blanks, which no shell does.
    if '"' not in command and "'" not in command and "\\" not in command and command.isprintable():
        return command.split()
    if windows:
        return list(windows_arguments(command))
    arguments = _POSIX_ARGUMENT.findall(command)
    if '"' in arguments or "'" in arguments:
        quote = next(found for found in _POSIX_ARGUMENT.finditer(command) if found[0] in ('"', "'"))
        raise InputError(f"the quote at character {quote.start() + 1} is never closed")
    if "\\\n" in command:  # A line continuation between two arguments is no argument itself.
        arguments = [argument for argument in arguments if argument.replace("\\\n", "")]
    return list(map(unquoted, arguments))


def windows_arguments(command: str) -> Iterator[str]:
    """The arguments by Windows' rules, one at a time."""
    for found in _WINDOWS_ARGUMENT.finditer(command):
        argument = found[0]
        yield _WINDOWS_QUOTING.sub(_windows_unquoted, argument) if '"' in argument else argument


@lru_cache(maxsize=1 << 14)
def unquoted(argument: str) -> str:
    """One argument of a POSIX command line, without its quotes and escapes."""
    if '"' in argument or "'" in argument or "\\" in argument:
        return _POSIX_QUOTING.sub(_posix_unquoted, argument)
    return argument


def _posix_unquoted(found: re.Match[str]) -> str:
    escaped, double_quoted, single_quoted = found.groups("")
    if double_quoted:
        return _ESCAPE_IN_DOUBLE_QUOTES.sub(r"\1", double_quoted)
    if single_quoted:
        return single_quoted
    return "" if escaped == "\n" else escaped


def _windows_unquoted(found: re.Match[str]) -> str:
    """Backslashes are plain, except before a quote: there a pair is one, and an odd one escapes the quote."""
    backslashes, quote = found.groups("")
    if not quote:
        return backslashes
    pairs, odd = divmod(len(backslashes), 2)
    return "\\" * pairs + ('"' if odd else "")
