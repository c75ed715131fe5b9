"""CMake's File API reply as steps, for generators other than ninja. It shows no custom commands."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from incgraph.build.short_folders import target_of_short_path
from incgraph.build.system.cmake_script import commands
from incgraph.build.system.documents import document
from incgraph.build.system.model import CMAKE_TYPES, STATIC, Binary, BuildPlan, BuildStep
from incgraph.build.system.paths import Locator
from incgraph.files import input_tracker
from incgraph.files.disk import Disk, child, is_within

# A library is linked as libz.so.1.2, and listed as libz.so.
_VERSION = re.compile(r"(?:\.\d+)+(?=(?:\.dylib)?$)")
_OBJECT_FOLDER = re.compile(r".+/CMakeFiles/([^/]+)\.dir/")


def read_plan(disk: Disk, folder: str, locate: Locator, objects: Iterable[str]) -> BuildPlan:
    """With no reply, the plan has no steps."""
    plan = BuildPlan(configured_from=_makefile_inputs(folder, locate))
    replies = f"{folder}/.cmake/api/v1/reply"
    # A run that is under way leaves two; the later sorts last.
    indexes = sorted(name for name in disk.listing(replies).files if name.startswith("index-"))
    if not indexes:
        return plan
    with document(child(replies, indexes[-1])) as index:
        kinds = {each["kind"]: child(replies, each["jsonFile"]) for each in index["objects"]}
    if "cmakeFiles" in kinds:
        with document(kinds["cmakeFiles"]) as files:
            source = locate(folder, files["paths"]["source"])
            plan.configured_from = [locate(source, each["path"]) for each in files["inputs"]]
    if "codemodel" in kinds:
        by_target: defaultdict[str, list[str]] = defaultdict(list)
        for path in objects:
            found = _OBJECT_FOLDER.match(path)
            if name := found[1] if found else target_of_short_path(disk, path):
                by_target[name].append(path)
        with document(kinds["codemodel"]) as model:
            source = locate(folder, model["paths"]["source"])
            names = [each["jsonFile"] for config in model["configurations"] for each in config["targets"]]
        for name in names:
            with document(child(replies, name)) as target:
                plan.steps += _steps(target, source, folder, locate, by_target)
    return plan


def _steps(
    target: Any, source: str, folder: str, locate: Locator, objects: defaultdict[str, list[str]]
) -> list[BuildStep]:
    if not (kind := CMAKE_TYPES.get(target["type"])):
        return []
    home = locate(folder, target["paths"]["build"])
    inputs = [path for path in objects[target["name"]] if is_within(path, home)]
    # An object library's objects are among the sources of those who take them.
    inputs += [
        locate(source, each["path"])
        for each in target.get("sources", ())
        if each["path"].endswith((".o", ".obj"))
    ]
    if kind != STATIC:
        fragments = target.get("link", {}).get("commandFragments", ())
        words = [each["fragment"] for each in fragments if each["role"] == "libraries"]
        libraries = locate.named_in(home, [word.strip('"') for word in words])
        inputs += [*libraries, *(_VERSION.sub("", path) for path in libraries)]
    outputs = [locate(folder, each["path"]) for each in target["artifacts"]]
    return [BuildStep(outputs, inputs, binary=Binary(str(target["name"]), kind))]


def _makefile_inputs(folder: str, locate: Locator) -> list[str]:
    input_tracker.file(path := f"{folder}/CMakeFiles/Makefile.cmake")
    lists = [words for _, words in commands(path)] if os.path.isfile(path) else []
    return [
        locate(folder, name)
        for words in lists
        if words[:1] == ["CMAKE_MAKEFILE_DEPENDS"]
        for name in words[1:]
    ]
