"""The header that `pch --write` makes: one `#include` for each of the chosen headers."""

import os
from collections.abc import Callable, Mapping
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
        return {
            language: tuple(
                self.include(row) for row in self.rows if self._only_language(row["path"]) in (None, language)
            )
            for language in _CONDITIONS
        }

    def text(self, folder: Path) -> str:
        """The header, for a file in `folder`."""
        lines = [PCH_SIGNATURE]
        open_language = None
        for include, path in {self.include(row, folder): row["path"] for row in self.rows}.items():
            language = self._only_language(path)
            if language != open_language:
                lines += ["#endif"] if open_language else []
                lines += [_CONDITIONS[language]] if language else []
                open_language = language
            lines.append(f"#include {include}")
        lines += ["#endif"] if open_language else []
        return "\n".join(lines) + "\n"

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
