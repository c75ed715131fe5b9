"""The build as it is: its sources with what each reads, their targets, and its links."""

import os
from collections import Counter
from functools import cache, cached_property

from incgraph.build.cmake_objects import cmake_target
from incgraph.build.path_map import PathMap
from incgraph.build.system import Links, Locator, read_links
from incgraph.build.units import language
from incgraph.files.disk import is_within
from incgraph.optimise.prover import OriginalContents, Source, own_flags, why_not_comparable
from incgraph.optimise.runs import build_folders
from incgraph.preprocess.includes import TakenInclude
from incgraph.readers.builds import OpenBuild

PRECOMPILED_BY_CMAKE = "cmake_pch."  # In the name of each file that CMake writes for a precompiled header.


class PlainBuild:
    """The translation units of an open build. `command` is the one that an error tells the user to repeat."""

    def __init__(self, opened: OpenBuild, command: str) -> None:
        self.project = opened.project
        self.originals = OriginalContents(command)
        self.sources: list[Source] = []
        self.includes: dict[Source, list[TakenInclude]] = {}
        self.unprovable: dict[Source, str] = {}  # The sources whose code cannot be compared, and why.
        self._locate = Locator(PathMap(opened.options.path_map))
        self.flags = cache(self._flags)
        self.target = cache(self._target)

        units = [unit for unit in opened.units if PRECOMPILED_BY_CMAKE not in os.path.basename(unit.path)]
        with opened.tracer() as tracer:
            traces = tracer.trace(units)
        for unit, trace in zip(units, traces, strict=True):
            source = Source(unit, frozenset(trace.files))
            self.sources.append(source)
            self.includes[source] = trace.steps
            if language(unit) not in ("c", "c++"):
                self.unprovable[source] = "it is neither C nor C++"
            elif cause := why_not_comparable(unit) or trace.failure:
                self.unprovable[source] = cause
        # The files are read now, so that a later change on disk is noticed.
        files = {path for source in self.sources for path in source.files}
        self.sizes = {path: len(self.originals.read(path)) for path in files}

    @cached_property
    def folders(self) -> list[str]:
        """The top of each build."""
        return sorted(build_folders((source.unit for source in self.sources), self.project.disk))

    @cached_property
    def links(self) -> Links:
        return read_links(self.folders, self.project.disk, self._locate, set(map(self.object, self.sources)))

    def object(self, source: Source) -> str:
        """The source's object file, as `links` spells it."""
        return self._locate.here(source.unit.output)

    def name(self, source: Source) -> str:
        return self.project.show(source.unit.source)

    def is_in_build_folder(self, path: str) -> bool:
        """Whether the build generates or fetches the file. For an in-source build it is never so."""
        return any(is_within(path, folder) for folder in self._out_of_source_folders)

    def is_compiled_twice(self, source: Source) -> bool:
        """Whether its target compiles it several times, as for several configurations."""
        return self._compilations[self.target(source), source.unit.source] > 1

    @cached_property
    def _compilations(self) -> Counter[tuple[str, str]]:
        return Counter((self.target(source), source.unit.source) for source in self.sources)

    @cached_property
    def _out_of_source_folders(self) -> list[str]:
        def has_sources(folder: str) -> bool:
            return is_within(self.project.root, folder) or os.path.exists(f"{folder}/CMakeLists.txt")

        return [folder for folder in self.folders if not has_sources(folder)]

    def _flags(self, source: Source) -> tuple[str, ...]:
        """The compiler and its flags. Sources can share a job only if these are equal."""
        return (source.unit.arguments[0], *own_flags(source.unit))

    def _target(self, source: Source) -> str:
        """The source's target. If the build names none, the folder of the object file stands in."""
        output = self.object(source)
        named = cmake_target(self.project.disk, output) or self.links.target_of.get(output)
        return named or os.path.relpath(os.path.dirname(output), self.project.root)
