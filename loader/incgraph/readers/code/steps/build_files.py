"""Tells the input tracker what each compile database was generated from, and how to generate it again."""

import os
from collections.abc import Mapping, Sequence

from incgraph.build.system import BuildPlan, generations
from incgraph.build.units import TranslationUnit
from incgraph.files import input_tracker
from incgraph.files.disk import is_within
from incgraph.files.project import Project
from incgraph.readers.options import ReadOptions


def track_build_files(
    databases: Mapping[str, Sequence[TranslationUnit]],
    plans: Mapping[str, BuildPlan],
    project: Project,
    options: ReadOptions,
) -> None:
    """`databases` has the units of each database by its path, and `plans` go by their build folder."""
    directories = {path: {unit.directory for unit in units} for path, units in databases.items()}
    for folder, plan in plans.items():
        its_databases = [path for path in databases if any(is_within(at, folder) for at in directories[path])]
        if not its_databases:
            continue
        build_files = _build_files(folder, plan, project, built_elsewhere=bool(options.path_map))
        for generation in generations(folder, its_databases, build_files):
            # A build that was made under another path cannot be generated again under this one.
            input_tracker.generation(generation._replace(command=None) if options.path_map else generation)


def _build_files(folder: str, plan: BuildPlan, project: Project, *, built_elsewhere: bool) -> list[str]:
    """Those of the plan's build files that can be judged on this machine."""

    def counts(path: str) -> bool:
        if os.path.isfile(path):
            return project.holds(path) or not built_elsewhere
        # It was deleted, unless it is only a name in the build's rules, or a file of another machine.
        return project.holds(path) and not is_within(path, folder) and not os.path.exists(path)

    return sorted(filter(counts, plan.build_files()))
