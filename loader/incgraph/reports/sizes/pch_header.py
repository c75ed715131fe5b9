"""The header that `pch --write` makes: one `#include` for each of the chosen headers."""

import os
from collections.abc import Callable, Mapping
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from incgraph.errors import InputError
from incgraph.facts import EXTERNAL
from incgraph.files.known_names import PCH_SIGNATURE
from incgraph.reports.report import Row

_ANGLES, _QUOTES = ("<", ">"), ('"', '"')
_CONDITIONS = {"c": "#ifndef __cplusplus", "c++": "#ifdef __cplusplus"}

HeaderLines = Mapping[str, tuple[str, ...]]
"""For `c` and for `c++`, what a header includes: each as `<vector>`, or as an absolute path in quotes."""


class HeaderProof(NamedTuple):
    """What the build's compiler says of a header that is forced into every unit."""

    harmful: dict[str, str]  # The includes that change some unit, each with what it changes.
    units: int  # How many were compared.
    obstacle: str | None  # Why the others were not.


ProveHeader = Callable[[HeaderLines], HeaderProof]


class ChosenHeaders:
    """Rows of the report, external headers first. `only_language` is as in `PchCostModel`."""

    def __init__(self, rows: list[Row], root: str | None, only_language: Callable[[str], str | None]) -> None:
        self.rows = sorted(rows, key=lambda row: not row["external"])
        self._root = root
        self._only_language = only_language

    def lines(self) -> HeaderLines:
        """What each language reads of `text`."""
        includes = self._includes()
        return {
            language: tuple(include for include, only in includes.items() if only in (None, language))
            for language in _CONDITIONS
        }

    def text(self, folder: Path) -> str:
        """The header, for a file in `folder`."""
        lines = [PCH_SIGNATURE]
        includes = self._includes(folder)
        for language, run in groupby(includes, key=includes.__getitem__):
            directives = [f"#include {include}" for include in run]
            lines += [_CONDITIONS[language], *directives, "#endif"] if language else directives
        return "\n".join(lines) + "\n"

    def _includes(self, folder: Path | None = None) -> dict[str, str | None]:
        """Each include once, with the only language that gets it, or None for both.

        One name can stand for two files, as `<math.h>` does in C and in C++.
        """
        includes: dict[str, str | None] = {}
        for row in self.rows:
            include, language = self.include(row, folder), self._only_language(row["path"])
            includes[include] = language if includes.get(include, language) == language else None
        return includes

    def include(self, row: Row, folder: Path | None = None) -> str:
        """How a file in `folder` names the header. With no folder, a project's header gets its whole path."""
        if row["external"]:
            name = row["spelling"] or row["path"].removeprefix(EXTERNAL)
            delimiters = [_ANGLES, _QUOTES]
        else:
            name = str(Path(self._root or "", row["path"]))
            name = os.path.relpath(name, folder) if folder and self._root else name
            delimiters = [_QUOTES, _ANGLES]
        # An include has no escapes, so a name that holds the usual closing delimiter needs the other pair.
        for opening, closing in delimiters:
            if closing not in name and name.isprintable():
                return f"{opening}{name}{closing}"
        raise InputError(f"no #include line can name {name}\nLeave it out with --exclude.")
