"""Finds the precompiled header that a unit uses, and puts the header that it was made from in its place."""

import os
from collections.abc import Callable, Iterator
from functools import lru_cache

from incgraph.build.database.problems import Doubts
from incgraph.build.flags import parser
from incgraph.build.flags.dialects import DIALECTS, is_clang
from incgraph.build.flags.pass_through import unwrapped, wrapped
from incgraph.build.include_paths import language
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError
from incgraph.files.disk import Disk, parent
from incgraph.files.known_names import HEADER_SUFFIXES
from incgraph.files.project import suffix

LeadingInclude = Callable[[bytes, str], str | None]

_ENDINGS = (".gch", ".pch")


class Precompiled:
    def __init__(
        self, units: list[TranslationUnit], disk: Disk, doubts: Doubts, leading_include: LeadingInclude
    ) -> None:
        self._leading_include = leading_include
        self._disk = disk
        self._doubts = doubts
        self._makers: dict[
            str, list[TranslationUnit]
        ] = {}  # By what they make, and by a `.gch` folder that holds it.
        for unit in filter(_precompiles, units):
            for made in (_made(unit), parent(_made(unit))):
                if made == _made(unit) or made.endswith(_ENDINGS):
                    self._makers.setdefault(made, []).append(unit)
        self._by_folder: dict[str, list[str]] = {}
        for made in self._makers:
            self._by_folder.setdefault(parent(made), []).append(made)
        # GCC's precompiled headers that no command names, and that an `#include` may therefore bring in.
        unforced = {os.path.basename(made) for made in self._makers if made.endswith(".gch")}
        if unforced:
            unforced -= {os.path.basename(name) + ".gch" for unit in units for name in unit.flags.forced}
        self._unforced = unforced

    def replaced(self, unit: TranslationUnit) -> TranslationUnit:
        settings = unit.flags.settings
        if "uses-through" in settings:
            return self._through(unit)
        if unit.dialect != "gnu" or not (self._makers or "precompiled" in settings):
            return unit
        if unit.flags.forced or "precompiled" in settings:
            unit = self._forced(unit)
        if self._unforced and not unit.precompiled:
            unit = unit._replace(precompiled=self._first_included(unit))
        return self._included(unit)

    def _forced(self, unit: TranslationUnit) -> TranslationUnit:
        _, arguments = parser.parse(unit.arguments, DIALECTS[unit.dialect])
        names = {name: self._replacement(unit, name) for name in unit.flags.forced}
        # Only the first forced header can be precompiled. GCC counts those of `-imacros`, and Clang does not.
        forced = unit.flags.forced
        if is_clang(unit.arguments[0], unit.directory):
            forced = tuple(argument.value for argument in arguments if argument.meaning == "forced")
        used = self._usable(unit, forced[0], _searched(unit)) if forced else None
        present = {self._found(unit, name) for name in names.values()}
        first: list[str] = []
        pieces = [[word] for word in unit.arguments]
        for meaning, value, places, _ in arguments:
            if meaning == "precompiled":
                header = self._header(unit, os.path.join(unit.directory, value))
                used = header or used
                stem = os.path.basename(os.path.splitext(value)[0])
                if header and header not in present:
                    first.append(header)
                elif not header and stem not in map(os.path.basename, names):
                    self._doubts.add("unknown-precompiled-header", value)
            elif meaning != "forced" or names.get(value, value) == value:
                continue
            # `-Wp,` may hold other options in the same word.
            inner = list(unwrapped(unit.arguments[places.start : places.stop]))
            pieces[places.start : places.stop] = [[] for _ in places]
            pieces[places.start] = list(
                _rewritten(inner, value, names[value] if meaning == "forced" else None)
            )
        added = [word for header in first for word in ("-include", header)]
        words = [unit.arguments[0], *added, *(word for piece in pieces[1:] for word in piece)]
        forced = (*first, *(names[name] for name in unit.flags.forced))
        return unit._replace(arguments=words, flags=unit.flags._replace(forced=forced), precompiled=used)

    def _made_for(self, name: str, folders: list[str]) -> str | None:
        """The precompiled header that stands for `name`. In each folder, `name.gch` comes before `name`."""
        for folder in folders:
            for ending in _ENDINGS:
                if (made := os.path.normpath(os.path.join(folder, name + ending))) in self._makers:
                    return made
            if self._disk.file(folder, name):
                break
        return None

    def _replacement(self, unit: TranslationUnit, name: str) -> str:
        """What to force on `unit` for `name`. That is `name` itself, if it leads to the header anyway."""
        made = self._made_for(name, _searched(unit))
        header = made and self._header(unit, made)
        return header if header and header != self._found(unit, name) else name

    def _usable(self, unit: TranslationUnit, name: str, folders: list[str]) -> str | None:
        """The header that `unit` gets in precompiled form for `name`. One for another language is no use."""
        made = self._made_for(name, folders)
        if made and language(unit) in map(language, self._makers[made]):
            return self._header(unit, made)
        return None

    def _first_included(self, unit: TranslationUnit) -> str | None:
        """GCC, unlike Clang, also takes a precompiled header for an `#include` before any file or code."""
        if unit.flags.forced or is_clang(unit.arguments[0], unit.directory):
            return None
        try:
            spelling = self._leading_include(self._disk.read(unit.source), unit.source)
        except InputError:  # The load names the file when it follows the unit's includes.
            return None
        if not spelling:
            return None
        beside = [parent(unit.path)] if spelling.startswith('"') else []
        return self._usable(unit, spelling[1:-1], beside + _searched(unit)[1:])

    def _header(self, unit: TranslationUnit, made: str) -> str | None:
        makers = self._makers.get(os.path.normpath(made), [])
        maker = next((maker for maker in makers if language(maker) == language(unit)), makers and makers[0])
        if not isinstance(maker, TranslationUnit) or maker.output == unit.output:
            return None
        # CMake compiles an empty source, and forces the header on it.
        if maker.flags.forced and suffix(maker.source) not in HEADER_SUFFIXES:
            return self._found(maker, maker.flags.forced[-1])
        return maker.source

    def _found(self, unit: TranslationUnit, name: str, beside: bool = False) -> str | None:
        folders = [parent(unit.path)] * beside + _searched(unit)
        found = next(filter(None, (self._disk.file(folder, name, unit.any_case) for folder in folders)), None)
        return found and self._disk.real(found)

    def _included(self, unit: TranslationUnit) -> TranslationUnit:
        """GCC takes `all.h.gch` in a search folder for `#include "all.h"`, even if it finds no `all.h`."""
        for folder in _searched(unit)[1:]:
            for made in self._by_folder.get(folder, ()):
                name, header = os.path.basename(made).removesuffix(".gch"), self._header(unit, made)
                if header and header.endswith("/" + name) and header not in unit.flags.forced:
                    unit = self._finding(unit, name, header)
        return unit

    def _through(self, unit: TranslationUnit) -> TranslationUnit:
        """cl skips the text up to the header that `/Yu` names, without looking for that header."""
        name = unit.flags.settings["uses-through"]
        for maker in self._makers.get(_made(unit), ()):
            if header := self._found(maker, maker.flags.settings.get("makes-through", name), beside=True):
                return self._finding(unit, name, header)._replace(precompiled=header)
        return unit

    def _finding(self, unit: TranslationUnit, name: str, header: str) -> TranslationUnit:
        """`unit` with a last search folder in which `name` is `header`, if it finds no `name` as it is."""
        ending = "/" + name.replace("\\", "/")
        if self._found(unit, name, beside=True) or not header.lower().endswith(ending.lower()):
            return unit
        folder = header[: -len(ending)] or "/"
        words = [unit.arguments[0], "-imsvc" if unit.msvc else "-idirafter", folder, *unit.arguments[1:]]
        return unit._replace(
            arguments=words, flags=unit.flags._replace(folders=(*unit.flags.folders, ("after", folder)))
        )


def _precompiles(unit: TranslationUnit) -> bool:
    settings = unit.flags.settings
    return (
        "makes-through" in settings
        or "precompiles" in settings
        or settings.get("language", "").endswith("-header")
        or suffix(unit.source) in HEADER_SUFFIXES
    )


def _made(unit: TranslationUnit) -> str:
    """The precompiled header that `unit` writes, or for cl also that which it reads."""
    settings = unit.flags.settings
    if through := settings.get("makes-through") or settings.get("uses-through"):
        name = settings.get("precompiled-file") or os.path.splitext(through)[0] + ".pch"
        return os.path.normpath(os.path.join(unit.directory, name.replace("\\", "/"))).lower()
    return unit.output


def _searched(unit: TranslationUnit) -> list[str]:
    return _folders(unit.directory, unit.flags.folders)


@lru_cache(maxsize=256)
def _folders(directory: str, folders: tuple[tuple[str, str], ...]) -> list[str]:
    """Where a forced include is looked for. They need not exist: the build makes the folder of a `.gch`."""
    ordered = sorted(
        (at for at in folders if at[0] != "embed"),
        key=lambda folder: (folder[0] != "quote", folder[0] != "include"),
    )
    return [
        directory,
        *(os.path.normpath(os.path.join(directory, name.replace("\\", "/"))) for _, name in ordered),
    ]


def _rewritten(words: list[tuple[str, str]], old: str, header: str | None) -> Iterator[str]:
    """`words`, from `unwrapped`, with `header` for the file `old`; or if None, without that file's option."""
    for wrapper, word in words:
        if header and word.endswith(old):
            yield from wrapped(wrapper, word.removesuffix(old) + header)
        elif header or not (word.endswith(old) or word == "-include-pch"):
            yield from wrapped(wrapper, word)
