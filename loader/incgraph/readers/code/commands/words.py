"""Splits a command into words and expands its response files, with no shell.

`shlex` goes a character at a time, too slowly for 40,000 commands, and does not know Windows' rules.
"""

import re
from collections.abc import Callable

from incgraph.errors import InputError
from incgraph.limits import MAX_COMMAND_WORDS, MAX_NESTING

_POSIX_WORD = re.compile(r"""(?:[^\s"'\\]++|\\.?|"(?:[^"\\]++|\\.)*+"|'[^']*+')++|(["'])""", re.S | re.A)
_POSIX_QUOTING = re.compile(r"""\\(.)|"((?:[^"\\]++|\\.)*+)"|'([^']*+)'""", re.S)
_ESCAPE_IN_QUOTES = re.compile(r"""\\(?:(["\\$`])|\n)""")
_WINDOWS_WORD = re.compile(r"""(?:[^\s"\\]++|\\[\\"]?|"(?:[^"\\]++|\\[\\"]?)*+"?)++""", re.A)
_WINDOWS_QUOTING = re.compile(r"""(\\++)("?)|\"""")


def split(command: str, windows: bool = False) -> list[str]:
    if windows:
        words = _WINDOWS_WORD.findall(command)
        return [_WINDOWS_QUOTING.sub(_windows_unquoted, word) if '"' in word else word for word in words]
    words = []
    for found in _POSIX_WORD.finditer(command):
        if found[1]:
            raise InputError(f"the quote at character {found.start() + 1} is never closed")
        word = found[0]
        if '"' in word or "'" in word or "\\" in word:
            if not word.replace("\\\n", ""):
                continue
            word = _POSIX_QUOTING.sub(_posix_unquoted, word)
        words.append(word)
    return words


def _posix_unquoted(found: re.Match[str]) -> str:
    escaped, double, single = found.groups()
    if double:
        return _ESCAPE_IN_QUOTES.sub(r"\1", double)
    return single or (escaped or "").strip("\n")


def _windows_unquoted(found: re.Match[str]) -> str:
    """Backslashes are plain, except before a quote: there a pair is one, and an odd one escapes the quote."""
    backslashes, quote = found.groups("")
    if not quote:
        return backslashes
    return "\\" * (len(backslashes) // 2) + '"' * (len(backslashes) % 2)


def with_response_files(words: list[str], read: Callable[[str], list[str]]) -> list[str]:
    """`words` with each `@file` replaced by the words that `read` finds in it."""
    expanded: list[str] = []
    pending = [iter(words)]
    seen = 0
    while pending:
        for word in pending[-1]:
            seen += 1
            if seen > MAX_COMMAND_WORDS:
                raise InputError(f"the command is over the limit of {MAX_COMMAND_WORDS:,} words")
            if word in ("--options-file", "-optf"):  # nvcc's spelling
                word = "@" + next(pending[-1], "")
            if not word.startswith("@") or word.startswith(("@rpath", "@loader_path", "@executable_path")):
                expanded.append(word)
                continue
            if len(pending) > MAX_NESTING:
                raise InputError(f"{word[1:]}: response files nest deeper than the limit of {MAX_NESTING}")
            pending.append(iter(read(word[1:])))
            break
        else:
            pending.pop()
    return expanded
