"""Says which of a build's files are unity files, and which precompiled header each unit uses."""

import re
from collections.abc import Iterable, Iterator

from incgraph.build.units import TranslationUnit
from incgraph.facts import Fact, File, Note, Role, UsesPrecompiled
from incgraph.files.disk import is_within
from incgraph.prose import counted
from incgraph.readers.code.collect.collector import IncludeCollector

# A file that somebody wrote may include a `.c` file for its text alone. So only the files that CMake and
# Meson generate count, which are known by their names and by lying in the folder where the compiler runs.
_CMAKE_UNITY_FILE = r"/Unity/unity_(?:\d+|[^/]+_(?:c|cxx|cu|hip|m|mm))\.\w+"
_MESON_UNITY_FILE = r"\.p/[^/]+-unity\d+\.\w+"
_UNITY_FILE = re.compile(f"(?:{_CMAKE_UNITY_FILE}|{_MESON_UNITY_FILE})$")
# The header in which CMake lists what `target_precompile_headers` names.
_CMAKE_WRAPPER = re.compile(r"/cmake_pch[^/]*$")


def generated_facts(units: Iterable[TranslationUnit], collector: IncludeCollector) -> Iterator[Fact]:
    """The roles of generated files, and each unit's precompiled header. `collector` must be complete."""
    unity_files = set()
    for unit in units:
        is_unity_file = _UNITY_FILE.search(unit.path) and is_within(unit.path, unit.directory)
        if is_unity_file and (source := collector.keys.get(unit.source)):
            unity_files.add(source)
        if unit.precompiled and (header := collector.keys.get(unit.precompiled)):
            yield UsesPrecompiled(unit.number, header)
            if _CMAKE_WRAPPER.search(unit.precompiled):
                yield File(header, role=Role.PCH_WRAPPER)
    yield from (File(key, role=Role.UNITY_FILE) for key in sorted(unity_files))
    if unity_files:
        yield Note(
            f"Among the sources: {counted(len(unity_files), 'unity file')}. "
            "The files that they compile together are sources too."
        )
