"""Works out what a test needs, from the paths in its command and the folder in which it runs.

A test needs the files that it names, and whatever lies in a folder that it names or runs in. The folders are
kept as paths and not as lists of files, so that they also cover a file that is added or deleted later.
"""

import os
import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from incgraph.build.system import BuildPlan, TestCommand
from incgraph.files.disk import ancestry, is_within, parent
from incgraph.files.project import Project

_FROM_FIRST_WILDCARD = re.compile(r"/[^/]*[*?].*")


class Needs(NamedTuple):
    """A change to any of these is a reason to run a test again."""

    files: set[str]  # Absolute paths.
    folders: set[str]  # As in `Test.folders`.


class NeedsFinder:
    """Finds the needs of the tests of one build folder."""

    def __init__(self, plan: BuildPlan, build_folder: str, project: Project) -> None:
        self._build_folder = build_folder
        self._project = project
        steps = [step for step in plan.steps if not step.alias]
        self._built = plan.built()
        self._binaries = {step.outputs[0] for step in steps if step.binary}
        self._loads = {path: step.loads for step in steps if step.loads for path in step.outputs}

    def of(self, test: TestCommand) -> Needs:
        files: set[str] = set()
        folders = self._source_folders(test.working_folder)
        for path in test.paths:
            if path in self._built or (self._project.holds(path) and os.path.isfile(path)):
                files.update([path, *self._loads.get(path, ())])
            elif outputs := self._outputs_by_folder.get(path):
                folders.add(path)
                # Relinked binaries are matched with the folder later. The graph has no node for generated
                # data, so a folder that holds only that is spelled out.
                if self._binaries.isdisjoint(outputs):
                    files.update(outputs)
            else:
                folders |= self._source_folders(path)
        return Needs(files, {self._stored(folder) for folder in folders})

    @cached_property
    def _outputs_by_folder(self) -> dict[str, list[str]]:
        """What the build writes in each folder, or anywhere below it."""
        outputs = defaultdict(list)
        for path in self._built:
            for folder in ancestry(parent(path)):
                outputs[folder].append(path)
        return outputs

    def _source_folders(self, path: str) -> set[str]:
        """The folders outside the build tree that `path` stands for: itself, and where it leads if a link.

        `cases/*.txt` stands for `cases`. A missing path of the project counts too, since the change in
        question may be the one that deleted it.
        """
        if not os.path.exists(path):
            path = _FROM_FIRST_WILDCARD.sub("", path)
        if os.path.isdir(path):
            folders = {path, os.path.realpath(path)}
        elif self._project.holds(path):
            folders = {path}
        else:
            return set()
        return {folder for folder in folders if not self._is_in_build_tree(folder)}

    def _is_in_build_tree(self, path: str) -> bool:
        is_in_source_build = is_within(self._project.root, self._build_folder)
        return is_within(path, self._build_folder) and not is_in_source_build

    def _stored(self, folder: str) -> str:
        return "." if folder == self._project.root else self._project.show(folder)
