"""Meson's own lists of its targets and tests."""

import os

from incgraph.build.system.documents import document
from incgraph.build.system.model import EXECUTABLE, MODULE, SHARED, STATIC, Binary, TestCommand
from incgraph.build.system.paths import Locator
from incgraph.files import input_tracker

_TYPES = {
    "executable": EXECUTABLE,
    "static library": STATIC,
    "shared library": SHARED,
    "shared module": MODULE,
}


class Meson:
    """Empty for a folder that is not Meson's."""

    def __init__(self, folder: str, locate: Locator) -> None:
        self._folder, self._locate = folder, locate
        self._outputs: dict[str, list[str]] = {}
        self.binaries: dict[str, Binary] = {}  # By output.

    def read_targets(self) -> None:
        if not (path := self._list("targets")):
            return
        with document(path) as targets:
            for target in targets:
                outputs = [self._locate(self._folder, name) for name in target["filename"]]
                self._outputs[target["id"]] = outputs
                if kind := _TYPES.get(target["type"]):
                    home = os.path.relpath(outputs[0], self._folder).rpartition("/")[0]
                    self.binaries[outputs[0]] = Binary(str(target["name"]), kind, home)

    def tests(self) -> list[TestCommand]:
        if not (path := self._list("tests")):
            return []
        found = []
        with document(path) as tests:
            for test in tests:
                folder = self._locate(self._folder, test.get("workdir") or ".")
                paths = self._locate.named_in(folder, [*test["cmd"], *test.get("env", {}).values()])
                paths += [
                    path for needed in test.get("depends", ()) for path in self._outputs.get(needed, ())
                ]
                found.append(TestCommand(str(test["name"]), "meson", paths))
        return found

    def _list(self, name: str) -> str | None:
        input_tracker.file(path := f"{self._folder}/meson-info/intro-{name}.json")
        return path if os.path.isfile(path) else None
