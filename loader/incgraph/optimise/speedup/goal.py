"""What a plan is to make fast: one clean build, or that and the rebuilds after the recent commits."""

from collections.abc import Iterable
from functools import reduce
from operator import or_

from incgraph.errors import InputError
from incgraph.files.project import Project
from incgraph.reports.churn import recent_churn
from incgraph.reports.report import ReportContext

_REPLAYED_COMMITS = 300
_CLEAN_BUILD = 1

Builds = int
"""A set of builds, with one bit for each."""


class Goal:
    """Replays the recent commits on today's includes. With `for_edits`, a history is required."""

    def __init__(self, context: ReportContext, project: Project, *, for_edits: bool) -> None:
        self.for_edits = for_edits
        self.commits = 0  # How many were read. Some of them rebuild nothing.
        self.warnings: list[str] = []
        self._show = project.show
        self._commits_of: dict[str, Builds] = {}  # By a file's path in the graph.
        try:
            churn, self.commits = recent_churn(context, _REPLAYED_COMMITS)
        except InputError as error:
            if for_edits:
                raise InputError(f"--for edits replays the project's git history, and {error}") from error
            return
        self.warnings = churn.warnings
        hashes = sorted({commit for commits in churn.changed_by.values() for commit in commits})
        bit_of = {commit: 1 << index for index, commit in enumerate(hashes)}
        for path, commits in churn.changed_by.items():
            self._commits_of[path] = sum(bit_of[commit] for commit in commits)
        if for_edits and not hashes:
            self.warnings.append("No recent commit edits a file of this build, so only a clean build counts.")

    def commits_that_edit(self, files: Iterable[str]) -> Builds:
        return reduce(or_, (self._commits_of.get(self._show(path), 0) for path in files), 0)

    def builds_that_compile(self, files: Iterable[str]) -> Builds:
        """Of the builds that count, those in which a job that reads these files runs."""
        if not self.for_edits:
            return _CLEAN_BUILD
        rebuilds = self.commits_that_edit(files) << 1  # The lowest bit is the clean build's.
        return _CLEAN_BUILD | rebuilds
