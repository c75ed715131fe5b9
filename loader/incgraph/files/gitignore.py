"""Decides which paths git ignores, from the `.gitignore` files and `.git/info/exclude`. Git is not run."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from incgraph.errors import InputError
from incgraph.files.disk import ancestry, child, is_within, parent
from incgraph.files.text import read_text
from incgraph.vcs.top_level import git_top_level

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# How pathspec begins the expression of a line that applies at any depth.
_AT_ANY_DEPTH = "^(?:.+/)?"
_NAMED_GROUP = re.compile(r"\(\?P<\w+>")


class IgnoreFile(NamedTuple):
    """One parsed ignore file."""

    prefix: str  # The folder that it applies to, with a slash at the end.
    any_line: re.Pattern[str]  # Matches a path below that folder if any line of the file does.
    spec: "GitIgnoreSpec"


IgnoreFiles = tuple[IgnoreFile, ...]
"""The ignore files that are in force in a folder, innermost first."""


def is_ignored(path: str, in_force: IgnoreFiles) -> bool:
    """The innermost file that has a line for `path` decides. A folder's path must end in a slash."""
    for prefix, any_line, spec in in_force:
        relative = path[len(prefix) :]
        if any_line.search(relative):
            ignored = spec.check_file(relative).include
            if ignored is not None:
                return ignored
    return False


def of_repository(top: str) -> IgnoreFiles:
    """What is in force at the top of a repository, before its `.gitignore`. Nothing from above applies."""
    return _with_file((), top, ".git/info/exclude", keep_catch_all=True)


def with_gitignore(in_force: IgnoreFiles, folder: str, keep_catch_all: bool = True) -> IgnoreFiles:
    """Adds the `.gitignore` of `folder`. Without `keep_catch_all`, its lines `*` and `/*` are passed over."""
    return _with_file(in_force, folder, ".gitignore", keep_catch_all)


def inherited_by(folder: str) -> IgnoreFiles:
    """The files from above `folder`. They are void if they ignore that folder, since it was asked for."""
    repository = git_top_level(folder)
    if repository is None or repository == folder:
        return ()
    in_force = of_repository(repository)
    for above in reversed(list(ancestry(parent(folder)))):
        if is_within(above, repository):
            in_force = with_gitignore(in_force, above)
    return () if is_ignored(folder + "/", in_force) else in_force


def _with_file(in_force: IgnoreFiles, folder: str, name: str, keep_catch_all: bool) -> IgnoreFiles:
    # Imported late, since many commands and all worker processes do without it.
    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    try:
        lines = read_text(child(folder, name)).split("\n")
    except InputError:
        return in_force
    patterns: list[GitIgnoreSpecPattern] = []
    for line in lines:
        if keep_catch_all or line.strip() not in ("*", "/*"):
            with suppress(ValueError, re.error):  # Git too matches nothing with a malformed pattern.
                patterns.append(GitIgnoreSpecPattern(line))
    expressions = [pattern.regex.pattern for pattern in patterns if pattern.regex]
    if not expressions:
        return in_force
    return (IgnoreFile(child(folder, ""), _any_of(expressions), GitIgnoreSpec(patterns)), *in_force)


def _any_of(expressions: list[str]) -> re.Pattern[str]:
    """Most paths match no line, which one search finds out several times as fast as one for each line."""
    alternatives = [each for each in expressions if not each.startswith(_AT_ANY_DEPTH)]
    at_any_depth = [
        each.removeprefix(_AT_ANY_DEPTH) for each in expressions if each.startswith(_AT_ANY_DEPTH)
    ]
    if at_any_depth:
        alternatives.append(f"{_AT_ANY_DEPTH}(?:{'|'.join(at_any_depth)})")
    return re.compile(_NAMED_GROUP.sub("(?:", "|".join(alternatives)))  # A group's name may not repeat.
