"""Gives "this build, with these files replaced" to the commands that ask what a change would do.

`open_build` reads the compile databases once. The result then answers under any overlay, which maps a real
path to the content to read in its place, or to None if the file is to be absent. No file is changed:

    build = open_build([Path("build")], ReadOptions(root=Path("."), exact=True))
    overlay = {"/project/log.h": b"#pragma once"}

    facts = build.facts(overlay, {"/project/a.c": "/project/a.c"})  # All that a load of a.c would find.
    with build.tracer() as tracer:  # Only each unit's includes, and quick to repeat.
        includes = tracer.trace(build.units, overlay)

To open the build of a stored graph, use `incgraph.workspace.stored_build`.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from incgraph import readers
from incgraph.build.compiler import Overlay
from incgraph.build.units import TranslationUnit
from incgraph.facts import Fact
from incgraph.files.disk import Disk
from incgraph.files.project import Project
from incgraph.preprocess.includes import TakenInclude
from incgraph.preprocess.tracer import Tracer
from incgraph.readers import doxygen
from incgraph.readers.code.exact.left_out import system_files
from incgraph.readers.code.inputs import sort_inputs
from incgraph.readers.code.steps.databases import check_trust, read_databases, wanted_units
from incgraph.readers.options import InputKind, ReadOptions

Lenders = Mapping[str, str]
"""Sources to read, each with its *lender*: the source of the build whose commands it is read with.

Most sources are their own lender. One that the build does not have, such as a deleted one, has another.
"""


@dataclass(frozen=True)
class OpenBuild:
    """A code base whose compile commands have been read, and whose files can be read in any version."""

    project: Project
    units: list[TranslationUnit]  # Those that a load reads. A bare source tree has none.
    options: ReadOptions
    code_inputs: list[Path]  # The compile databases, source folders and source files.
    has_source_inputs: bool  # Some code is read that no compile database names.
    has_ignored_inputs: bool  # There were also depfiles, a deps log or Doxygen's output.

    def facts(self, overlay: Overlay, lenders: Lenders) -> Iterator[Fact]:
        """What a load of these sources would find under `overlay`."""
        borrowed = {source: lender for source, lender in lenders.items() if source != lender}
        options = replace(self.options, overlay=overlay, sources=frozenset(lenders), lenders=borrowed)
        return readers.read(self.code_inputs, options)

    def hidden_files(self, includes: Iterable[TakenInclude], sources: set[str]) -> set[str]:
        """The system's files among those that a tracer found, unless the load reads them too."""
        return set() if self.options.system else system_files(includes, sources, self.project)

    def tracer(self) -> Tracer:
        """A tracer for these units. It runs their compilers, so open the build with `exact`."""
        return Tracer(self.project, self.options.include_dirs)


def open_build(paths: Sequence[Path], options: ReadOptions) -> OpenBuild:
    """Opens the build that a load of `paths` would read. `options` must name the root.

    Depfiles, logs and Doxygen's output are ignored: they describe the version that was built, whatever an
    overlay says. As in a load, a command that only an untrusted settings file asks to run is refused.
    """
    assert options.root
    options.check_root()
    disk = Disk(options.overlay)
    not_doxygen = [path for path in paths if options.kind or not doxygen.claims(path)]
    inputs = sort_inputs(disk, not_doxygen, options.kind)
    project = Project(os.path.realpath(options.root), disk, options.exclude)
    units = wanted_units(read_databases(inputs, disk, options).units, project, options)
    check_trust(units, project, options)
    return OpenBuild(
        project,
        units,
        options if inputs.databases else replace(options, kind=InputKind.SOURCES),
        code_inputs=[Path(path) for path in (*inputs.databases, *inputs.folders, *inputs.files)],
        has_source_inputs=bool(inputs.folders or inputs.files),
        has_ignored_inputs=bool(inputs.depfiles or inputs.deps_logs) or len(not_doxygen) < len(paths),
    )
