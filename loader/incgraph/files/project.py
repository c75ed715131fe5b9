"""The project's root, and which files on disk belong to it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from incgraph.errors import InputError
from incgraph.facts import external_key, storable
from incgraph.files.disk import Disk, ancestry, child, is_within, parent
from incgraph.files.known_names import CODE_SUFFIXES, HEADER_SUFFIXES
from incgraph.files.text import read_text
from incgraph.globs import matcher
from incgraph.vcs.top_level import git_top_level

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# What a build makes a header from: config.h.in.
TEMPLATE_SUFFIXES = (".in", ".cmake", ".cmakein", ".meson")
# CMakeFiles holds the programs with which CMake probes the compiler.
NEVER_CODE = frozenset({".git", ".hg", ".svn", "CMakeFiles", "__MACOSX"})
_AT_ANY_DEPTH = "^(?:.+/)?"
_NAMED_GROUP = re.compile(r"\(\?P<\w+>")

Rules = tuple[tuple[str, re.Pattern[str], "GitIgnoreSpec"], ...]
"""The ignore files in force, innermost first: its folder, what any of its lines matches, and itself."""


def suffix(path: str) -> str:
    return path[path.rfind(".") :].lower()


class Project:
    def __init__(self, root: str, disk: Disk, exclude: tuple[str, ...] = ()) -> None:
        self.root = root
        self.disk = disk
        self.unlisted: dict[str, str] = {}  # The folders that could not be read, and why.
        self._listed: dict[str, list[str]] = {}
        self._prefix = child(root, "")
        self._excluded = matcher(exclude) if exclude else None

    def holds(self, path: str) -> bool:
        return path.startswith(self._prefix)

    def holds_or_is(self, folder: str) -> bool:
        return is_within(folder, self.root)

    def key(self, path: str) -> str:
        return storable(path[len(self._prefix) :] if path.startswith(self._prefix) else external_key(path))

    def show(self, path: str) -> str:
        return storable(path.removeprefix(self._prefix))

    def excludes(self, path: str) -> bool:
        return self._excluded is not None and self.holds(path) and self._excluded(path[len(self._prefix) :])

    def files(self, top: str) -> list[str]:
        """The files under `top` that neither git nor `--exclude` ignores, links among them."""
        if top not in self._listed:
            found = list(self._files(top, blanket=True))
            # Debian's packaging ends a .gitignore with `/*`. Whoever names such a folder wants it read.
            has_code = any(suffix(path) in CODE_SUFFIXES for path in found)
            self._listed[top] = found if has_code else list(self._files(top, blanket=False))
        return self._listed[top]

    def headers(self, top: str) -> list[str]:
        """Those of `files` that have a header's suffix."""
        return [path for path in self.files(top) if suffix(path) in HEADER_SUFFIXES]

    def _files(self, top: str, blanket: bool) -> Iterator[str]:
        """A linked folder is entered only if it lies elsewhere in the project, and once, so loops end."""
        pending = [(top, self._inherited_rules(top))]
        entered = {top}
        while pending:
            folder, rules = pending.pop()
            listing = self.disk.listing(folder)
            if listing.error:
                self.unlisted[folder] = listing.error
            if ".git" in listing.folders or ".git" in listing.files:
                rules = _with_rules((), folder, ".git/info/exclude")
            if ".gitignore" in listing.files:
                rules = _with_rules(rules, folder, ".gitignore", blanket or folder != top)
            prefix = child(folder, "")
            paths = [prefix + name for name in sorted(listing.files) if not name.startswith("._")]
            if rules or self._excluded:
                paths = [path for path in paths if not (_ignored(path, rules) or self.excludes(path))]
            yield from paths
            for name in sorted(listing.folders - NEVER_CODE, reverse=True):
                path = prefix + name
                if _ignored(path + "/", rules) or self.excludes(path + "/"):
                    continue
                if name in listing.links:
                    path = os.path.realpath(path)
                    if is_within(path, top) or is_within(top, path) or not self.holds(path):
                        continue
                if path not in entered:
                    entered.add(path)
                    pending.append((path, () if name in listing.links else rules))

    def _inherited_rules(self, top: str) -> Rules:
        """The rules from the folders above. They are void if they ignore `top`, which was asked for."""
        repository = git_top_level(top)
        if repository in (None, top):
            return ()
        assert repository
        rules = _with_rules((), repository, ".git/info/exclude")
        for folder in reversed([above for above in ancestry(parent(top)) if is_within(above, repository)]):
            rules = _with_rules(rules, folder, ".gitignore")
        return () if _ignored(top + "/", rules) else rules


def _with_rules(rules: Rules, folder: str, name: str, blanket: bool = True) -> Rules:
    from pathspec import GitIgnoreSpec
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    try:
        lines = read_text(child(folder, name)).split("\n")
    except InputError:
        return rules
    patterns: list[GitIgnoreSpecPattern] = []
    for line in lines:
        if not blanket and line.strip() in ("*", "/*"):
            continue
        with suppress(ValueError):  # Git too passes over a pattern that it cannot parse.
            patterns.append(GitIgnoreSpecPattern(line))
    if not (expressions := [pattern.regex.pattern for pattern in patterns if pattern.regex]):
        return rules
    # Most paths match no line, which one search finds out several times as fast as one for each line.
    anywhere = [each.removeprefix(_AT_ANY_DEPTH) for each in expressions if each.startswith(_AT_ANY_DEPTH)]
    others = [each for each in expressions if not each.startswith(_AT_ANY_DEPTH)]
    either = "|".join([*others, f"{_AT_ANY_DEPTH}(?:{'|'.join(anywhere) or '(?!)'})"])
    return ((child(folder, ""), re.compile(_NAMED_GROUP.sub("(?:", either)), GitIgnoreSpec(patterns)), *rules)


def _ignored(path: str, rules: Rules) -> bool:
    for prefix, any_line, spec in rules:
        name = path[len(prefix) :]
        if any_line.search(name) and (verdict := spec.check_file(name).include) is not None:
            return verdict
    return False
