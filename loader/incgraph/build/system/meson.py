"""Reads the lists of targets and tests that Meson writes into `meson-info/` in a build folder."""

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
# Meson fills these with the folders of the libraries that a test's program links, which are known anyway.
_LIBRARY_PATHS = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")


class Meson:
    """What Meson says about one build folder, which is nothing if the folder is not Meson's."""

    def __init__(self, folder: str, locate: Locator) -> None:
        self.binaries: dict[str, Binary] = {}  # By the file that each links.
        self._folder = folder
        self._locate = locate
        self._outputs: dict[str, list[str]] = {}  # By the id of a target.

    def read_targets(self) -> None:
        """Fills `binaries`. Call it before `tests`, which refer to the targets."""
        path = self._path_of_list("targets")
        if not path:
            return
        with document(path) as targets:
            for target in targets:
                outputs = [self._locate(self._folder, name) for name in target["filename"]]
                self._outputs[target["id"]] = outputs
                if kind := _TYPES.get(target["type"]):
                    subfolder = os.path.relpath(outputs[0], self._folder).rpartition("/")[0]
                    self.binaries[outputs[0]] = Binary(str(target["name"]), kind, subfolder)

    def tests(self) -> list[TestCommand]:
        """Each test, with the paths in its command and environment, and those of the targets it needs."""
        path = self._path_of_list("tests")
        if not path:
            return []
        found = []
        with document(path) as tests:
            for test in tests:
                folder = self._locate(self._folder, test.get("workdir") or ".")
                values = [value for name, value in test.get("env", {}).items() if name not in _LIBRARY_PATHS]
                paths = self._locate.named_in(folder, [*test["cmd"], *values])
                for target in test.get("depends", ()):
                    paths += self._outputs.get(target, ())
                found.append(TestCommand(str(test["name"]), "meson", paths, folder))
        return found

    def _path_of_list(self, name: str) -> str | None:
        path = f"{self._folder}/meson-info/intro-{name}.json"
        input_tracker.file(path)
        return path if os.path.isfile(path) else None
