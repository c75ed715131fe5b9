"""Shows a compiler an overlay: a file system in which some files are changed, added or absent.

GCC has no overlay of its own, so one is built of links in a scratch folder, and the command is pointed at
it. `/a/b.h` is `TOP/a/b.h` there. A folder starts as one link to the real folder. It is *opened* into a
folder of links when something in it must differ, or when a `..` or a link in it must lead back into the
mirror. Only opened folders are written to, so the real ones never change.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from incgraph.build.compiler.runner import environment
from incgraph.build.flags.pass_through import unwrapped, wrapped
from incgraph.build.units import TranslationUnit
from incgraph.files.disk import ancestry, child, parent

Overlay = Mapping[str, bytes | None]
"""By real path, what to read in place of the file on disk. None makes the file absent."""

# A compiler would take these in place of the header, edited or not.
_PRECOMPILED = (".gch", ".pch")
_ABSOLUTE_INCLUDE = re.compile(rb'^([ \t]*#[ \t]*(?:include|import)[ \t]*["<])(?=/)', re.M)
_PATH_ARGUMENT = re.compile(
    r"(-I|-F|-i(?:quote|system|dirafter|framework|nclude|macros|prefix)|-cxx-isystem"
    r"|--(?:include[\w-]*|imacros|embed-dir(?:ectory)?)=|-f(?:file|macro)-prefix-map="
    r'|-D\w+=["<](?=.*\.(?:h|hh|hpp|hxx|inc)[">]$)|)(/.*)',  # Such a macro is for `#include CONFIG_FILE`.
    re.S,
)
_PATH_ARGUMENT_OF_CL = re.compile(r"([-/](?:I|FI|imsvc|external:I|T[cp])|)(/.*/.*)", re.S)
_NOT_MIRRORED = frozenset({"--sysroot", "-isysroot", "-B", "-resource-dir", "-load", "-gcc-toolchain"})
_PATH_VARIABLES = frozenset({"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH"})


class OverlayTree:
    def __init__(self, top: str) -> None:
        """`top` is a real path that does not exist yet."""
        self.top = top
        self._opened: set[str] = set()
        self._shown: dict[str, bytes | None] = {}
        self._open("/")

    def enter(self, folders: Iterable[str]) -> bool:
        """Opens every folder on the way to each of `folders`. False if all were open."""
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
            if _is_replaced(parent(path), overlay):
                continue
            self._open(parent(path))
            self._remove(path)
            if content is not None:
                with open(self.top + path, "xb") as file:  # "x" never follows a link into the checkout.
                    file.write(content)
            self._shown[path] = content

    def redirected(self, content: bytes) -> bytes:
        """`content` with each include of an absolute path pointing into the mirror.

        CMake's unity sources and precompiled headers name their files so.
        """
        if b'"/' not in content and b"</" not in content:
            return content
        return _ABSOLUTE_INCLUDE.sub(lambda found: found[1] + os.fsencode(self.top), content)

    def arguments(self, words: Iterable[str], *, clang: bool, msvc: bool = False) -> Iterator[str]:
        """A command's arguments, with the absolute paths of sources and headers pointing into the mirror."""
        if not clang:
            yield "-fno-canonical-system-headers"  # A canonical path would leave the mirror.
        pattern = _PATH_ARGUMENT_OF_CL if msvc else _PATH_ARGUMENT
        previous = ""
        for wrapper, word in unwrapped(words):
            found = previous not in _NOT_MIRRORED and pattern.fullmatch(word)
            if found and msvc and not found[1] and not os.path.exists(self.top + word):
                found = None  # The options of cl start with a slash too.
            yield from wrapped(wrapper, found[1] + self.top + found[2] if found else word)
            previous = word

    def environment(self, unit: TranslationUnit) -> dict[str, str]:
        """The whole environment for the compiler of `unit`, with its include paths in the mirror."""
        variables = environment(unit.environment)
        for name in _PATH_VARIABLES & variables.keys():
            variables[name] = re.sub(r"(?<![^:])(?=/)", lambda _: self.top, variables[name])
        return variables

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
                if not entry.name.endswith(_PRECOMPILED):
                    path = child(folder, entry.name)
                    target = self.top + os.path.realpath(path) if entry.is_symlink() else path
                    os.symlink(target, self.top + path)


def _is_replaced(folder: str, overlay: Overlay) -> bool:
    """Whether a file of the overlay has taken the place of `folder`, or of one above it."""
    return any(overlay.get(above) is not None for above in ancestry(folder))
