"""Turns a ninja manifest into a `BuildPlan`: one step for each build statement.

Ninja knows only files, so which steps link a target, and what that is called, depends on who wrote the
manifest. CMake and GN show it in the names of their rules, and Meson lists it elsewhere. In any other
manifest, a step that makes a program or a library from objects counts as a target.
"""

import os
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial

from incgraph.build.records.depfiles import parse_depfile
from incgraph.build.records.deps_log import Deps, read_deps_log
from incgraph.build.records.kinds import LOG
from incgraph.build.system.manifest import BuildStatement, Manifest, read_manifest
from incgraph.build.system.model import (
    CMAKE_TYPES,
    EXECUTABLE,
    MODULE,
    SHARED,
    STATIC,
    Binary,
    BuildPlan,
    BuildStep,
)
from incgraph.build.system.paths import Locator
from incgraph.errors import FileError, InputError, cause_of
from incgraph.files import input_tracker
from incgraph.files.disk import Disk, child
from incgraph.files.text import read_text

_MANIFEST = "build.ninja"
_CMAKE_RULE = re.compile(r"\w+?_(EXECUTABLE|STATIC_LIBRARY|SHARED_LIBRARY|MODULE_LIBRARY)_LINKER__(.+)")
_CMAKE_FOLDER = re.compile(r"(?:^|[/\\])CMakeFiles[/\\]([^/\\]+)\.dir(?:[/\\][^/\\]+)?$")
# The rules of a toolchain other than the default one have its name in front.
_GN_RULE = re.compile(r"(?:(.+?)_)??(link|alink|solink|solink_module)")
_GN_TYPES = {"link": EXECUTABLE, "alink": STATIC, "solink": SHARED, "solink_module": MODULE}
# The name of a library, or of a program with no suffix or a usual one.
_LINKED_FILE = re.compile(
    r"(?:lib(?=.+\.(?:a|so|dylib)))?(?P<name>.+?)"
    r"(?:(?P<static>\.a|\.lib)|(?P<shared>\.so(?:\.\d+)*|\.dylib|\.dll)|\.exe|\.elf|\.out)?"
)


def manifests_in(disk: Disk, folder: str) -> list[str]:
    """The names of the manifests in `folder`.

    Ninja Multi-Config writes one for each configuration, and its `build.ninja` only repeats one of them.
    """
    input_tracker.file(child(folder, _MANIFEST))
    names = disk.listing(folder).files
    configurations = [
        name
        for name in sorted(names)
        if name.startswith("build-")
        and os.path.isfile(f"{folder}/CMakeFiles/impl-{name.removeprefix('build-')}")
    ]
    if configurations:
        return configurations
    return [_MANIFEST] if _MANIFEST in names else []


def read_manifests(disk: Disk, folder: str) -> Iterator[Manifest]:
    """Each ninja manifest in `folder` that can be parsed."""
    for name in manifests_in(disk, folder):
        with suppress(FileError):
            yield read_manifest(folder, name)


def read_plan(
    folder: str, names: list[str], locate: Locator, objects: Container[str], declared: Mapping[str, Binary]
) -> BuildPlan:
    """The steps of all the manifests `names` in `folder`.

    `objects` are the outputs of the compile commands. `declared` are the binaries, by the file that each
    links, of a build system that lists them elsewhere.
    """
    plan = BuildPlan()
    for name in names:
        _ManifestReader(folder, name, locate, objects, declared).add_to(plan)
    return plan


class _ManifestReader:
    """Makes the steps of one manifest."""

    def __init__(
        self, folder: str, name: str, locate: Locator, objects: Container[str], declared: Mapping[str, Binary]
    ) -> None:
        self._folder = folder
        self._name = name
        self._objects = objects
        self._declared = declared
        self._manifest = read_manifest(folder, name)
        self._path = cache(partial(locate, folder))
        builddir = self._manifest.variables.get("builddir", "")
        self._log_folder = os.path.normpath(locate.joined(folder, builddir))
        rules = {edge.rule for edge in self._manifest.edges}
        is_cmakes = any("_LINKER__" in rule for rule in rules)
        self._is_gns = "gn" in rules
        self._is_handwritten = not (is_cmakes or self._is_gns or declared)

    def add_to(self, plan: BuildPlan) -> None:
        steps = self._steps()
        plan.steps += steps
        plan.defaults += map(self._path, self._manifest.defaults)
        plan.log = child(self._log_folder, LOG)
        plan.configured_from += sorted(self._configured_from(steps))

    def _steps(self) -> list[BuildStep]:
        """With C++ modules, a scan of all sources writes a dyndep file, on which every object depends.

        Taken at its word, any change would seem to rebuild everything. So the step that writes such a file
        keeps its inputs only as order-only ones, and the dependencies that the file lists are added instead.
        """
        edges = self._manifest.edges
        dyndep_names = {edge.value("dyndep") for edge in edges if "dyndep" in edge.bindings}
        dyndep_files = {self._path(name) for name in dyndep_names if name}
        additions = {
            self._path(edge.outputs[0]): edge
            for file in sorted(dyndep_files)
            for edge in self._read_dyndep(file)
        }
        steps = []
        for edge in edges:
            step = self._step(edge, additions)
            if dyndep_files and not dyndep_files.isdisjoint(step.outputs):
                step = step._replace(inputs=(), after=[*step.inputs, *step.after])
            steps.append(step)
        return steps

    def _configured_from(self, steps: list[BuildStep]) -> set[str]:
        """The manifest, and the inputs of the step that writes it again."""
        files = {self._path(self._name)}
        for _ in range(2):  # GN's manifest is an alias of the stamp file that its step makes.
            files |= {each for step in steps if not files.isdisjoint(step.outputs) for each in step.inputs}
        if self._is_handwritten:
            files |= {edge.file for edge in self._manifest.edges}
        return files

    def _step(self, edge: BuildStatement, additions: Mapping[str, BuildStatement]) -> BuildStep:
        path = self._path
        outputs = [*map(path, edge.outputs)]
        inputs = [*map(path, edge.explicit), *map(path, edge.implicit)]
        after = [*map(path, edge.order_only)]
        if addition := additions.get(outputs[0]):
            outputs += map(path, addition.outputs[1:])
            inputs += map(path, addition.implicit)
        if edge.rule == "phony":
            return BuildStep(outputs, inputs, after, alias=True)
        if outputs[0] in self._objects:  # Its headers are known from the include graph.
            return BuildStep(outputs, inputs, after)
        if binary := self._binary(edge, outputs[0], inputs):
            return BuildStep(outputs, inputs, after, binary, loads=self._loaded_libraries(edge, inputs))
        return BuildStep(outputs, [*inputs, *map(path, self._discovered_inputs(edge))], after)

    def _binary(self, edge: BuildStatement, output: str, inputs: list[str]) -> Binary | None:
        """The target that `edge` links, if it links one."""
        if self._declared:
            return self._declared.get(output)
        if rule := _CMAKE_RULE.fullmatch(edge.rule):
            return Binary(_cmake_name(edge, rule[2]), CMAKE_TYPES[rule[1]])
        if self._is_gns and (rule := _GN_RULE.fullmatch(edge.rule)):
            return _gn_binary(os.path.relpath(edge.file, self._folder), _GN_TYPES[rule[2]])
        if self._is_handwritten and any(each in self._objects or each.endswith(".a") for each in inputs):
            return _binary_by_file_name(os.path.relpath(output, self._folder))
        return None

    def _loaded_libraries(self, edge: BuildStatement, inputs: list[str]) -> list[str]:
        """With CMake's LINK_DEPENDS_NO_SHARED, shared libraries are on the command line alone."""
        arguments = edge.value("LINK_LIBRARIES").split()
        libraries = {self._path(each.strip('"')) for each in arguments if not each.startswith("-")}
        return sorted(libraries - set(inputs))

    def _discovered_inputs(self, edge: BuildStatement) -> list[str]:
        """What a generator's depfile says that it read, such as the `.proto` files that one imports."""
        if "_SCAN__" in edge.rule:  # CMake's scan for modules lists headers, as a compile does.
            return []
        name = edge.value("depfile")
        if not name:
            return []
        depfile = self._path(name)
        input_tracker.file(depfile)
        if not os.path.isfile(depfile):  # With `deps`, ninja moves its content into the deps log.
            deps = self._deps_log.get(edge.outputs[0]) if edge.value("deps") else None
            return deps.names if deps else []
        try:
            return [each for inputs in parse_depfile(read_text(depfile)).values() for each in inputs]
        except InputError as error:
            raise FileError(depfile, cause_of(error)) from error

    @cached_property
    def _deps_log(self) -> Mapping[str, Deps]:
        log = child(self._log_folder, ".ninja_deps")
        input_tracker.file(log)
        try:
            return read_deps_log(log) if os.path.isfile(log) else {}
        except FileError:  # Only imports among a generator's inputs are lost, and those count as unknown.
            return {}

    def _read_dyndep(self, path: str) -> list[BuildStatement]:
        """It has the syntax of a manifest, and exists only after a build."""
        input_tracker.file(path)
        return read_manifest(self._folder, path).edges if os.path.isfile(path) else []


def _cmake_name(edge: BuildStatement, end_of_rule: str) -> str:
    """The target's name, from its folder of objects, or else from the name of its link rule.

    That ends in `TARGET_CONFIGURATION`, with each unusual character as a dot and two hex digits.
    """
    if folder := _CMAKE_FOLDER.search(edge.value("OBJECT_DIR")):
        return folder[1]
    encoded = end_of_rule.removesuffix("_" + (edge.value("CONFIG") or edge.value("CONFIGURATION")))
    return re.sub(r"\.([0-9a-f]{2})", lambda found: chr(int(found[1], 16)), encoded)


def _gn_binary(ninja_file: str, kind: str) -> Binary:
    """GN gives each target a file of its own: `obj/net/util.ninja` for `//net:util`."""
    folder, _, name = ninja_file.removesuffix(".ninja").rpartition("/")
    return Binary(name, kind, re.sub(r"(^|/)obj(?=/|$)", "", folder, count=1).lstrip("/"))


def _binary_by_file_name(output: str) -> Binary | None:
    folder, _, file_name = output.rpartition("/")
    parts = _LINKED_FILE.fullmatch(file_name)
    if not parts:
        return None
    if parts["static"]:
        return Binary(parts["name"], STATIC, folder)
    if parts["shared"]:
        return Binary(parts["name"], SHARED, folder)
    if "." in parts["name"]:  # Any other suffix, such as `.map`, is not a program's.
        return None
    return Binary(parts["name"], EXECUTABLE, folder)
