"""Finds the sources of a group that a compiler's errors are about."""

import re
from collections.abc import Callable

from incgraph.optimise.prover.diagnostics import DIAGNOSTIC, INSTANTIATION
from incgraph.optimise.prover.groups.model import Group, Mismatch

_NOTE = re.compile(r"(?P<path>.+?):\d+:(?:\d+:)? note: ")
_REDEFINITION = re.compile(
    r"(?:redefinition of|multiple definition of|redeclaration of|conflicting (?:types for|declaration))"
    r"(?: enumerator)? '(?:(?:struct|class|union|enum) )?(?P<name>[^']+)'"
)


def errors_of(
    printed: str, group: Group, group_file: str, real_path: Callable[[str], str], show: Callable[[str], str]
) -> list[Mismatch]:
    """The first error of each source. Line N of `group_file` includes source N.

    An error in a header belongs to the source that was including it. A note that points into another source,
    as "previous definition" does, makes that one the culprit.
    """
    index_of = {source.unit.source: index for index, source in enumerate(group.sources)}
    names_group_file = re.compile(rf"from {re.escape(group_file)}:(\d+)")
    errors: list[Mismatch] = []
    including: int | None = 0 if len(group.sources) == 1 else None
    notes_are_of_last_error = False
    for line in printed.splitlines():
        if found := names_group_file.search(line):
            including = int(found[1]) - 1
        elif found := DIAGNOSTIC.match(line):
            path = real_path(found["path"]) if found["path"] else ""
            including = index_of.get(path, including)
            is_first = all(error.victim != including for error in errors)
            notes_are_of_last_error = found["level"] == "error" and is_first
            if notes_are_of_last_error:
                place = f"{show(path)}:{found['line']}: " if path else ""
                errors.append(Mismatch(f"{place}error: {found['message']}", including))
        elif found := INSTANTIATION.match(line):
            including = index_of.get(real_path(found["path"]), including)
            if found["note"] and notes_are_of_last_error:
                errors[-1] = errors[-1]._replace(victim=including)
        elif (found := _NOTE.match(line)) and notes_are_of_last_error:
            noted = index_of.get(real_path(found["path"]), including)
            if errors[-1].culprit is None and noted != errors[-1].victim:
                errors[-1] = errors[-1]._replace(culprit=noted)
    return [*map(_in_plain_words, errors)]


def _in_plain_words(error: Mismatch) -> Mismatch:
    found = _REDEFINITION.search(error.reason)
    if found and error.culprit is not None:
        return error._replace(reason=defined_in_both(found["name"]))
    return error


def defined_in_both(name: str) -> str:
    """The reason why two sources that each define this name cannot share a group."""
    return f"`{name}` is defined in both"
