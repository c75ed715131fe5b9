"""What a compiler's arguments say about includes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from operator import length_hint
from typing import NamedTuple

from incgraph.build.flags.dialects.dialect import Dialect, Option
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.pass_through import JOINED, SEPARATE, unwrapped

LANGUAGES = ("c", "c++", "objective-c", "objective-c++")
FOLDERS = frozenset({
    "quote", "include", "framework", "path", "prefixed-before", "tools", "system", "system-framework",
    "prefixed", *LANGUAGES, "library-folder", "internal", "after", "embed",
})  # fmt: skip
"""The kinds of search folder. `search_paths` has their order."""


class IncludeFlags(NamedTuple):
    folders: tuple[tuple[str, str], ...]  # Each search folder as written, after its kind in `FOLDERS`.
    forced: tuple[str, ...]  # In the order in which they are read, which has those of `-imacros` first.
    macros: tuple[str, ...]  # Each as it would follow `#define`.
    settings: Mapping[str, str]  # The last value of each other option.


class Argument(NamedTuple):
    """An argument that may have to be taken out of the command, or replaced."""

    meaning: str  # `input`, `forced`, `precompiled`, `config` or `specs`.
    value: str
    places: range  # Of its words.
    language: str = ""  # Of an input: what `-x` said before it.


_LOCATED = frozenset({"input", "forced", "precompiled", "config", "specs"})
_Located = tuple[str, str, int, int]


class _Options(dict[str, Option | None]):
    """Most words are in most commands, so each is looked at once."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def __missing__(self, word: str) -> Option | None:
        if len(self) > 1 << 16:
            self.clear()
        wraps = word in SEPARATE or word.startswith(JOINED)
        option = self[word] = ("wrapper", word) if wraps else self._dialect.option(word)
        return option


_options_of = cache(_Options)


def parse(
    words: Sequence[str],
    dialect: Dialect,
    environment: Mapping[str, str] | None = None,
    file: str = "",
) -> tuple[IncludeFlags, list[Argument]]:
    """`words` begin with the compiler's name. `file` is an input in any case: to cl, /Users is /U."""
    folders: list[tuple[str, str]] = []
    forced: dict[str, list[str]] = {"forced-macros": [], "forced": []}
    macros: dict[str, str] = {}
    settings: dict[str, str] = {}
    arguments: list[Argument] = []
    environment = environment or {}
    for meaning, value, start, end in located(words, dialect, file):
        if meaning == "define":
            name, macros[name] = _definition(value)
        elif meaning in FOLDERS:
            prefixed = meaning.startswith("prefixed")
            folders.append((meaning, settings.get("prefix", "") + value if prefixed else value))
        elif meaning == "undefine":
            macros.pop(value, None)
        elif meaning == "barrier":
            folders = [("quote" if kind == "include" else kind, folder) for kind, folder in folders]
            settings["no-own-folder"] = ""
        elif meaning.endswith("-in-sysroot"):
            folders.append((meaning.removesuffix("-in-sysroot"), "=" + value))
        elif meaning == "system-variable":
            folders += [("system", folder) for folder in environment.get(value, "").split(";") if folder]
        elif meaning in forced:
            forced[meaning].append(value)
        elif meaning != "input":
            settings[meaning] = value
        if meaning in _LOCATED:
            arguments.append(Argument(meaning, value, range(start, end), settings.get("language", "")))
    if environment:
        folders += _from_variables(dialect, environment)
    files = (*forced["forced-macros"], *forced["forced"])
    return IncludeFlags(tuple(folders), files, tuple(macros.values()), settings), arguments


@lru_cache(maxsize=4096)
def _definition(value: str) -> tuple[str, str]:
    head, equals, body = value.partition("=")
    return head.partition("(")[0], f"{head} {body if equals else 1}"


def _from_variables(dialect: Dialect, environment: Mapping[str, str]) -> Iterable[tuple[str, str]]:
    for pattern, kind, separator in dialect.folder_variables:
        for name, value in environment.items():
            if value and re.fullmatch(pattern, name):
                # To GCC and Clang an empty element is the working folder.
                parts = value.split(";" if ";" in value else separator)
                yield from ((kind, part.strip() or ".") for part in parts if part or separator == ":")


def located(words: Sequence[str], dialect: Dialect, file: str) -> list[_Located]:
    """Each option's meaning and value, and where its words start and end.

    What is handed through to the preprocessor comes last, and what nvcc hands to the host's compiler first,
    as they do in the compilers.
    """
    own: list[_Located] = []
    host: list[tuple[str, int, int]] = []
    handed: list[tuple[str, int, int]] = []
    options, lists, count = _options_of(dialect), dialect.lists, len(words)
    remaining = iter(words)
    next(remaining, None)
    for word in remaining:
        if (option := options[word]) is None and word != file:
            continue
        meaning, value = option if option and word != file else ("input", word)
        start = count - length_hint(remaining) - 1
        end = start + 1
        if value is None or (meaning == "wrapper" and word in SEPARATE):
            value, end = next(remaining, ""), end + 1
        if meaning == "wrapper":
            handed += [(inner, start, end) for _, inner in unwrapped(words[start:end])]
        elif meaning == "host":
            host += [(inner, start, end) for inner in value.replace(",", " ").replace('"', "").split()]
        elif meaning == "end":
            break
        elif meaning == "inputs":
            own += [("input", name, at, at + 1) for at, name in enumerate(remaining, end)]
        elif meaning in lists:
            own += [(meaning, part, start, end) for part in value.split(lists[meaning]) if part]
        else:
            own.append((meaning, value, start, end))
    return [*_handed_on(host), *own, *_handed_on(handed)] if host or handed else own


def _handed_on(words: list[tuple[str, int, int]]) -> Iterable[_Located]:
    remaining = iter(words)
    for word, start, end in remaining:
        if word in ("-MD", "-MMD"):  # The preprocessor's own take the file's name.
            option: Option | None = ("depfile", None)
        else:
            option = _options_of(GNU)[word]
        if option and option[0] not in ("input", "inputs", "wrapper"):
            meaning, value = option
            if value is None:
                value, _, end = next(remaining, ("", start, end))
            yield meaning, value, start, end
