"""Proves a split, and gives way where the compiler shows that it took too much.

The checks run in stages, the cheapest first: each part alone, the other headers alone, and then the units.
After a failure, a part gets all of the old header's includes, or a file gets the whole header, and the stages
start again. The prover's cache answers the checks that this did not touch.
"""

from contextlib import closing

from incgraph.optimise.editing.build import EditableBuild
from incgraph.optimise.editing.checks import FailedCheck, MovedText, PatchChecker, UnitCheck
from incgraph.optimise.editing.scope import EditScope
from incgraph.optimise.prover import Prover, without_sections
from incgraph.optimise.split.proposal import Proposal
from incgraph.progress import Progress


class SplitProof:
    """`tree` is the latest form of the split, also if `run` is cut short."""

    def __init__(
        self, build: EditableBuild, scope: EditScope, proposal: Proposal, progress: Progress
    ) -> None:
        self._build = build
        self._scope = scope
        self._proposal = proposal
        self._progress = progress
        self._new_files = frozenset(part.path for part in proposal.parts)
        self.tree = proposal.tree()
        self.is_proved = False
        self.failure: FailedCheck | None = None  # What could not be mended.
        self.concessions: dict[str, str] = {}  # The files that got more than they seemed to need, and why.
        self.not_proved_flipped: list[str] = []

    def run(self, prover: Prover) -> None:
        moved = MovedText(self._proposal.header, self._proposal.writer.marked_original(), self._new_files)
        checker = PatchChecker(self._build, self._scope, prover, moved)
        while failures := self._first_failures(checker):
            whole_before = set(self._proposal.includers.whole)
            short_parts = {
                part for part in self._proposal.parts if part.includes != self._proposal.blocks.includes
            }
            for failure in failures:
                files = checker.trace(self.tree, failure.check).files
                short = {part.path for part in short_parts} & files
                if failure.inconclusive or not self._give_way(failure, short, whole_before):
                    self.failure = failure._replace(reason=without_sections(failure.reason))
                    return
            self.tree = self._proposal.tree()
        self.not_proved_flipped = sorted(set(checker.not_flippable.values()))
        self.is_proved = True

    def _first_failures(self, checker: PatchChecker) -> list[FailedCheck]:
        """All those of the first stage that has any."""
        checks = checker.checks_for(self.tree, set(self.tree.contents))
        done = 0
        for stage in sorted(set(map(self._stage_of, checks))):
            failures = []
            of_stage = [(self.tree, check) for check in checks if self._stage_of(check) == stage]
            with closing(checker.run(of_stage)) as results:
                for done, failure in enumerate(results, start=done + 1):  # noqa: B020
                    self._progress("Proving the split", done, len(checks))
                    failures += [failure] if failure else []
            if failures:
                return failures
        return []

    def _stage_of(self, check: UnitCheck) -> tuple[bool, bool, bool]:
        return check.header not in self._new_files, not check.header, check.flipped

    def _give_way(self, failure: FailedCheck, short_parts: set[str], whole_before: set[str]) -> bool:
        """False if nothing is left to give. Several failures of one stage may lead to the same concession."""
        proposal, includers = self._proposal, self._proposal.includers
        path, reason = without_sections(failure.path), without_sections(failure.reason)
        if short_parts and (path == proposal.header or failure.main_file in self._new_files):
            for part in proposal.parts:
                if part.path in short_parts:
                    part.includes = proposal.blocks.includes
            return True
        may_be_whole = proposal.uses.includers - whole_before
        nearest = [each for each in (path, failure.main_file) if each in may_be_whole][:1]
        below = proposal.uses.graph.transitive_includes(failure.main_file)
        conceded = nearest or sorted(includers.direct & below & may_be_whole)
        for each in conceded:
            includers.whole.add(each)
            self.concessions.setdefault(each, reason)
        return bool(conceded)
