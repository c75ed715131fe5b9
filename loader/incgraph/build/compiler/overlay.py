"""Shows a compiler an overlay: the file system with some files changed, added or absent.

GCC has no option for that, so a tree of symbolic links is built in a scratch folder, and the command is
pointed at it. `/a/b.h` is `TOP/a/b.h` there. A folder starts as one link to the real folder. It is *opened*,
which makes it a real folder with a link for each entry, when a file in it must differ, or when a `..` or a
link in it must lead back into the tree. To change `/a/b.h`:

    TOP/usr -> /usr
    TOP/a/                 opened
    TOP/a/b.h              the changed content
    TOP/a/c.h -> /a/c.h

Only opened folders are written to, so the real files never change.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from incgraph.build.compiler.runner import environment
from incgraph.build.flags.pass_through import unwrapped, wrapped
from incgraph.build.units import PCH_SUFFIXES, TranslationUnit
from incgraph.files.disk import ancestry, child, parent

Overlay = Mapping[str, bytes | None]
"""By real path, what to read in place of the file on disk. None makes the file absent."""

_ABSOLUTE_INCLUDE = re.compile(rb'^([ \t]*#[ \t]*(?:include|import)[ \t]*["<])(?=/)', re.M)
# An argument with an absolute path. The first group is the option, if any, and the second is the path.
_PATH_ARGUMENT = re.compile(
    r"(-I|-F|-i(?:quote|system|dirafter|framework|nclude|macros|prefix)|-cxx-isystem"
    r"|--(?:include[\w-]*|imacros|embed-dir(?:ectory)?)=|-f(?:file|macro)-prefix-map="
    r'|-D\w+=["<](?=.*\.(?:h|hh|hpp|hxx|inc)[">]$)|)(/.*)',  # Such a macro is for `#include CONFIG_FILE`.
    re.S,
)
_PATH_ARGUMENT_OF_CL = re.compile(r"([-/](?:I|FI|imsvc|external:I|T[cp])|)(/.*/.*)", re.S)
# The values of these options are the toolchain's, and stay as they are.
_TOOLCHAIN_OPTIONS = frozenset({"--sysroot", "-isysroot", "-B", "-resource-dir", "-load", "-gcc-toolchain"})
_PATH_VARIABLES = frozenset({"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"})
_START_OF_ABSOLUTE_ENTRY = re.compile(r"(?<![^:])(?=/)")


class OverlayTree:
    """One such tree of links. It can show one overlay after another, to one compiler at a time."""

    def __init__(self, top: str) -> None:
        """`top` is a real path that does not exist yet."""
        self.top = top
        self._opened: set[str] = set()
        self._shown: dict[str, bytes | None] = {}
        self._open("/")

    def enter(self, folders: Iterable[str]) -> bool:
        """Opens every folder on the way to each of `folders`. False if all were open already."""
        before = len(self._opened)
        for folder in set(folders) - self._opened:
            for above in ancestry(folder):
                real = os.path.realpath(above)
                if os.path.isdir(above) and not _is_replaced(real, self._shown):
                    self._open(real)
        return len(self._opened) > before

    def enter_for(self, unit: TranslationUnit) -> None:
        """Opens the folders from which the compiler of `unit` starts to search."""
        named = [name for _, name in unit.flags.folders]
        named += [os.path.dirname(name) for name in (unit.path, *unit.flags.forced)]
        self.enter([unit.directory, *(os.path.join(unit.directory, name) for name in named)])

    def show(self, overlay: Overlay) -> None:
        """Makes the files of `overlay`, and no others, differ from the disk."""
        for path in self._shown.keys() - overlay.keys():
            self._remove(path)
            os.symlink(path, self.top + path)
            del self._shown[path]
        for path, content in overlay.items():
            if path in self._shown and self._shown[path] == content:
                continue
            if _is_replaced(parent(path), overlay):  # A file now stands where this one's folder was.
                continue
            self._open(parent(path))
            self._remove(path)
            if content is not None:
                with open(self.top + path, "xb") as file:  # "x" never follows a link into the checkout.
                    file.write(content)
            self._shown[path] = content

    def redirected(self, content: bytes) -> bytes:
        """`content` with each include of an absolute path pointing into the tree.

        CMake's unity sources and precompiled headers name their files so.
        """
        if b'"/' not in content and b"</" not in content:
            return content
        return _ABSOLUTE_INCLUDE.sub(lambda found: found[1] + os.fsencode(self.top), content)

    def arguments(self, arguments: Iterable[str], *, clang: bool, msvc: bool = False) -> Iterator[str]:
        """A command's arguments, with the absolute paths of sources and headers pointing into the tree."""
        if not clang:
            yield "-fno-canonical-system-headers"  # A canonical path would leave the tree.
        previous = ""
        for wrapper, argument in unwrapped(arguments):
            moved = argument if previous in _TOOLCHAIN_OPTIONS else self._moved_argument(argument, msvc)
            yield from wrapped(wrapper, moved)
            previous = argument

    def environment(self, unit: TranslationUnit) -> dict[str, str]:
        """The whole environment for the compiler of `unit`, with its include paths in the tree."""
        variables = environment(unit.environment)
        for name in _PATH_VARIABLES & variables.keys():
            variables[name] = _START_OF_ABSOLUTE_ENTRY.sub(lambda _: self.top, variables[name])
        return variables

    def _moved_argument(self, argument: str, msvc: bool) -> str:
        found = (_PATH_ARGUMENT_OF_CL if msvc else _PATH_ARGUMENT).fullmatch(argument)
        if not found:
            return argument
        option, path = found.groups()
        if msvc and not option and not os.path.exists(self.top + path):
            return argument  # The options of cl start with a slash too.
        return option + self.top + path

    def _remove(self, path: str) -> None:
        if path not in self._opened:  # Otherwise a folder has taken the place of the file.
            with suppress(FileNotFoundError):
                os.unlink(self.top + path)

    def _open(self, folder: str) -> None:
        if folder in self._opened:
            return
        if folder != "/":
            self._open(parent(folder))
            self._remove(folder)
        os.mkdir(self.top + folder)
        self._opened.add(folder)
        # One may pass through a folder that one cannot list, and an overlay may add a folder.
        with suppress(PermissionError, FileNotFoundError, NotADirectoryError):
            for entry in list(os.scandir(folder)):
                if entry.name.endswith(PCH_SUFFIXES):  # It would be taken for its header, edited or not.
                    continue
                path = child(folder, entry.name)
                target = self.top + os.path.realpath(path) if entry.is_symlink() else path
                os.symlink(target, self.top + path)


def _is_replaced(folder: str, overlay: Overlay) -> bool:
    """Whether a file of the overlay has taken the place of `folder`, or of one above it."""
    return any(overlay.get(above) is not None for above in ancestry(folder))
