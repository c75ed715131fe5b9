"""`--map FROM=TO`: translates the paths of a build that was made in a container, in CI or on Windows.

`PathMap` applies the option, and `suggestion` works out which one a user is missing.
"""

import os
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence

from incgraph.files.disk import Disk, ancestry, is_within

_WINDOWS_START = re.compile(r"/?[A-Za-z]:(?:[\\/]|$)|\\\\")
# What may come right before a path within an argument. `-I/app` holds the path `/app`; `-Isrc/app` does not.
_BEFORE_PATH = (
    r"""(^|[=,;:@"'<]|^-[IFBLJio]|^-M[FTQJ]|^[-/](?:I|F[Iop]|Y[cu]|T[cp]|external:I|imsvc)"""
    r"|(?:^|,)-(?:I|i(?:system|quote|dirafter|nclude|macros|prefix|sysroot|framework)|cxx-isystem))"
)
_BEFORE_UPWARD_PATH = re.compile(_BEFORE_PATH + r"(?=\.\.[\\/])")
_SAMPLE_SIZE = 40  # About how many missing files a suggestion is based on.


def is_windows(name: str) -> bool:
    """Whether `name` begins with a drive or a server."""
    return bool(_WINDOWS_START.match(name))


def rooted(name: str) -> str:
    """Spells `C:\\a` as `/C:/a`, so that POSIX's functions take it for absolute. Other names stay."""
    return "/" + name.replace("\\", "/").removeprefix("/") if is_windows(name) else name


def shown(path: str) -> str:
    """Spells a `rooted` Windows path for the user again, as `C:/a`."""
    return path[1:] if path.startswith("/") and is_windows(path) else path


class PathMap:
    """Replaces a FROM at the start of a path by its TO. It is false if there is nothing to replace.

    The longest FROM wins, in whole components. A Windows FROM matches either slash and any case.
    """

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        tidied = ((old.rstrip("\\/" if is_windows(old) else "/"), new.rstrip("/")) for old, new in pairs)
        self._pairs = sorted(tidied, key=lambda pair: -len(pair[0]))
        # Both patterns have the same groups: the text before the path, one for each FROM, and the rest.
        any_old = "|".join(f"({_pattern(old)})" for old, _ in self._pairs)
        self._whole_path = re.compile(rf"()(?:{any_old})(?=[\\/]|$)(.*)", re.S)
        self._path_in_argument = re.compile(rf"""{_BEFORE_PATH}(?:{any_old})(?=[\\/,;:"'>]|$)([^,;:"'>]*)""")
        self._mapped_arguments: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._pairs)

    def path(self, name: str, directory: str = "") -> str:
        """Where `name` is on this machine. It may be relative to `directory`, which is mapped already."""
        if not self._pairs:
            return name
        if found := self._whole_path.match(name):
            return self._replacement(found)
        if len(self._pairs) > 1 and name.startswith(".."):
            return self._upward_path(name, directory)
        return name

    def argument(self, argument: str, directory: str = "") -> str:
        """An argument of a command, or the value of a variable, with each path in it mapped."""
        if not self._pairs:
            return argument
        if len(self._pairs) > 1 and (before := _BEFORE_UPWARD_PATH.match(argument)):
            return before[0] + self._upward_path(argument[before.end() :], directory)
        if argument not in self._mapped_arguments:
            self._mapped_arguments[argument] = self._path_in_argument.sub(self._replacement, argument)
        return self._mapped_arguments[argument]

    def _replacement(self, found: re.Match[str]) -> str:
        before, *matches, rest = found.groups()
        old, new = next(pair for pair, match in zip(self._pairs, matches, strict=True) if match is not None)
        if is_windows(old):
            rest = rest.replace("\\", "/")
        return before + (new + rest or "/")

    def _upward_path(self, name: str, directory: str) -> str:
        """Maps a path that begins with `..`, and so may lead from one mapped tree into another.

        With `/build=out` and `/src=.`, `../src/a.c` from `out` meant `/src/a.c`, which is `a.c` here. So the
        path is followed as it was on the other machine, and the result is mapped.
        """
        name_with_slashes = name.replace("\\", "/")
        for old, new in sorted(self._pairs, key=lambda pair: -len(pair[1])):
            if is_within(directory, new or "/"):
                directory_there = old.replace("\\", "/") + directory[len(new) :]
                there = posixpath.normpath(f"{directory_there}/{name_with_slashes}")
                here = self.path(there)
                is_right_already = here == posixpath.normpath(f"{directory}/{name_with_slashes}")
                return name if here == there or is_right_already else here
        return name


def _pattern(old: str) -> str:
    if not is_windows(old):
        return re.escape(old)
    components = re.split(r"[\\/]+", shown(old))
    return "(?i:/?" + r"[\\/]+".join(map(re.escape, components)) + ")"


def suggestion(missing: Sequence[str], near: Iterable[str]) -> str | None:
    """The option `--map FROM=TO` under which most of the `missing` files exist, or None if none helps.

    Each file of a sample is cut in two at each slash. If the second part exists below a folder at or above
    one in `near`, that is a vote for mapping the first part to that folder.
    """
    disk, working_directory = Disk(), os.getcwd()
    folders = dict.fromkeys(above for folder in [*near, working_directory] for above in ancestry(folder))
    sample = [posixpath.normpath(rooted(path)) for path in missing[:: 1 + len(missing) // _SAMPLE_SIZE]]
    votes: Counter[tuple[str, str]] = Counter()
    for folder in folders:  # In a tie the first wins, which is the nearest.
        for path in sample:
            for slash in re.finditer("(?<=.)/", path):
                if disk.file(folder, path[slash.end() :], is_windows(path)):
                    votes[path[: slash.start()], folder] += 1
    if not votes:
        return None
    old, new = max(votes, key=votes.__getitem__)
    if old == new:
        return None
    if is_within(new, working_directory) or is_within(working_directory, new):
        new = os.path.relpath(new)
    return "--map " + shlex.quote(f"{shown(old)}={new}")


def advice(missing: Sequence[str], near: Iterable[str]) -> str:
    """What to try, for an error about files that an input names and this machine lacks."""
    if option := suggestion(missing, near):
        return f"It seems to have been made under another path. Load it with {option}"
    return "If it was made under another path, say where that is here with --map FROM=TO, or make it again."
