"""Finds the precompiled header (PCH) that a unit uses, and puts the original header in its place.

A PCH is a binary file that exists only after a build, so no include can be followed into it. But the database
also has the unit that makes it, called its maker here, and that names the original header. A unit gets a PCH
in one of four ways:

- `-include-pch all.pch` names it (Clang);
- `-include all.h` finds `all.h.gch` or `all.h.pch` (GCC and Clang);
- a first `#include "all.h"` finds `all.h.gch` (GCC);
- `/Yuall.h` skips the source up to that header (cl).

In each case the unit's command is changed, if need be, so that it reads the original header, and
`TranslationUnit.precompiled` is set to that header if the compiler would really use the PCH.
"""

import os
from collections.abc import Callable, Iterator
from functools import lru_cache

from incgraph.build.database.problems import CommandProblems
from incgraph.build.flags.dialects import is_clang
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.parser import FileArgument, parse
from incgraph.build.flags.pass_through import unwrapped, wrapped
from incgraph.build.units import PCH_SUFFIXES, TranslationUnit, language
from incgraph.errors import InputError
from incgraph.files.disk import Disk, parent
from incgraph.files.known_names import HEADER_SUFFIXES
from incgraph.files.project import suffix

LeadingInclude = Callable[[bytes, str], str | None]
"""From a source's content and path, its first include as it is spelled, or None if code comes before that.

The caller supplies this, since reading C++ is the job of the preprocessor, which stands on this room.
"""


class PrecompiledHeaders:
    """The PCHs that the units of one database make."""

    def __init__(
        self,
        units: list[TranslationUnit],
        disk: Disk,
        problems: CommandProblems,
        leading_include: LeadingInclude,
    ) -> None:
        self._disk = disk
        self._problems = problems
        self._leading_include = leading_include

        self._makers: dict[str, list[TranslationUnit]] = {}  # By the path of the PCH.
        for unit in filter(_is_maker, units):
            pch = _pch_path(unit)
            self._makers.setdefault(pch, []).append(unit)
            if parent(pch).endswith(PCH_SUFFIXES):  # `all.h.gch` may be a folder of alternatives.
                self._makers.setdefault(parent(pch), []).append(unit)
        self._pchs_by_folder: dict[str, list[str]] = {}
        for pch in self._makers:
            self._pchs_by_folder.setdefault(parent(pch), []).append(pch)

        # Sources are read only if there is a `.gch` that no command forces, and an include may thus bring in.
        unforced = {os.path.basename(pch) for pch in self._makers if pch.endswith(".gch")}
        if unforced:
            unforced -= {os.path.basename(name) + ".gch" for unit in units for name in unit.flags.forced}
        self._has_unforced_gch = bool(unforced)

    def resolved(self, unit: TranslationUnit) -> TranslationUnit:
        """`unit` with the original header in the place of any PCH that it uses."""
        settings = unit.flags.settings
        if "uses-through" in settings:
            return self._resolve_msvc(unit)
        if unit.dialect != "gnu" or not (self._makers or "precompiled" in settings):
            return unit
        if unit.flags.forced or "precompiled" in settings:
            unit = self._resolve_forced(unit)
        if self._has_unforced_gch and not unit.precompiled:
            unit = unit._replace(precompiled=self._used_for_leading_include(unit))
        return self._resolve_on_include_path(unit)

    def _resolve_msvc(self, unit: TranslationUnit) -> TranslationUnit:
        """cl does not look for the header that `/Yu` names, so only the maker may be able to find it."""
        name = unit.flags.settings["uses-through"]
        for maker in self._makers.get(_pch_path(unit), ()):
            makers_name = maker.flags.settings.get("makes-through", name)
            if header := self._find(maker, makers_name, beside_source=True):
                return self._made_to_find(unit, name, header)._replace(precompiled=header)
        return unit

    def _resolve_forced(self, unit: TranslationUnit) -> TranslationUnit:
        """Turns each `-include-pch`, and each `-include` that finds a PCH, into `-include HEADER`."""
        _, files = parse(unit.arguments, GNU)
        new_names = {name: self._name_to_force(unit, name) for name in unit.flags.forced}
        already_forced = {self._find(unit, name) for name in new_names.values()}
        used = self._used_for_first_forced(unit, files)

        added: list[str] = []
        replacements = [[argument] for argument in unit.arguments]  # What each argument becomes.
        for file in files:
            if file.meaning == "precompiled":
                header = self._original_header(unit, os.path.join(unit.directory, file.value))
                used = header or used
                if not header:
                    self._note_unknown(file.value, unit)
                elif header not in already_forced:
                    added.append(header)
                _replace_file(replacements, unit.arguments, file, None)
            elif file.meaning == "forced" and new_names.get(file.value, file.value) != file.value:
                _replace_file(replacements, unit.arguments, file, new_names[file.value])

        arguments = unit.arguments[:1]
        for header in added:
            arguments += ["-include", header]
        for replacement in replacements[1:]:
            arguments += replacement
        forced = (*added, *(new_names[name] for name in unit.flags.forced))
        return unit._replace(arguments=arguments, flags=unit.flags._replace(forced=forced), precompiled=used)

    def _note_unknown(self, pch: str, unit: TranslationUnit) -> None:
        """No maker is needed for `all.h.pch` if the command also forces `all.h`, as CMake's do."""
        header_name = os.path.basename(os.path.splitext(pch)[0])
        if header_name not in map(os.path.basename, unit.flags.forced):
            self._problems.add("unknown-precompiled-header", pch)

    def _resolve_on_include_path(self, unit: TranslationUnit) -> TranslationUnit:
        """GCC takes `all.h.gch` on the include path for `#include "all.h"`, even if it finds no `all.h`."""
        for folder in _include_path(unit):
            for pch in self._pchs_by_folder.get(folder, ()):
                name = os.path.basename(pch).removesuffix(".gch")
                header = self._original_header(unit, pch)
                if header and header.endswith("/" + name) and header not in unit.flags.forced:
                    unit = self._made_to_find(unit, name, header)
        return unit

    def _used_for_first_forced(self, unit: TranslationUnit, files: list[FileArgument]) -> str | None:
        """Only the first forced header can be precompiled. GCC counts those of `-imacros`; Clang does not."""
        forced = list(unit.flags.forced)
        if is_clang(unit.arguments[0], unit.directory):
            forced = [file.value for file in files if file.meaning == "forced"]
        return self._used_for(unit, forced[0], _forced_include_path(unit)) if forced else None

    def _used_for_leading_include(self, unit: TranslationUnit) -> str | None:
        """GCC, unlike Clang, also takes a PCH for an `#include` that comes before any other file or code."""
        if unit.flags.forced or is_clang(unit.arguments[0], unit.directory):
            return None
        try:
            spelling = self._leading_include(self._disk.read(unit.source), unit.source)
        except InputError:  # The load names the file when it follows the unit's includes.
            return None
        if not spelling:
            return None
        beside = [parent(unit.path)] if spelling.startswith('"') else []
        return self._used_for(unit, spelling[1:-1], beside + _include_path(unit))

    def _used_for(self, unit: TranslationUnit, name: str, folders: list[str]) -> str | None:
        """The header that `unit` gets precompiled when it asks for `name`. The languages must agree."""
        pch = self._find_pch(name, folders)
        if pch and language(unit) in map(language, self._makers[pch]):
            return self._original_header(unit, pch)
        return None

    def _name_to_force(self, unit: TranslationUnit, name: str) -> str:
        """The original header if `-include name` reaches it only through a PCH, and otherwise `name`."""
        pch = self._find_pch(name, _forced_include_path(unit))
        header = self._original_header(unit, pch) if pch else None
        return header if header and header != self._find(unit, name) else name

    def _find_pch(self, name: str, folders: list[str]) -> str | None:
        """The PCH that a search for `name` meets first. In each folder, `name.gch` comes before `name`."""
        for folder in folders:
            for ending in PCH_SUFFIXES:
                pch = os.path.normpath(os.path.join(folder, name + ending))
                if pch in self._makers:
                    return pch
            if self._disk.file(folder, name):
                break
        return None

    def _original_header(self, unit: TranslationUnit, pch: str) -> str | None:
        """The header from which `pch` is made for `unit`. None if no other unit makes it."""
        makers = self._makers.get(os.path.normpath(pch))
        if not makers:
            return None
        maker = next((each for each in makers if language(each) == language(unit)), makers[0])
        if maker.output == unit.output:
            return None
        # CMake compiles an empty source, and forces the header on it.
        if maker.flags.forced and suffix(maker.source) not in HEADER_SUFFIXES:
            return self._find(maker, maker.flags.forced[-1])
        return maker.source

    def _find(self, unit: TranslationUnit, name: str, beside_source: bool = False) -> str | None:
        """The real path of the header that `unit` finds for `name` if PCHs are left aside."""
        beside = [parent(unit.path)] if beside_source else []
        for folder in beside + _forced_include_path(unit):
            if found := self._disk.file(folder, name, unit.any_case):
                return self._disk.real(found)
        return None

    def _made_to_find(self, unit: TranslationUnit, name: str, header: str) -> TranslationUnit:
        """If `unit` finds no `name`, adds a last folder to its include path, in which `name` is `header`."""
        ending = "/" + name.replace("\\", "/")
        if self._find(unit, name, beside_source=True) or not header.lower().endswith(ending.lower()):
            return unit
        folder = header[: -len(ending)] or "/"
        option = "-imsvc" if unit.msvc else "-idirafter"
        return unit._replace(
            arguments=[unit.arguments[0], option, folder, *unit.arguments[1:]],
            flags=unit.flags._replace(folders=(*unit.flags.folders, ("after", folder))),
        )


def _is_maker(unit: TranslationUnit) -> bool:
    settings = unit.flags.settings
    return (
        "makes-through" in settings
        or "precompiles" in settings
        or settings.get("language", "").endswith("-header")
        or suffix(unit.source) in HEADER_SUFFIXES
    )


def _pch_path(unit: TranslationUnit) -> str:
    """The PCH that a maker writes. For cl it is in lower case, and may also be the one that a unit reads."""
    settings = unit.flags.settings
    if through := settings.get("makes-through") or settings.get("uses-through"):
        name = settings.get("precompiled-file") or os.path.splitext(through)[0] + ".pch"
        return os.path.normpath(os.path.join(unit.directory, name.replace("\\", "/"))).lower()
    return unit.output


def _forced_include_path(unit: TranslationUnit) -> list[str]:
    """A forced include is looked for in the working directory first."""
    return [unit.directory, *_include_path(unit)]


def _include_path(unit: TranslationUnit) -> list[str]:
    """The command's folders: those of `-iquote`, of `-I`, and then the rest.

    `IncludePaths` would drop a folder that does not exist, and that of a `.gch` does so only after a build.
    """
    return _ordered_folders(unit.directory, unit.flags.folders)


@lru_cache(maxsize=256)
def _ordered_folders(directory: str, folders: tuple[tuple[str, str], ...]) -> list[str]:
    ranks = {"quote": 0, "include": 1}
    ordered = sorted(folders, key=lambda folder: ranks.get(folder[0], len(ranks)))
    names = [name.replace("\\", "/") for kind, name in ordered if kind != "embed"]
    return [os.path.normpath(os.path.join(directory, name)) for name in names]


def _replace_file(
    replacements: list[list[str]], arguments: list[str], file: FileArgument, header: str | None
) -> None:
    """Notes in `replacements` that `file` is to become `header`, or with None that its option is to go."""
    start, stop = file.positions.start, file.positions.stop
    replacements[start:stop] = [[] for _ in file.positions]
    replacements[start] = list(_rewritten(arguments[start:stop], file.value, header))


def _rewritten(arguments: list[str], old: str, header: str | None) -> Iterator[str]:
    """Keeps the wrappers, and any other options that a `-Wp,` holds."""
    for wrapper, argument in unwrapped(arguments):
        if argument.endswith(old):
            if header:
                yield from wrapped(wrapper, argument.removesuffix(old) + header)
        elif header or argument != "-include-pch":
            yield from wrapped(wrapper, argument)
