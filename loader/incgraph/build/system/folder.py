"""Reads one build folder, whichever build system made it. Nothing is run or written."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from incgraph.build.system import file_api, ninja
from incgraph.build.system.ctest import CTest, UnlistedTests
from incgraph.build.system.meson import Meson
from incgraph.build.system.model import BuildPlan, TestCommand
from incgraph.build.system.paths import Locator
from incgraph.errors import FileError
from incgraph.files.disk import Disk


class BuildDescription(NamedTuple):
    """What the build system's own files say about one build folder."""

    plan: BuildPlan
    tests: list[TestCommand]
    test_gaps: list[UnlistedTests]  # Why `tests` may be incomplete.
    unread: list[FileError]  # The build files that could not be used.


def read_build_folder(folder: str, disk: Disk, locate: Locator, objects: Collection[str]) -> BuildDescription:
    """The steps and the tests of the build in `folder`, whose compile commands make the files `objects`.

    The steps come from the ninja files, or failing those from CMake's File API. A damaged build file raises
    no error, since the include graph is whole without it. It is listed in `unread`.
    """
    unread: list[FileError] = []

    @contextmanager
    def optional() -> Iterator[None]:
        try:
            yield
        except FileError as error:
            unread.append(error)

    meson = Meson(folder, locate)
    with optional():
        meson.read_targets()

    plan = BuildPlan()
    with optional():
        if manifests := ninja.manifests_in(disk, folder):
            plan = ninja.read_plan(folder, manifests, locate, objects, meson.binaries)
    if not plan.steps:
        with optional():
            plan = file_api.read_plan(disk, folder, locate, objects)

    target_names = {step.outputs[0]: step.binary.name for step in plan.steps if step.binary}
    ctest = CTest(locate, target_names)
    tests: list[TestCommand] = []
    with optional():
        tests = [*meson.tests(), *ctest.tests(folder)]
    return BuildDescription(plan, tests, list(dict.fromkeys(ctest.gaps)), unread)
