"""Finds the file of the graph, or the other input of the build, that a user means.

A FILE argument may be a path as the graph has it, a path on disk, or the end of a path in whole components,
and they are tried in that order. An ambiguous or unknown name is an error that offers the candidates.
"""

import os
import posixpath
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from incgraph.errors import InputError
from incgraph.facts import storable
from incgraph.reports.report import ReportContext, Row
from incgraph.workspace import foreign, staleness

CANDIDATES_SHOWN = 20


class FileIndex:
    """The graph's files that some names could mean, fetched with one query."""

    def __init__(self, context: ReportContext, names: Iterable[str]) -> None:
        self._context = context
        root = context.snapshot.info.root
        # The folder that the graph's paths start from, if it exists on this machine.
        self.root = Path(root) if root and Path(root).is_dir() else None
        self._other_checkout_of: dict[Path, Path | None] = {}  # By folder.
        self._warned = False
        forms = [form for name in names for form in (name, _normal(name), os.path.realpath(name))]
        bases = {posixpath.basename(storable(form)) for form in forms}
        self._by_name: defaultdict[str, list[Row]] = defaultdict(list)
        for file in context.snapshot.ask("find", names=sorted(bases)):
            self._by_name[base_name(file["path"])].append(file)

    def meant(self, name: str) -> Row:
        """The file that a FILE argument means: a path, a path on disk, or a unique suffix."""
        if file := self.lookup(name):
            return file
        inputs = BuildInputs(self._context, [name]).meant(name)
        raise self.no_such_file(name, is_build_input=bool(inputs))

    def no_such_file(self, name: str, *, is_build_input: bool = False) -> InputError:
        """The error for an unknown name. It says so if the graph is stale, or is of another project.

        For an input of the build, it advises `impact`.
        """
        info = self._context.snapshot.info
        causes = [
            foreign.warning(info) or "".join(self._context.warnings),
            staleness.check(info, max_changes=1, seconds=1).warning(),
        ]
        advice = "".join(f"\n{cause}" for cause in causes if cause)
        suggestions = self._suggestions(name, is_build_input)
        return InputError(f'no file of graph "{info.name}" matches "{name}"\n{suggestions}{advice}')

    def lookup(self, name: str) -> Row | None:
        """Like `meant`, but None for an unknown file."""
        file = self._find(name)
        self._warn_of_other_checkout(name, file)
        return file

    def _find(self, name: str) -> Row | None:
        forms = [storable(name), _normal(name)]
        if file := self._exactly(forms[0]) or self._exactly(forms[1]):
            return file
        if _is_file(name) and (file := self.on_disk(Path(name))):
            return file
        ends = tuple("/" + form for form in forms)
        matches = [file for file in self._by_name[base_name(name)] if file["path"].endswith(ends)]
        # A file of the project is preferred to an external one of the same name.
        matches = [file for file in matches if not file["external"]] or matches
        if len(matches) > 1:
            paths = [file["path"] for file in matches]
            more = ", …" if len(paths) > CANDIDATES_SHOWN else ""
            raise InputError(
                f'"{name}" matches {len(paths)} files: {", ".join(paths[:CANDIDATES_SHOWN])}{more}\n'
                f"Give more of the path, for example: {paths[0]}"
            )
        return matches[0] if matches else None

    def changed(self, name: str) -> Row | None:
        """Like `lookup`, for a name from a list of changes.

        If it names a file under the root that the graph lacks, it is not taken as the end of a longer path.
        """
        if self.root and not self._exactly(_normal(name)) and _is_file(self.root / name):
            file = self.on_disk(self.root / name)
            self._warn_of_other_checkout(name, file)
            return file
        return self.lookup(name)

    def on_disk(self, path: Path) -> Row | None:
        """The graph's file for a path of this machine, which need not exist any more."""
        real = Path(os.path.realpath(path))
        if self.root:
            if not real.is_relative_to(self.root):
                return None
            return self._exactly(storable(real.relative_to(self.root).as_posix()))
        # The graph has no folder here (Doxygen, or another machine): take its longest path that fits the end.
        whole = storable(real.as_posix())
        fits = [
            file
            for file in self._by_name[base_name(whole)]
            if not file["external"] and whole.endswith("/" + file["path"])
        ]
        return max(fits, key=lambda file: len(file["path"]), default=None)

    def _warn_of_other_checkout(self, name: str, file: Row | None) -> None:
        """Warns, at most once, if on disk `name` is a file of another checkout than the graph's."""
        if not self.root or self._warned or (file and file["external"]) or not _is_file(name):
            return
        real = Path(os.path.realpath(name))
        if file and real == (self.root / file["path"]).resolve():
            return
        info = self._context.snapshot.info
        if real.parent not in self._other_checkout_of:
            self._other_checkout_of[real.parent] = foreign.other_checkout(info, real.parent)
        if self._other_checkout_of[real.parent] or (file and not real.is_relative_to(self.root)):
            self._warned = True
            self._context.warnings.append(
                f'Graph "{info.name}" is of {self.root}, but {storable(str(real))} lies in another checkout. '
                "Load that one, or choose its graph with --graph."
            )

    def _exactly(self, path: str) -> Row | None:
        return next((file for file in self._by_name[base_name(path)] if file["path"] == path), None)

    def _suggestions(self, name: str, is_build_input: bool) -> str:
        """Lines for an error: the files that the user may mean, and the command that takes a build input."""
        lines = []
        if similar := self._similar_paths(name):
            lines.append(f"Did you mean: {', '.join(similar)}")
        if is_build_input:
            command = f"incgraph impact {shlex.quote(name)}"
            lines.append(f"The build reads {name}, but no unit includes it. Run: {command}")
        return "\n".join(lines) or "`incgraph hotspots` shows how paths are written."

    def _similar_paths(self, name: str) -> list[str]:
        """The files of the same base name, or else those of a similar one."""
        from difflib import get_close_matches

        wanted = base_name(name)
        files = self._by_name[wanted]
        if not files:
            rows = self._context.snapshot.ask("find-like", start=wanted[:2], end=wanted[-6:])
            names = get_close_matches(wanted.lower(), {base_name(row["path"]).lower() for row in rows}, n=5)
            files = [row for close in names for row in rows if base_name(row["path"]).lower() == close]
        return [file["path"] for file in files[:CANDIDATES_SHOWN]]


class BuildInputs:
    """The inputs of the build that some names could mean, fetched with one query."""

    def __init__(self, context: ReportContext, names: Sequence[str]) -> None:
        info = context.snapshot.info
        bases = sorted({base_name(form) for name in names for form in (name, os.path.realpath(name))})
        rows = context.snapshot.ask("build-inputs", names=bases) if info.units else []
        self._root = info.root or ""
        self._by_path = {posixpath.join(self._root, row["path"]): row for row in rows}

    def at(self, path: str) -> list[Row]:
        """The input at exactly that path, if any. The path is absolute, or relative to the root."""
        row = self._by_path.get(posixpath.normpath(posixpath.join(self._root, storable(path))))
        return [row] if row else []

    def meant(self, name: str) -> list[Row]:
        """The inputs that `name` may mean: as a path in the graph, a path on disk, or the end of a path."""
        name = name.replace("\\", "/")
        end = "/" + _normal(name)
        return (
            self.at(name)
            or self.at(os.path.realpath(name))
            or [row for path, row in self._by_path.items() if path.endswith(end)]
        )


def resolve(context: ReportContext, *names: str) -> list[str]:
    """The graph's paths for these FILE arguments."""
    index = FileIndex(context, names)
    return [index.meant(name)["path"] for name in names]


def _is_file(path: str | Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  (Path.is_file raises on a name that is too long.)


def _normal(name: str) -> str:
    return posixpath.normpath(storable(name).replace("\\", "/"))


def base_name(name: str) -> str:
    return posixpath.basename(_normal(name))
