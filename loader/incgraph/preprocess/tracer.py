"""Answers "what would these units include, if these files were replaced?", again and again.

A load traces the build once, with `exact.trace_units`. A search for edits asks hundreds of times, each time
with a slightly different overlay. `Tracer` serves that: it keeps the interpreter in this process, so a file
that the overlay leaves alone is read only once, and it gives a plain list of includes for each unit.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from incgraph.bitsets import members
from incgraph.build.compiler import Overlay
from incgraph.build.include_paths import IncludePaths
from incgraph.build.units import TranslationUnit
from incgraph.files.project import Project
from incgraph.preprocess.exact import TracedBuild, trace_units
from incgraph.preprocess.includes import TakenInclude
from incgraph.preprocess.interpreter import Session
from incgraph.workers import Workers


class UnitIncludes(NamedTuple):
    """Everything that one translation unit includes, directly or transitively, system headers too."""

    steps: list[TakenInclude]  # The include lines that it carries out, in no particular order.
    files: set[str]  # The real paths that it reads, its source among them.
    failure: str | None  # Why it could not be preprocessed. It then has no steps.


class Tracer:
    """Traces a project's units under changing overlays. Use it in a `with`, which ends its processes."""

    def __init__(self, project: Project, include_dirs: Iterable[Path] = ()) -> None:
        """`include_dirs` are the folders that `load -I` adds to the include path of every unit."""
        self._paths = IncludePaths(project, [os.path.realpath(each) for each in include_dirs], system=False)
        self._workers = Workers()
        self._session = Session()

    def __enter__(self) -> Self:
        self._workers.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._workers.__exit__(*exception)

    def trace(self, units: Sequence[TranslationUnit], overlay: Overlay | None = None) -> list[UnitIncludes]:
        """The includes of each of `units`, in the same order, with `overlay` laid over the disk."""
        # A unit's bit in the result is then its position in `units`.
        renumbered = [unit._replace(number=position) for position, unit in enumerate(units)]
        traced = self.trace_together(renumbered, overlay or {})
        results = [UnitIncludes([], {unit.source}, traced.failures.get(unit.number)) for unit in renumbered]
        for group, taken_by in traced.taken.items():
            # A file that only `__has_include` asked for is not read.
            includes = [include for include in group if not include.probes]
            files = [include.included for include in includes if isinstance(include.included, str)]
            for position in members(taken_by).tolist():
                results[position].steps.extend(includes)
                results[position].files.update(files)
        return results

    def trace_together(self, units: Sequence[TranslationUnit], overlay: Overlay) -> TracedBuild:
        """Each include with the units that take it. `units` must be sorted by number."""
        return trace_units(units, self._paths, self._workers, overlay=overlay, session=self._session)

    def reads_alike(self, path: str, old: bytes, new: bytes) -> bool:
        """Whether an edit leaves the includes as they are. A unit with a fallback reason may differ."""
        return self._session.reads_alike(path, old, new)
