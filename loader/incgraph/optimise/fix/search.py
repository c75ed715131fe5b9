"""Takes the cuts in order of net gain, and proves them in batches.

A cut in a common header affects most units, so proving each by itself would cost a build each. A batch costs
one, and a unit that fails shows by itself which cut is to blame.

The plans of a batch are *pending* until all its checks pass. They form a chain of trees, each with one more
plan applied, so that each gain is counted after the cuts before it:

    _trees[0] (all that is proved)  --_pending[0]-->  _trees[1]  --_pending[1]-->  _trees[2]

Only the last tree is checked. When a check fails, the plan to blame is repaired or dropped, the chain is
rebuilt from there, and the checks run again. The prover's cache answers those that the change did not touch.
"""

from collections.abc import Callable
from contextlib import closing
from enum import StrEnum
from itertools import count
from typing import NamedTuple

from incgraph.optimise.editing.build import EditableBuild, PatchedTree, UntracedUnit
from incgraph.optimise.editing.checks import CompileSeconds, FailedCheck, PatchChecker, UnitCheck
from incgraph.optimise.fix.cuttable import CutScope
from incgraph.optimise.fix.planning.plan import CutPlan
from incgraph.optimise.fix.planning.planner import CutPlanner
from incgraph.optimise.fix.planning.repair import FailureContext, PlanRepairer
from incgraph.optimise.fix.ranking import Cut, CutRanking
from incgraph.optimise.prover import Prover
from incgraph.preprocess.traced_includes import TracedIncludes
from incgraph.preprocess.tracer import UnitIncludes
from incgraph.progress import Progress

# Batches grow by this factor from one cut, so that an early stop finds something proved.
_BATCH_GROWTH = 4


class Verdict(StrEnum):
    """What became of a cut. It is untried if something blocked its proof, or if the run ended first."""

    PROVED = "proved"
    REJECTED = "rejected"
    UNTRIED = "untried"


class CutOutcome(NamedTuple):
    """One row of the report."""

    plan: CutPlan
    verdict: Verdict
    reason: str = ""


class _EarlierPlan(NamedTuple):
    """The latest plan for a cut, and what the cut would have saved then without repairs."""

    plan: CutPlan
    gross_saving: int

    @property
    def repair_cost(self) -> int:
        return max(self.gross_saving - self.plan.saved_bytes, 0)


class CutSearch:
    """One run of the search. Its public attributes hold the results so far, even if `run` is cut short."""

    def __init__(
        self, build: EditableBuild, scope: CutScope, prover: Prover, limit: int, progress: Progress
    ) -> None:
        """`limit` is the number of cuts to try, or 0 for all."""
        self.proved = build.unpatched
        self.outcomes: dict[tuple[str, int], CutOutcome] = {}  # By `Cut.location`, in the order of trial.
        self.blocking_units: dict[int, str] = {}  # The units that cannot be checked, and why.
        self.seconds: dict[int, CompileSeconds] = {}  # Of each unit that the proved cuts affect.
        # Those of them that do not compile with NDEBUG flipped even without edits, and why.
        self.not_proved_flipped: dict[int, str] = {}
        self._build = build
        self._scope = scope
        self._prover = prover
        self._limit = limit
        self._progress = progress
        self._checker = PatchChecker(build, scope, prover)
        self._planner = CutPlanner(build, scope)
        self._repairer = PlanRepairer(self._planner)
        self._ranking = CutRanking()
        self._earlier_plans: dict[Cut, _EarlierPlan] = {}
        self._pending: list[CutPlan] = []
        self._trees = [build.unpatched]
        self._size_before = build.unpatched.expanded_size()
        self._blocked_cuts = 0  # They do not count towards the limit.

    def run(self, checkpoint: Callable[[PatchedTree], None]) -> None:
        """Searches until the limit is reached or no cut gains anything. `checkpoint` follows each batch."""
        self._check_untraced_units()
        batch_size = 1
        while self._fill_batch(batch_size):
            self._prove_batch()
            checkpoint(self.proved)
            batch_size *= _BATCH_GROWTH
        self._explain_remaining_cuts()

    def stop(self, reason: str) -> list[Cut]:
        """After an early end, lists as untried what a longer run would have tried, and returns that."""
        self._pending = []
        for location, outcome in self.outcomes.items():
            if outcome.verdict is Verdict.UNTRIED and not outcome.reason:
                self.outcomes[location] = outcome._replace(reason=reason)
        for cut in self._open_cuts(self.proved):
            if self._is_below_limit() and self._scope.may_cut(cut):
                self._record(CutPlan(cut), Verdict.UNTRIED, reason)
        return [outcome.plan.cut for outcome in self.outcomes.values() if outcome.reason == reason]

    def has_more(self) -> bool:
        return any(map(self._scope.may_cut, self._open_cuts(self.proved)))

    def installed_cuts(self) -> list[Cut]:
        """Returns the lines of installed headers whose removal would save bytes. None of them is tried."""
        return [cut for cut in self._open_cuts(self.proved) if cut.includer in self._scope.installed]

    def _is_below_limit(self) -> bool:
        return not self._limit or len(self.outcomes) - self._blocked_cuts < self._limit

    def _record(self, plan: CutPlan, verdict: Verdict, reason: str = "") -> None:
        self.outcomes[plan.cut.location] = CutOutcome(plan, verdict, reason)

    def _show_progress(self, doing: str, done: int, total: int | None) -> None:
        savings = [each.plan.saved_bytes for each in self.outcomes.values() if each.verdict is Verdict.PROVED]
        share = sum(savings) / max(self._size_before, 1)
        self._progress(f"{len(savings)} proved, {share:.1%} fewer bytes; {doing}", done, total)

    def _check_untraced_units(self) -> None:
        """A unit whose includes could not be followed is probably broken, and is named even with no cut."""
        tree = self._build.unpatched
        checks = [(tree, UnitCheck(number)) for number, trace in enumerate(tree.traces) if trace.failure]
        for failure in self._checker.run(checks):
            if failure:
                self.blocking_units[failure.check.unit] = failure.reason

    # Choosing cuts.

    def _open_cuts(self, tree: PatchedTree) -> dict[Cut, int]:
        """Returns the cuts that have no outcome yet, with their saving before repairs, the largest first."""
        savings = self._ranking.gross_savings(tree)
        cuts = [cut for cut in savings if cut.location not in self.outcomes]
        return {cut: savings[cut] for cut in sorted(cuts, key=lambda cut: (-savings[cut], cut))}

    def _fill_batch(self, size: int) -> bool:
        """Returns False when the search is over."""
        while len(self._pending) < size and self._is_below_limit() and self._take_best_cut():
            self._show_progress("choosing cuts", 0, None)
        if self._pending:
            return True
        # Before a cut is said to net nothing, it is planned afresh for the files as they are now.
        self._earlier_plans.clear()
        return self._is_below_limit() and self._take_best_cut()

    def _take_best_cut(self) -> bool:
        """Adds the cut with the largest net gain to the batch, unless it is blocked. False if none gains.

        Planning is slow, so the cuts are taken in order of an upper bound on their gain, until no bound
        beats the best plan. The bound supposes that repairs cost what they did when the cut was last planned.
        """
        tree = self._trees[-1]
        gross_savings = self._open_cuts(tree)
        upper_bounds = dict(gross_savings)
        for cut in upper_bounds.keys() & self._earlier_plans.keys():
            upper_bounds[cut] -= self._earlier_plans[cut].repair_cost

        best_plan, best_tree, best_saving = None, tree, 0
        for cut in sorted(upper_bounds, key=lambda cut: (-upper_bounds[cut], cut)):
            if upper_bounds[cut] <= best_saving:
                break
            if not self._scope.may_cut(cut):
                continue
            self._prover.check_deadline()
            plan = self._planner.plan(tree, cut)
            self._earlier_plans[cut] = _EarlierPlan(plan, gross_savings[cut])
            if plan.obstacle:
                continue
            patched = plan.apply_to(tree)
            if plan.saved_bytes > best_saving:
                best_plan, best_tree, best_saving = plan, patched, plan.saved_bytes

        if best_plan is None:
            return False
        if not self._record_if_blocked(best_plan, tree):
            self._record(best_plan, Verdict.UNTRIED)
            self._pending.append(best_plan)
            self._trees.append(best_tree)
        return True

    def _record_if_blocked(self, plan: CutPlan, tree: PatchedTree) -> bool:
        """Whether the plan affects a unit that cannot be checked. If so, it is recorded as untried."""
        for number in self._checker.units_reading(tree, plan.paths):
            if number in self.blocking_units:
                self._record_blocked(plan, self.blocking_units[number])
                return True
        return False

    def _record_blocked(self, plan: CutPlan, reason: str) -> None:
        self._record(plan, Verdict.UNTRIED, f"blocked: {reason}")
        self._blocked_cuts += 1

    def _record_uncounted(self, plan: CutPlan, untraced: UntracedUnit) -> None:
        name = self._build.project.show(self._build.units[untraced.number].source)
        self._record(plan, Verdict.UNTRIED, f"its gain in {name} could not be counted: {untraced.cause}")

    # Proving a batch.

    def _prove_batch(self) -> None:
        """Repairs or drops pending plans until the rest pass every check, and makes those proved."""
        passed_at: dict[UnitCheck, int] = {}
        clock = count()
        while self._pending:
            tree = self._trees[-1]
            checks = self._checker.checks_for(tree, {path for plan in self._pending for path in plan.paths})
            # A repair may void the checks that have passed, so those not yet tried go first.
            checks.sort(key=lambda check: passed_at.get(check, -1))
            failure = None
            with closing(self._checker.run((tree, check) for check in checks)) as results:
                for done, (check, failure) in enumerate(zip(checks, results, strict=True), 1):
                    if failure:
                        break
                    self._show_progress(f"proving {len(self._pending)} more", done, len(checks))
                    passed_at[check] = next(clock)
            if failure:
                passed_at.pop(failure.check, None)
                self._handle(failure)
            else:
                self._accept_batch(checks)

    def _accept_batch(self, checks: list[UnitCheck]) -> None:
        tree = self._trees[-1]
        of_units = [check for check in checks if not check.header]
        times = {check.unit: self._checker.seconds[check.unit] for check in of_units if not check.flipped}
        not_flippable = self._checker.not_flippable
        self.not_proved_flipped |= {
            check.unit: not_flippable[check.unit] for check in of_units if check.unit in not_flippable
        }
        proved = {
            plan.cut.location: CutOutcome(plan, Verdict.PROVED, self._caveat(plan, tree))
            for plan in self._pending
        }
        # One statement, so that Ctrl-C cannot part the patch from its rows.
        self.proved, self.outcomes, self.seconds = tree, self.outcomes | proved, self.seconds | times
        self._pending, self._trees = [], [tree]

    def _caveat(self, plan: CutPlan, tree: PatchedTree) -> str:
        """Returns what the proof of a plan had to leave out, if anything."""
        for number in self._checker.units_reading(tree, plan.paths):
            if number in self.not_proved_flipped:
                return f"not proved {self.not_proved_flipped[number]}"
        return ""

    def _handle(self, failure: FailedCheck) -> None:
        """Repairs or drops the plan that is to blame."""
        if failure.inconclusive:
            self._drop_blocked_plans(failure)
            return
        index, failure = self._find_culprit(failure)
        if failure.inconclusive:  # The compiler crashed or timed out during the bisection.
            self._drop_blocked_plans(failure)
            return
        context = self._context(failure, self._checker.trace(self._trees[index + 1], failure.check))
        if self._repairer.repair(self._trees[index], self._pending[index], context):
            self._rebuild_chain(index, repaired_for=failure.reason)
        else:
            self._record(self._pending.pop(index), Verdict.REJECTED, failure.reason)
            self._rebuild_chain(index)

    def _drop_blocked_plans(self, failure: FailedCheck) -> None:
        """Leaves untried the pending plans whose proof needs a check that has no answer."""
        if failure.check.header:  # It only borrowed the unit's command, so the unit is not at fault.
            for index in reversed(self._suspects(self._traces(failure.check))):
                self._record_blocked(self._pending.pop(index), failure.reason)
        else:
            self.blocking_units[failure.check.unit] = failure.reason
        self._rebuild_chain(0)

    def _context(self, failure: FailedCheck, failed_trace: UnitIncludes) -> FailureContext:
        original_trace = self._checker.trace(self._build.unpatched, failure.check)
        return FailureContext(failure, TracedIncludes([original_trace]), TracedIncludes([failed_trace]))

    def _traces(self, check: UnitCheck) -> list[UnitIncludes]:
        """Returns what the check includes in each tree of the chain."""
        return [self._checker.trace(tree, check) for tree in self._trees]

    def _suspects(self, traces: list[UnitIncludes]) -> list[int]:
        """Returns the indexes of the pending plans that edit a file that a check reads, or else the last."""
        suspects = [index for index, plan in enumerate(self._pending) if plan.paths & traces[index].files]
        return suspects or [len(self._pending) - 1]

    def _find_culprit(self, failure: FailedCheck) -> tuple[int, FailedCheck]:
        """Returns the index of the first pending plan with which the check fails, and how it fails then."""
        check = failure.check
        traces = self._traces(check)
        suspects = self._suspects(traces)
        # If the diagnostic shows which header is missing, the plan that took it away for good is to blame.
        if missing := self._repairer.missing_header(self._context(failure, traces[-1])):
            for index in suspects:
                is_back_later = any(missing in trace.files for trace in traces[index + 1 :])
                if missing in traces[index].files and not is_back_later:
                    return index, failure
        # Otherwise bisect, compiling this one check.
        while len(suspects) > 1 and not failure.inconclusive:
            earlier, later = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
            [earlier_failure] = self._checker.run([(self._trees[earlier[-1] + 1], check)])
            if earlier_failure:
                suspects, failure = earlier, earlier_failure
            else:
                suspects = later
        return suspects[0], failure

    def _rebuild_chain(self, start: int, repaired_for: str = "") -> None:
        """Applies the pending plans from index `start` again, and drops those that no longer gain anything.

        `repaired_for` is the failure for which the plan at `start` has just been repaired, if it has.
        """
        plans = self._pending[start:]
        del self._pending[start:]
        del self._trees[start + 1 :]
        for plan in plans:
            tree = self._trees[-1]
            if self._record_if_blocked(plan, tree):
                continue
            patched = plan.apply_to(tree)
            if plan.saved_bytes:
                self._pending.append(plan)
                self._trees.append(patched)
            elif not repaired_for or plan is not plans[0]:
                # It built on a cut that has failed, and takes its turn again.
                del self.outcomes[plan.cut.location]
                self._earlier_plans[plan.cut] = _EarlierPlan(CutPlan(plan.cut), 0)
            elif plan.untraced:
                self._record_uncounted(plan, plan.untraced)
            else:
                self._record(plan, Verdict.REJECTED, f"nets nothing once repaired: {repaired_for}")

    # Ending the search.

    def _explain_remaining_cuts(self) -> None:
        """Rejects the cuts that net nothing, each with the compiler's reason where it has one."""
        plans = []
        for cut in self._open_cuts(self.proved):
            if not self._is_below_limit():
                break
            # A line that leads to different files in different units is several cuts with one outcome.
            if cut.location in self.outcomes or not self._scope.may_cut(cut):
                continue
            if not self._record_if_blocked(CutPlan(cut), self.proved):
                plans.append(self._earlier_plans[cut].plan)
                self._record(plans[-1], Verdict.UNTRIED)

        with closing(self._checker.run(map(self._explaining_check, plans))) as results:
            for done, (plan, failure) in enumerate(zip(plans, results, strict=True)):
                self._show_progress("trying the cuts that net nothing", done, len(plans))
                if not failure and plan.untraced:
                    self._record_uncounted(plan, plan.untraced)
                elif not failure:
                    self._record(plan, Verdict.REJECTED, self._why_no_gain(plan))
                elif failure.inconclusive:
                    self.blocking_units[failure.check.unit] = failure.reason
                    self._record(plan, Verdict.UNTRIED, f"blocked: {failure.reason}")
                else:
                    self._record(plan, Verdict.REJECTED, f"{self._why_no_gain(plan)}: {failure.reason}")

    def _explaining_check(self, plan: CutPlan) -> tuple[PatchedTree, UnitCheck]:
        """Returns the check that shows what the bare removal breaks.

        If the plan seems to net nothing because a unit could not be followed, the check shows instead whether
        the plan is to blame for that.
        """
        if plan.untraced:
            return self.proved.with_edits(plan.edits), UnitCheck(plan.untraced.number)
        check = self._checker.cheapest_check(plan.needed_by or plan.cut.includer)
        return self.proved.with_edits([plan.removal]), check

    def _why_no_gain(self, plan: CutPlan) -> str:
        if plan.obstacle:
            return plan.obstacle
        if plan.needed_by:
            return f"nets nothing, since {self._build.project.show(plan.needed_by)} uses {plan.needed_name}"
        return "nets nothing"
