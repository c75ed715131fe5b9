"""Chooses the includes of one precompiled header, for jobs that have the same flags."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence

import numpy as np

from incgraph.closure import closure
from incgraph.graph.pch_choice import PchCandidate, choose
from incgraph.optimise.prover import Group
from incgraph.optimise.speedup.plan import files_of
from incgraph.optimise.speedup.workbench import Workbench
from incgraph.reports.sizes import MIN_SHARE


class HeaderChoice:
    """Weighs the headers that many of the jobs read, and that the project's own files include.

    `spell` gives the include for a file of the project, or None if the plan cannot name that.
    """

    def __init__(self, bench: Workbench, jobs: Sequence[Group], spell: Callable[[str], str | None]) -> None:
        build = bench.build
        readers = Counter(path for job in jobs for path in files_of(job))
        files = sorted(readers)
        self._number = {path: number for number, path in enumerate(files)}
        self._bytes_read = np.array([build.sizes[path] * readers[path] for path in files], np.int64)

        # An edit of a precompiled file costs a whole build. The saving comes as often as a job is compiled.
        def builds(paths: Collection[str]) -> int:
            return bench.goal.builds_that_compile(paths).bit_count()

        builds_of_a_job = sum(builds(files_of(job)) for job in jobs) / len(jobs)
        edits = np.array([builds([path]) - 1 for path in files])  # All builds but the clean one.
        self._change_rates = edits / builds_of_a_job

        steps = {step for job in jobs for source in job.sources for step in build.includes[source]}
        direct_includes: defaultdict[str, set[str]] = defaultdict(set)
        self._include_of: dict[str, str] = {}
        for step in steps:
            path = step.included
            if not isinstance(path, str):
                continue
            direct_includes[step.includer].add(path)
            is_common = readers[path] >= max(2, MIN_SHARE * len(jobs))
            is_named_by_project = step.line and build.project.holds(step.includer)
            if not is_common or not is_named_by_project or build.is_in_build_folder(path):
                continue
            include = spell(path) if build.project.holds(path) else f"<{step.spelling[1:-1]}>"
            if include:
                # Of several spellings, every run takes the same.
                self._include_of[path] = min(include, self._include_of.get(path, include))
        self._candidates = [
            PchCandidate(path, not build.project.holds(path), readers[path] / len(jobs), has_size=True)
            for path in self._include_of
        ]
        self._brings = {path: closure([path], direct_includes.__getitem__) for path in self._include_of}

    def includes(self, barred: Collection[str]) -> dict[str, set[str]]:
        """The best includes that are not `barred`, each with the files that it brings in."""
        candidates = [each for each in self._candidates if self._include_of[each.path] not in barred]
        brings = {
            each.path: np.array([self._number[path] for path in self._brings[each.path]])
            for each in candidates
        }
        total = self._bytes_read.sum()
        chosen = choose(candidates, self._number, brings, self._bytes_read, total, self._change_rates)
        system_first = sorted(chosen, key=lambda path: not self._include_of[path].startswith("<"))
        return {self._include_of[path]: self._brings[path] for path in system_first}
