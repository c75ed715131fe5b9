"""`--map FROM=TO`: the paths of a build that was made in a container, in CI or on Windows."""

import os
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence

from incgraph.files.disk import Disk, ancestry, is_within

_WINDOWS = re.compile(r"/?[A-Za-z]:(?:[\\/]|$)|\\\\")
# Where a path can begin in a word: `-Isrc/app` holds no `/app`.
_BEFORE = (
    r"""(^|[=,;:@"'<]|^-[IFBLJio]|^-M[FTQJ]|^[-/](?:I|F[Iop]|Y[cu]|T[cp]|external:I|imsvc)"""
    r"|(?:^|,)-(?:I|i(?:system|quote|dirafter|nclude|macros|prefix|sysroot|framework)|cxx-isystem))"
)
_SAMPLE = 40


def is_windows(name: str) -> bool:
    """Whether `name` begins with a drive or a server."""
    return bool(_WINDOWS.match(name))


def rooted(name: str) -> str:
    """`C:\\a` as `/C:/a`, which no folder is put before, and which `shown` turns back."""
    return "/" + name.replace("\\", "/").removeprefix("/") if is_windows(name) else name


def shown(path: str) -> str:
    return path[1:] if path.startswith("/") and is_windows(path) else path


class PathMap:
    """The longest FROM wins, in whole components. A Windows FROM matches either slash and any case."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        tidied = ((old.rstrip("\\/" if is_windows(old) else "/"), new.rstrip("/")) for old, new in pairs)
        self._pairs = sorted(tidied, key=lambda pair: -len(pair[0]))
        olds = "|".join(f"({_pattern(old)})" for old, _ in self._pairs)
        self._whole = re.compile(rf"()(?:{olds})(?=[\\/]|$)(.*)", re.S)
        self._inside = re.compile(rf"""{_BEFORE}(?:{olds})(?=[\\/,;:"'>]|$)([^,;:"'>]*)""")
        self._words: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._pairs)

    def path(self, name: str, directory: str = "") -> str:
        """Where `name` is here. `directory`, a folder of this machine, is what it may be relative to."""
        if not self._pairs:
            return name
        if found := self._whole.match(name):
            return self._replaced(found)
        if len(self._pairs) > 1 and name.startswith(".."):
            return self._across(name, directory)
        return name

    def word(self, word: str, directory: str = "") -> str:
        """An argument of a command or the value of a variable, with each path in it mapped."""
        if not self._pairs:
            return word
        if word not in self._words:
            self._words[word] = self._inside.sub(self._replaced, word)
        if len(self._pairs) > 1 and (found := re.match(_BEFORE + r"(?=\.\.[\\/])", word)):
            return found[0] + self._across(word[found.end() :], directory)
        return self._words[word]

    def _replaced(self, found: re.Match[str]) -> str:
        before, *olds, rest = found.groups()
        old, new = next(pair for pair, hit in zip(self._pairs, olds, strict=True) if hit is not None)
        return before + (new + (rest.replace("\\", "/") if is_windows(old) else rest) or "/")

    def _across(self, name: str, directory: str) -> str:
        """A build folder and its sources may lie differently to each other here than they did there."""
        for old, new in sorted(self._pairs, key=lambda pair: -len(pair[1])):
            if is_within(directory, new or "/"):
                route = name.replace("\\", "/")
                there = posixpath.normpath(old.replace("\\", "/") + f"{directory[len(new) :]}/{route}")
                here = self.path(there)
                return name if here in (there, posixpath.normpath(f"{directory}/{route}")) else here
        return name


def _pattern(old: str) -> str:
    if not is_windows(old):
        return re.escape(old)
    return "(?i:/?" + r"[\\/]+".join(map(re.escape, re.split(r"[\\/]+", shown(old)))) + ")"


def suggestion(missing: Sequence[str], near: Iterable[str]) -> str | None:
    """The `--map FROM=TO` under which most of these files exist, at or above a folder in `near`."""
    disk = Disk()
    homes = dict.fromkeys(above for folder in [*near, os.getcwd()] for above in ancestry(folder))
    paths = [posixpath.normpath(rooted(path)) for path in missing[:: 1 + len(missing) // _SAMPLE]]
    votes: Counter[tuple[str, str]] = Counter()
    for home in homes:  # Of equals the first wins, which is the nearest.
        for path in paths:
            for slash in re.finditer("(?<=.)/", path):
                if disk.file(home, path[slash.end() :], is_windows(path)):
                    votes[path[: slash.start()], home] += 1
    for (old, new), _ in votes.most_common(1):
        if old != new:
            close = is_within(new, os.getcwd()) or is_within(os.getcwd(), new)
            return "--map " + shlex.quote(f"{shown(old)}={os.path.relpath(new) if close else new}")
    return None


def advice(missing: Sequence[str], near: Iterable[str]) -> str:
    """What to try, for an error about files that an input names and this machine lacks."""
    if flag := suggestion(missing, near):
        return f"It seems to have been made under another path. Load it with {flag}"
    return "If it was made under another path, say where that is here with --map FROM=TO, or make it again."
