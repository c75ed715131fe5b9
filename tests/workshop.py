"""Writes a small project, reads it, and offers the facts in shapes that are easy to compare."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from files import write
from incgraph.facts import (
    EXTERNAL,
    ByEnding,
    Effect,
    Fact,
    File,
    Include,
    Note,
    Problem,
    Reach,
    Root,
    Skipped,
)
from incgraph.graph import builder
from incgraph.readers import code
from incgraph.readers.options import ReadOptions


class Loaded:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self.facts = list(facts)
        self.includes = self._all(Include)
        self.problems = self._all(Problem)
        self.skipped = self._all(Skipped)
        self.notes = " ".join(note.text for note in self._all(Note))
        self.root = Path(self._all(Root)[0].path)
        self.reaches = {f"{reach.includer} -> {reach.included}" for reach in self._all(Reach)}
        self.by_ending = {f"{each.includer} -> {each.included}" for each in self._all(ByEnding)}
        self.files = {file.key: file for file in self._all(File) if file.bytes is not None}
        self.sources = {file.key for file in self._all(File) if file.source}
        self.complete = not self.skipped and all(row.effect is not Effect.HIDES for row in self.problems)

    def _all(self, kind: type) -> list[Any]:
        return [fact for fact in self.facts if isinstance(fact, kind)]

    @property
    def edges(self) -> set[str]:
        """The includes between the project's own files."""
        return self._pairs(self.includes)

    @property
    def certain(self) -> set[str]:
        return self._pairs(include for include in self.includes if not include.conditional)

    @property
    def externals(self) -> set[str]:
        keys = {include.included for include in self.includes}
        return {key.removeprefix(EXTERNAL) for key in keys if key.startswith(EXTERNAL)}

    def opened(self, external: bool = False) -> dict[str, set[str]]:
        """What each source reaches in the graph: of the project's files, or of the others."""
        built = builder.build(self.facts)
        files, units = built.files, built.units
        onward = [[] for _ in files]
        for includer, included in built.topology.edges.pairs():
            onward[includer].append(included)
        found = {}
        for number, unit in enumerate(units.all):
            reached = [unit.source]
            for file in reached:
                reached += set(onward[file]) - set(reached)
            if units.opened:
                ranges = (units.opened[file].reshape(-1, 2) for file in range(len(files)))
                reached = [file for file, own in enumerate(ranges) if any(a <= number <= b for a, b in own)]
            others = [files[file] for file in reached if file != unit.source]
            found[files[unit.source].path] = {file.path for file in others if file.external == external}
        return found

    def rows(self, problem: str) -> list[tuple[str, int | None]]:
        return sorted((row.path, row.line) for row in self.problems if row.problem == problem)

    @staticmethod
    def _pairs(includes: Iterable[Include]) -> set[str]:
        return {
            f"{includer} -> {included}"
            for includer, included, *_ in includes
            if includer != included and EXTERNAL not in includer + included
        }


def database(root: Path, *commands: str, directory: str = ".") -> Path:
    """A compile database. Each command's last word is its source."""
    (root / directory).mkdir(parents=True, exist_ok=True)
    entries = [
        {"directory": str(root / directory), "file": command.split()[-1], "command": command}
        for command in commands
    ]
    return write(root, {"compile_commands.json": json.dumps(entries)}) / "compile_commands.json"


def load(*paths: Path, **options: Any) -> Loaded:
    return Loaded(code.read(paths, ReadOptions(**options)))


def build(root: Path, files: Mapping[str, str | bytes], *commands: str, **options: Any) -> Loaded:
    return load(database(write(root, files), *commands), root=root, **options)


def snapshot(root: Path) -> dict[Path, tuple[int, int]]:
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in root.rglob("*")}
