"""The user's CMake build folder, which is only read, and copies of it that are configured elsewhere."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from incgraph.build.compiler import CompilerRun, run_compiler
from incgraph.build.path_map import PathMap
from incgraph.build.system import Links, Locator, read_links
from incgraph.errors import InputError
from incgraph.files.disk import Disk, is_within
from incgraph.files.text import read_text

_CACHE = "CMakeCache.txt"
_CACHE_ENTRY = re.compile(r'^(?P<name>"[^"\n]*"|[^#/:\n][^:\n]*):(?P<type>\w+)=(?P<value>.*)$', re.M)
_SEARCH_PATHS = ("CMAKE_PREFIX_PATH", "CMAKE_MODULE_PATH", "CMAKE_FIND_ROOT_PATH")
_COMPILER_SETTING = re.compile(r'^set\(CMAKE_(?:C|CXX)_COMPILER_(?:ID|VERSION) "(.*)"\)', re.M)
_CONFIGURING_SECONDS = 3600
_LINES_OF_AN_ERROR = 8


class ConfigureError(InputError):
    """CMake failed in the scratch folder."""


class _CacheEntry(NamedTuple):
    type: str
    value: str


class CMakeFolder:
    """A configured build folder."""

    def __init__(self, top: str) -> None:
        self.top = top
        entries = _CACHE_ENTRY.finditer(read_text(f"{top}/{_CACHE}"))
        self._cache = {found["name"]: _CacheEntry(found["type"], found["value"]) for found in entries}
        self.sources = self.setting("CMAKE_HOME_DIRECTORY")  # The top of the sources, as CMake spells it.
        self.real_sources = os.path.realpath(self.sources)
        own_include = self.setting("CMAKE_PROJECT_INCLUDE")
        self.own_includes = [os.path.join(self.sources, name) for name in own_include.split(";") if name]

    @staticmethod
    def is_at(folder: str) -> bool:
        return os.path.isfile(f"{folder}/{_CACHE}")

    def setting(self, name: str) -> str:
        return self._cache[name].value if name in self._cache else ""

    def configuration(self) -> str:
        """The compiler and the build type, as in "GNU 12.2.0 Debug"."""
        version = ".".join(
            self.setting(f"CMAKE_CACHE_{part}_VERSION") for part in ("MAJOR", "MINOR", "PATCH")
        )
        descriptions = sorted(Path(self.top, "CMakeFiles").glob(f"{version}*/CMakeC*Compiler.cmake"))
        described = [_COMPILER_SETTING.findall(read_text(str(path))) for path in descriptions]
        compiler: list[str] = next(filter(None, reversed(described)), [])  # That of C++, if there is one.
        return " ".join([*compiler, self.setting("CMAKE_BUILD_TYPE")]).strip()

    def run(self, program: str, arguments: list[str], folder: str, timeout: float) -> CompilerRun:
        """Runs the build's own `cmake` or `ctest`."""
        beside_cmake = os.path.join(os.path.dirname(self.setting("CMAKE_COMMAND")), program)
        return run_compiler([beside_cmake, *arguments], folder, timeout=timeout)

    def configure_copy(self, copy: str, script: str | None) -> None:
        """Configures the folder `copy` with this build's cache, and with the plan in the file `script`."""
        if not self.is_at(copy):
            os.makedirs(copy, exist_ok=True)
            Path(copy, _CACHE).write_bytes(os.fsencode(self._cache_for(copy)))
        includes = [*self.own_includes, *([script] if script else [])]
        if len(includes) > 1:  # Only CMake 3.29 and later take a list.
            joined = Path(copy, "project-includes.cmake")
            joined.write_bytes(os.fsencode("".join(f"include([=[{path}]=])\n" for path in includes)))
            includes = [str(joined)]
        arguments = ["-S", self.sources, "-B", copy, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-Wno-dev"]
        arguments += [f"-DCMAKE_PROJECT_INCLUDE={includes[0]}" if includes else "-UCMAKE_PROJECT_INCLUDE"]
        done = self.run("cmake", arguments, copy, _CONFIGURING_SECONDS)
        if done.returncode:
            printed = os.fsdecode(done.stderr)
            lines = [
                line for line in printed[max(printed.find("CMake Error"), 0) :].splitlines() if line.strip()
            ]
            raise ConfigureError(
                f"{self.top}: CMake cannot configure a copy of this build in a scratch folder\n"
                + "\n".join(lines[:_LINES_OF_AN_ERROR])
            )

    def _cache_for(self, copy: str) -> str:
        """What the build writes moves to `copy`. What it only reads stays where it is."""
        spelled = self.setting("CMAKE_CACHEFILE_DIR")
        own_folder = re.compile(re.escape(spelled) + r'(?=[/;"\s]|$)')
        is_among_sources = is_within(self.real_sources, self.top)
        lines = []
        for name, (entry_type, value) in self._cache.items():
            if is_among_sources:
                moves = name == "CMAKE_CACHEFILE_DIR" or name.endswith(("_BINARY_DIR", "_BASE_DIR"))
            else:
                moves = not _is_input(name, value)
            moved = own_folder.sub(lambda _: copy, value) if moves else value
            if name == "FETCHCONTENT_BASE_DIR" and not is_within(moved, copy):
                moved = f"{copy}/_deps"  # Dependencies are built there, wherever it is.
            lines.append(f"{name}:{entry_type}={moved or self._fetched_sources(name)}\n")
        return "".join(lines)

    def _fetched_sources(self, name: str) -> str:
        """The value that spares FetchContent a second download, for the entry that takes it."""
        if not name.startswith("FETCHCONTENT_SOURCE_DIR_"):
            return ""
        dependency = name.removeprefix("FETCHCONTENT_SOURCE_DIR_").lower()
        folder = f"{self.setting('FETCHCONTENT_BASE_DIR')}/{dependency}-src"
        return folder if os.path.isdir(folder) else ""


def links_of_copy(copy: str) -> Links:
    """The links of a configured copy, with real paths."""
    return read_links([os.path.realpath(copy)], Disk(), Locator(PathMap()), ())


def _is_input(name: str, value: str) -> bool:
    """Whether a cache entry names what a package manager may have put into the build folder."""
    if name in _SEARCH_PATHS or os.path.isfile(value):
        return True
    return name.endswith("_DIR") and name != "CMAKE_CACHEFILE_DIR" and _is_package_folder(name, value)


def _is_package_folder(name: str, folder: str) -> bool:
    package = name.removesuffix("_DIR")
    return any(
        os.path.isfile(f"{folder}/{file}")
        for file in (f"{package}Config.cmake", f"{package.lower()}-config.cmake")
    )
