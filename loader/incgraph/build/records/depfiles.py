"""Parses the make rules that compilers write with `-MD`."""

import re

from incgraph.errors import InputError

_WORD = re.compile(r"(?:[^\s\\]++|(?:\\\\)++|\\[^\n]|\\\Z)++|\n", re.A)
_ESCAPE = re.compile(r"(\\++)([ \t#:]?)|\$\$")
_COMMENT = re.compile(r"^[ ]*+#[^\n]*+", re.M)
# The colon of C:\ or C:/ ends no target.
_TARGET_END = re.compile(r"(?<!\\):(?![\\/])|(?<=[^\\]{2}):")
_ASSIGNMENTS = ("=", "+=", ":=")


def parse_depfile(text: str) -> dict[str, list[str]]:
    """The prerequisites of each rule that has any, by its first target."""
    rules: dict[str, list[str]] = {}
    logical = _COMMENT.sub("", text).replace("\\\n", " \0 ")
    number = 1
    for line in logical.split("\n"):
        words = [word for word in _WORD.findall(line) if word != "\0"]
        if words and (len(words) < 2 or words[1] not in _ASSIGNMENTS):
            targets, prerequisites = _rule(words, number)
            if prerequisites and targets[0] != ".PHONY":
                rules.setdefault(targets[0], []).extend(prerequisites)
        number += 1 + line.count(" \0 ")
    return rules


def _rule(words: list[str], number: int) -> tuple[list[str], list[str]]:
    # Compilers leave a colon in a name as it is, so one that ends a word is the better sign.
    ending = next((index for index, word in enumerate(words) if word.endswith(":")), None)
    if ending is not None:
        before, after = [*words[:ending], words[ending].rstrip(":")], words[ending + 1 :]
    else:
        colons = ((index, found) for index, word in enumerate(words) if (found := _TARGET_END.search(word)))
        index, colon = next(colons, (0, None))
        if colon is None:
            raise InputError(f"line {number}: expected a make rule, such as `main.o: main.c main.h`")
        before = [*words[:index], words[index][: colon.start()]]
        after = [words[index][colon.end() :], *words[index + 1 :]]
    if "|" in after:
        after = after[: after.index("|")]
    targets, prerequisites = ([_unescaped(word) for word in part if word] for part in (before, after))
    if not targets or any("\0" in word for word in (*targets, *prerequisites)):
        raise InputError(f"line {number}: expected a make rule, such as `main.o: main.c main.h`")
    return targets, prerequisites


def _unescaped(word: str) -> str:
    return _ESCAPE.sub(_meant, word) if "\\" in word or "$" in word else word


def _meant(found: re.Match[str]) -> str:
    backslashes, escaped = found.groups()
    if not backslashes:
        return "$"
    if escaped in (" ", "\t"):
        return "\\" * (len(backslashes) // 2) + escaped
    return backslashes[: -1 if escaped else None] + escaped
