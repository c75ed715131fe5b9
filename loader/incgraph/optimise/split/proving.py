"""Proves a split, and gives way where the compiler shows that it took too much.

The checks run in stages, the cheapest first: each part alone, the other headers alone, and then the units.
After a failure, a part gets all of the old header's includes, or a file gets the whole header, and the stages
start again. The prover's cache answers the checks that this did not touch.
"""

from contextlib import closing
from enum import IntEnum

from incgraph.optimise.editing.build import EditableBuild
from incgraph.optimise.editing.checks import FailedCheck, MovedText, PatchChecker, UnitCheck
from incgraph.optimise.editing.scope import EditScope
from incgraph.optimise.prover import Prover, without_sections
from incgraph.optimise.split.proposal import Proposal
from incgraph.progress import Progress


class _Subject(IntEnum):
    """What a check compiles, the cheapest first."""

    PART = 1
    HEADER = 2
    UNIT = 3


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
        self.failure: FailedCheck | None = None  # What could not be mended.
        self.concessions: dict[str, str] = {}  # The files that got more than they seemed to need, and why.
        self.not_proved_flipped: list[str] = []

    def run(self, prover: Prover) -> None:
        moved = MovedText(self._proposal.header, self._proposal.writer.marked_original(), self._new_files)
        checker = PatchChecker(self._build, self._scope, prover, moved)
        while failures := self._first_failures(checker):
            self.failure = self._give_way(checker, failures)
            if self.failure:
                return
            self.tree = self._proposal.tree()
        self.not_proved_flipped = sorted(set(checker.not_flippable.values()))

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

    def _stage_of(self, check: UnitCheck) -> tuple[_Subject, bool]:
        """A subject's checks with NDEBUG flipped are a stage of their own."""
        if not check.header:
            return _Subject.UNIT, check.flipped
        return _Subject.PART if check.header in self._new_files else _Subject.HEADER, check.flipped

    def _give_way(self, checker: PatchChecker, failures: list[FailedCheck]) -> FailedCheck | None:
        """Makes a concession for each failure. Returns one for which nothing is left to give."""
        proposal = self._proposal
        # These two stay as they are meanwhile, so that like failures lead to the same concession.
        short_parts = [part for part in proposal.parts if part.includes != proposal.blocks.includes]
        not_whole = proposal.uses.includers - proposal.includers.whole
        for failure in failures:
            failure = failure._replace(
                path=without_sections(failure.path), reason=without_sections(failure.reason)
            )
            if failure.inconclusive:
                return failure
            files = {
                path
                for tree in (self.tree, self._build.unpatched)
                for path in checker.trace(tree, failure.check).files
            }
            is_in_a_part = failure.path == proposal.header or failure.main_file in self._new_files
            if is_in_a_part and (parts := [part for part in short_parts if part.path in files]):
                for part in parts:
                    part.includes = proposal.blocks.includes
                continue
            nearest = [path for path in (failure.path, failure.main_file) if path in not_whole][:1]
            conceded = nearest or proposal.includers.direct & files & not_whole
            if not conceded:
                return failure
            proposal.includers.whole.update(conceded)
            self.concessions = dict.fromkeys(conceded, failure.reason) | self.concessions
        return None
