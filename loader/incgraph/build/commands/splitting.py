"""Splits a command into words and expands its response files, with no shell.

`shlex` goes a character at a time, too slowly for 40,000 commands, and does not know Windows' rules.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain

from incgraph.errors import InputError
from incgraph.limits import MAX_COMMAND_WORDS, MAX_NESTING

_POSIX_WORD = re.compile(r"""(?:[^\s"'\\]++|\\.?|"(?:[^"\\]++|\\.)*+"|'[^']*+')++|["']""", re.S | re.A)
_POSIX_QUOTING = re.compile(r"""\\(.)|"((?:[^"\\]++|\\.)*+)"|'([^']*+)'""", re.S)
_ESCAPE_IN_QUOTES = re.compile(r"""\\(?:(["\\$`])|\n)""")
_WINDOWS_WORD = re.compile(r"""(?:[^\s"\\]++|\\[\\"]?|"(?:[^"\\]++|\\[\\"]?)*+"?)++""", re.A)
_WINDOWS_QUOTING = re.compile(r"""(\\++)("?)|\"""")


def split(command: str, windows: bool = False) -> list[str]:
    # `str.split` is ten times as fast, and knows blanks that no shell does.
    if '"' not in command and "'" not in command and "\\" not in command and command.isprintable():
        return command.split()
    if windows:
        return list(windows_words(command))
    words = _POSIX_WORD.findall(command)
    if '"' in words or "'" in words:
        at = next(found for found in _POSIX_WORD.finditer(command) if found[0] in ('"', "'"))
        raise InputError(f"the quote at character {at.start() + 1} is never closed")
    if "\\\n" in command:
        words = [word for word in words if word.replace("\\\n", "")]
    return list(map(unquoted, words))


def windows_words(command: str) -> Iterator[str]:
    for found in _WINDOWS_WORD.finditer(command):
        yield _WINDOWS_QUOTING.sub(_windows_unquoted, word) if '"' in (word := found[0]) else word


@lru_cache(maxsize=1 << 14)
def unquoted(word: str) -> str:
    return _POSIX_QUOTING.sub(_posix_unquoted, word) if '"' in word or "'" in word or "\\" in word else word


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


def with_response_files(
    words: list[str], read: Callable[[str], list[str]], options: tuple[str, ...] = ()
) -> list[str]:
    """`words` with each `@file`, and each of `options` with its file, replaced by what `read` finds there."""
    joined = " ".join(words)
    if "@" not in joined and len(words) <= MAX_COMMAND_WORDS and not any(map(joined.__contains__, options)):
        return words
    expanded: list[str] = []
    pending = [iter(words)]
    seen = 0
    while pending:
        for word in pending[-1]:
            seen += 1
            if seen > MAX_COMMAND_WORDS:
                raise InputError(f"the command is over the limit of {MAX_COMMAND_WORDS:,} words")
            if not (names := _files_named(word, pending[-1], options)):
                expanded.append(word)
                continue
            if len(pending) > MAX_NESTING:
                raise InputError(f"{names[0]}: response files nest deeper than the limit of {MAX_NESTING}")
            pending.append(chain.from_iterable(map(read, names)))
            break
        else:
            pending.pop()
    return expanded


def _files_named(word: str, following: Iterator[str], options: tuple[str, ...]) -> list[str]:
    if word.startswith("@"):
        return [] if word.startswith(("@rpath", "@loader_path", "@executable_path")) else [word[1:]]
    option, _, name = word.partition("=")
    if option not in options:
        return [word[2:]] if word.startswith("-@") and "-@" in options else []
    name = name or next(following, "")
    return name.split(",") if option in ("--options-file", "-optf") else [name]
