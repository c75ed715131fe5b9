"""Makes a `BuildPlan` from the reply of CMake's File API, for generators other than ninja.

The reply, in `.cmake/api/v1/reply`, exists only if a tool has asked for it. It describes each target and what
that links, but no custom commands.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from incgraph.build.cmake_objects import cmake_target
from incgraph.build.system.cmake_script import commands
from incgraph.build.system.documents import document
from incgraph.build.system.model import CMAKE_TYPES, EXECUTABLE, STATIC, Binary, BuildPlan, BuildStep
from incgraph.build.system.paths import Locator
from incgraph.closure import closure
from incgraph.files import input_tracker
from incgraph.files.disk import Disk, child, is_within

# A library is linked as libz.so.1.2, and listed as libz.so.
_VERSION = re.compile(r"(?:\.\d+)+(?=(?:\.dylib)?$)")


def read_plan(disk: Disk, folder: str, locate: Locator, objects: Iterable[str]) -> BuildPlan:
    """One link step for each target. `objects` are the outputs of the compile commands.

    With no reply, the plan has no steps.
    """
    plan = BuildPlan(configured_from=_makefile_inputs(folder, locate))
    replies = f"{folder}/.cmake/api/v1/reply"
    indexes = [name for name in disk.listing(replies).files if name.startswith("index-")]
    if not indexes:
        return plan
    # A run of CMake that is under way leaves two indexes. The later one has the greater name.
    with document(child(replies, max(indexes))) as index:
        reply_of_kind = {each["kind"]: child(replies, each["jsonFile"]) for each in index["objects"]}

    if "cmakeFiles" in reply_of_kind:
        with document(reply_of_kind["cmakeFiles"]) as files:
            sources = locate(folder, files["paths"]["source"])
            plan.configured_from = [locate(sources, each["path"]) for each in files["inputs"]]
    if "codemodel" in reply_of_kind:
        objects_by_target = _by_target(disk, objects)
        with document(reply_of_kind["codemodel"]) as model:
            sources = locate(folder, model["paths"]["source"])
            names = [each["jsonFile"] for config in model["configurations"] for each in config["targets"]]
        steps = []
        dependencies: defaultdict[str, set[str]] = defaultdict(set)
        for name in names:
            with document(child(replies, name)) as target:
                dependencies[target["id"]].update(each["id"] for each in target.get("dependencies", ()))
                if target["type"] in CMAKE_TYPES:
                    objects_of_name = objects_by_target[target["name"]]
                    steps.append((target["id"], _link_step(target, objects_of_name, sources, folder, locate)))
        plan.steps = _with_generators(steps, dependencies)
    return plan


def _with_generators(
    steps: list[tuple[str, BuildStep]], dependencies: defaultdict[str, set[str]]
) -> list[BuildStep]:
    """The steps, each with the programs that are built before it, since those may generate its code.

    Both arguments go by the ids of the targets.
    """
    programs = defaultdict(list)
    for target, step in steps:
        if step.binary and step.binary.type == EXECUTABLE:
            programs[target].append(step.outputs[0])
    completed = []
    for target, step in steps:
        earlier = closure(dependencies[target], dependencies.__getitem__)
        completed.append(step._replace(loads=[path for each in earlier for path in programs[each]]))
    return completed


def _by_target(disk: Disk, objects: Iterable[str]) -> defaultdict[str, list[str]]:
    by_target = defaultdict(list)
    for path in objects:
        if name := cmake_target(disk, path):
            by_target[name].append(path)
    return by_target


def _link_step(target: Any, objects: list[str], sources: str, folder: str, locate: Locator) -> BuildStep:
    """`target` is the JSON of one target. `sources` and `folder` are the source and build trees."""
    kind = CMAKE_TYPES[target["type"]]
    target_folder = locate(folder, target["paths"]["build"])
    inputs = [path for path in objects if is_within(path, target_folder)]
    compiled = [source["path"] for source in target.get("sources", ()) if "compileGroupIndex" in source]
    if len(compiled) > len(inputs):  # The load left some out, so no object stands for them.
        inputs += [locate(sources, path) for path in compiled]
    # An object library's objects are among the sources of the targets that take them.
    for source in target.get("sources", ()):
        if source["path"].endswith((".o", ".obj")):
            inputs.append(locate(sources, source["path"]))
    if kind != STATIC:
        fragments = target.get("link", {}).get("commandFragments", ())
        arguments = [each["fragment"].strip('"') for each in fragments if each["role"] == "libraries"]
        libraries = locate.named_in(target_folder, arguments)
        inputs += [*libraries, *(_VERSION.sub("", path) for path in libraries)]
    outputs = [locate(folder, each["path"]) for each in target["artifacts"]]
    return BuildStep(outputs, inputs, binary=Binary(str(target["name"]), kind))


def _makefile_inputs(folder: str, locate: Locator) -> list[str]:
    """What a build with makefiles was configured from. CMake lists that even with no reply."""
    path = f"{folder}/CMakeFiles/Makefile.cmake"
    input_tracker.file(path)
    if not os.path.isfile(path):
        return []
    inputs = []
    for _, arguments in commands(path):
        if arguments[:1] == ["CMAKE_MAKEFILE_DEPENDS"]:
            inputs += [locate(folder, name) for name in arguments[1:]]
    return inputs
