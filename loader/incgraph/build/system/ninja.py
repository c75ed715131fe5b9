"""Ninja's graph as steps, with the names that CMake, Meson and GN give to what they link."""

import os
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from functools import cache

from incgraph.build.records.depfiles import parse_depfile
from incgraph.build.records.deps_log import Deps, read_deps_log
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
_LINKED = re.compile(
    r"(?:lib(?=.+\.(?:a|so|dylib)))?(.+?)(?:(\.a|\.lib)|(\.so(?:\.\d+)*|\.dylib|\.dll)|\.exe|\.elf|\.out)?"
)


def manifests_in(disk: Disk, folder: str) -> list[str]:
    """Ninja Multi-Config writes one for each configuration, and its `build.ninja` repeats one of them."""
    input_tracker.file(child(folder, _MANIFEST))
    names = disk.listing(folder).files
    configurations = [
        name
        for name in sorted(names)
        if name.startswith("build-") and os.path.isfile(f"{folder}/CMakeFiles/impl-{name[6:]}")
    ]
    return configurations or [_MANIFEST] * (_MANIFEST in names)


def read_manifests(disk: Disk, folder: str) -> Iterator[Manifest]:
    """Each ninja manifest in `folder` that can be parsed."""
    for name in manifests_in(disk, folder):
        with suppress(FileError):
            yield read_manifest(folder, name)


def read_plan(
    folder: str, names: list[str], locate: Locator, objects: Container[str], declared: Mapping[str, Binary]
) -> BuildPlan:
    """`declared` are the binaries, by output, of a system that lists them elsewhere."""
    plan = BuildPlan()
    for name in names:
        _ManifestReader(folder, read_manifest(folder, name), locate, objects, declared).add_to(plan, name)
    return plan


class _ManifestReader:
    def __init__(
        self,
        folder: str,
        manifest: Manifest,
        locate: Locator,
        objects: Container[str],
        declared: Mapping[str, Binary],
    ) -> None:
        self.folder, self.manifest, self.objects, self.declared = folder, manifest, objects, declared
        self.path = cache(lambda name: locate(folder, name))
        self.state = os.path.normpath(locate.joined(folder, manifest.variables.get("builddir", "")))
        self.recorded = cache(self._recorded)
        rules = {edge.rule for edge in manifest.edges}
        self.gn = "gn" in rules
        self.handwritten = not (self.gn or declared or any("_LINKER__" in rule for rule in rules))

    def add_to(self, plan: BuildPlan, name: str) -> None:
        edges, path = self.manifest.edges, self.path
        # A scan for modules runs on any change and seems to feed every object. What it found is the truth.
        scans = {
            path(found) for edge in edges if "dyndep" in edge.bindings and (found := edge.value("dyndep"))
        }
        scanned = {path(edge.outputs[0]): edge for scan in sorted(scans) for edge in self._scanned(scan)}
        steps = [self._step(edge, scanned) for edge in edges]
        steps = [
            step._replace(inputs=(), after=[*step.inputs, *step.after])
            if scans and not scans.isdisjoint(step.outputs)
            else step
            for step in steps
        ]
        plan.steps += steps
        plan.defaults += map(path, self.manifest.defaults)
        plan.log = child(self.state, ".ninja_log")
        wanted = {path(name)}
        for _ in range(2):  # GN's manifest is an alias of the stamp that its step makes.
            wanted.update(*[step.inputs for step in steps if not wanted.isdisjoint(step.outputs)])
        plan.configured_from += sorted(wanted | {edge.file for edge in edges if self.handwritten})

    def _step(self, edge: BuildStatement, scanned: Mapping[str, BuildStatement]) -> BuildStep:
        path = self.path
        outputs = [*map(path, edge.outputs)]
        inputs = [*map(path, edge.explicit), *map(path, edge.implicit)]
        after = [*map(path, edge.order_only)]
        if more := scanned.get(outputs[0]):
            outputs += map(path, more.outputs[1:])
            inputs += map(path, more.implicit)
        if edge.rule == "phony" or outputs[0] in self.objects:
            return BuildStep(outputs, inputs, after, alias=edge.rule == "phony")
        if binary := self._binary(edge, outputs[0], inputs):
            return BuildStep(outputs, inputs, after, binary, loads=self._loaded(edge, inputs))
        return BuildStep(outputs, [*inputs, *map(path, self._discovered(edge))], after)

    def _binary(self, edge: BuildStatement, output: str, inputs: list[str]) -> Binary | None:
        if self.declared:
            return self.declared.get(output)
        if rule := _CMAKE_RULE.fullmatch(edge.rule):
            return Binary(_cmake_name(edge, rule[2]), CMAKE_TYPES[rule[1]])
        if self.gn and (rule := _GN_RULE.fullmatch(edge.rule)):
            # Each target has a file of its own: obj/net/util.ninja for //net:util.
            home, _, name = os.path.relpath(edge.file, self.folder).removesuffix(".ninja").rpartition("/")
            return Binary(name, _GN_TYPES[rule[2]], re.sub(r"(^|/)obj(?=/|$)", "", home, count=1).lstrip("/"))
        if self.handwritten and any(each in self.objects or each.endswith(".a") for each in inputs):
            home, _, name = os.path.relpath(output, self.folder).rpartition("/")
            parts = _LINKED.fullmatch(name)
            if parts and (parts[2] or parts[3] or "." not in parts[1]):
                return Binary(parts[1], STATIC if parts[2] else SHARED if parts[3] else EXECUTABLE, home)
        return None

    def _loaded(self, edge: BuildStatement, inputs: list[str]) -> list[str]:
        """With CMake's LINK_DEPENDS_NO_SHARED, shared libraries are on the command line alone."""
        words = edge.value("LINK_LIBRARIES").split()
        return sorted({self.path(word.strip('"')) for word in words if word[0] != "-"} - {*inputs})

    def _discovered(self, edge: BuildStatement) -> list[str]:
        """What a generator said that it read: the `.proto` files that one imports, or GN's own."""
        if "_SCAN__" in edge.rule or not (name := edge.value("depfile")):
            return []
        input_tracker.file(depfile := self.path(name))
        if not os.path.isfile(depfile):
            deps = self.recorded().get(edge.outputs[0]) if edge.value("deps") else None
            return deps.names if deps else []
        try:
            return [each for inputs in parse_depfile(read_text(depfile)).values() for each in inputs]
        except InputError as error:
            raise FileError(depfile, cause_of(error)) from error

    def _recorded(self) -> Mapping[str, Deps]:
        input_tracker.file(log := child(self.state, ".ninja_deps"))
        try:
            return read_deps_log(log) if os.path.isfile(log) else {}
        except FileError:  # Only imports among a generator's inputs are lost, and those count as unknown.
            return {}

    def _scanned(self, path: str) -> list[BuildStatement]:
        input_tracker.file(path)
        return read_manifest(self.folder, path).edges if os.path.isfile(path) else []


def _cmake_name(edge: BuildStatement, in_rule: str) -> str:
    if folder := _CMAKE_FOLDER.search(edge.value("OBJECT_DIR")):
        return folder[1]
    encoded = in_rule.removesuffix("_" + (edge.value("CONFIG") or edge.value("CONFIGURATION")))
    return re.sub(r"\.([0-9a-f]{2})", lambda found: chr(int(found[1], 16)), encoded)
