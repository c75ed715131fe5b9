"""Parses the make rules that compilers write with `-MD`, such as `main.o: main.c main.h`."""

import re

from incgraph.errors import InputError

# A name ends at a blank that no backslash escapes.
_NAME = re.compile(r"(?:[^\s\\]++|(?:\\\\)++|\\[^\n]|\\\Z)++|\n", re.A)
_ESCAPE = re.compile(r"(\\++)([ \t#:]?)|\$\$")
_COMMENT = re.compile(r"^[ ]*+#[^\n]*+", re.M)
# The colon of C:\ or C:/ ends no target.
_TARGET_END = re.compile(r"(?<!\\):(?![\\/])|(?<=[^\\]{2}):")
_ASSIGNMENTS = ("=", "+=", ":=")
# Stands for a continuation once the lines are joined, so that an error can still give its line number.
_CONTINUATION = "\0"


def parse_depfile(text: str) -> dict[str, list[str]]:
    """The prerequisites of each rule that has any, by its first target. Assignments are passed over."""
    rules: dict[str, list[str]] = {}
    joined = _COMMENT.sub("", text).replace("\\\n", f" {_CONTINUATION} ")
    number = 1
    for line in joined.split("\n"):
        names = [name for name in _NAME.findall(line) if name != _CONTINUATION]
        is_assignment = len(names) > 1 and names[1] in _ASSIGNMENTS
        if names and not is_assignment:
            targets, prerequisites = map(_unescaped_names, _split_at_colon(names))
            if not targets or any("\0" in name for name in (*targets, *prerequisites)):
                raise InputError(f"line {number}: expected a make rule, such as `main.o: main.c main.h`")
            if prerequisites and targets[0] != ".PHONY":
                rules.setdefault(targets[0], []).extend(prerequisites)
        number += 1 + line.count(f" {_CONTINUATION} ")
    return rules


def _split_at_colon(names: list[str]) -> tuple[list[str], list[str]]:
    """A rule's targets and its prerequisites. Both are empty if the line has no colon."""
    # Compilers leave a colon within a file's name as it is, so one at the end of a name is the better sign.
    for index, name in enumerate(names):
        if name.endswith(":"):
            return [*names[:index], name.rstrip(":")], _without_order_only(names[index + 1 :])
    for index, name in enumerate(names):
        if colon := _TARGET_END.search(name):
            after = [name[colon.end() :], *names[index + 1 :]]
            return [*names[:index], name[: colon.start()]], _without_order_only(after)
    return [], []


def _without_order_only(prerequisites: list[str]) -> list[str]:
    return prerequisites[: prerequisites.index("|")] if "|" in prerequisites else prerequisites


def _unescaped_names(names: list[str]) -> list[str]:
    return [_ESCAPE.sub(_unescaped, name) if "\\" in name or "$" in name else name for name in names if name]


def _unescaped(found: re.Match[str]) -> str:
    """Backslashes are plain, as in a Windows path, except before a blank, a `#` or a colon."""
    backslashes, escaped = found.groups()
    if not backslashes:  # `$$`
        return "$"
    if not escaped:
        return backslashes
    if escaped in (" ", "\t"):
        return "\\" * (len(backslashes) // 2) + escaped
    return backslashes[:-1] + escaped
