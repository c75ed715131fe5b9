"""Takes the cuts in order of net gain, and proves them in batches.

A cut in a common header affects most units, so proving each by itself would cost a build each. A batch costs
one, and a unit that fails shows by itself which cut is to blame.
"""

from collections.abc import Callable
from contextlib import closing
from enum import StrEnum
from itertools import count
from typing import NamedTuple

from incgraph.optimise.fix.build import Build, PatchedTree
from incgraph.optimise.fix.planning.plan import CutPlan
from incgraph.optimise.fix.planning.planner import Planner
from incgraph.optimise.fix.planning.repair import Repairer
from incgraph.optimise.fix.ranking import Cut, CutRanking
from incgraph.optimise.fix.reach import TracedIncludes
from incgraph.optimise.fix.scope import EditScope
from incgraph.optimise.prover.prover import Check, Fault, Prover
from incgraph.progress import Progress

# Batches grow by this from one cut, so that an early stop finds something proved.
_GROWTH = 4


class Verdict(StrEnum):
    PROVED = "proved"
    REJECTED = "rejected"
    UNTRIED = "untried"


class Outcome(NamedTuple):
    plan: CutPlan
    verdict: Verdict
    reason: str = ""


class _Estimate(NamedTuple):
    gross: int
    plan: CutPlan


class CutSearch:
    def __init__(
        self,
        build: Build,
        scope: EditScope,
        prover: Prover,
        limit: int,
        progress: Progress,
    ) -> None:
        self.proved = build.base
        self.outcomes: dict[tuple[str, int], Outcome] = {}  # By line, in the order of trial.
        self.broken: dict[int, str] = {}  # The units that block their cuts, and why.
        self.seconds: dict[int, tuple[float, float]] = {}  # Of each affected unit, before and after.
        self._build = build
        self._scope = scope
        self._prover = prover
        self._limit = limit
        self._progress = progress
        self._planner = Planner(build, scope)
        self._repairer = Repairer(self._planner)
        self._ranking = CutRanking()
        self._estimates: dict[Cut, _Estimate] = {}
        self._pending: list[CutPlan] = []
        self._drafts = [build.base]  # `proved`, and then the draft after each pending plan.
        self._size = build.base.size()
        self._blocked = 0

    def run(self, checkpoint: Callable[[PatchedTree], None]) -> None:
        # The load could not follow these, so they are named even if no cut affects them.
        doubtful = [Check(number) for number, trace in enumerate(self.proved.traces) if trace.failure]
        for fault in filter(None, self._prover.faults((self.proved, check) for check in doubtful)):
            self.broken[fault.check.unit] = fault.reason
        batch = 1
        while True:
            while len(self._pending) < batch and self._room() and self._take_best():
                self._show("choosing cuts", 0, None)
            if not self._pending:
                # Before a cut is said to net nothing, it is planned for the files as they are now.
                self._estimates.clear()
                if not (self._room() and self._take_best()):
                    break
            self._prove()
            checkpoint(self.proved)
            batch *= _GROWTH
        self._explain_the_rest()

    def stop(self, reason: str) -> None:
        """Lists what a longer run would have tried."""
        self._pending = []
        for key, outcome in self.outcomes.items():
            if outcome.verdict is Verdict.UNTRIED and not outcome.reason:
                self.outcomes[key] = outcome._replace(reason=reason)
        for cut, _ in self._open_cuts(self.proved):
            if self._room() and self._scope.may_cut(*cut):
                self._record(CutPlan(cut), Verdict.UNTRIED, reason)

    def has_more(self) -> bool:
        return any(self._scope.may_cut(*cut) for cut, _ in self._open_cuts(self.proved))

    def _room(self) -> bool:
        return not self._limit or len(self.outcomes) - self._blocked < self._limit

    def _record(self, plan: CutPlan, verdict: Verdict, reason: str = "") -> None:
        self.outcomes[plan.cut[:2]] = Outcome(plan, verdict, reason)

    def _show(self, doing: str, done: int, total: int | None) -> None:
        proved = [each.plan.saved for each in self.outcomes.values() if each.verdict is Verdict.PROVED]
        gain = f"{len(proved)} proved, {sum(proved) / max(self._size, 1):.1%} fewer bytes"
        self._progress(f"{gain}; {doing}", done, total)

    def _open_cuts(self, patched: PatchedTree) -> list[tuple[Cut, int]]:
        savings = self._ranking.savings(patched).items()
        return sorted(
            ((cut, gross) for cut, gross in savings if cut[:2] not in self.outcomes),
            key=lambda item: (-item[1], item[0]),
        )

    def _take_best(self) -> bool:
        """Plans only those cuts that could still beat the best, taking a repair's cost to stay as it was."""
        patched = self._drafts[-1]
        hopes = []
        for cut, gross in self._open_cuts(patched):
            known = self._estimates.get(cut)
            hopes.append((gross - (max(known.gross - known.plan.saved, 0) if known else 0), cut, gross))
        best: tuple[CutPlan, PatchedTree] | None = None
        for hope, cut, gross in sorted(hopes, key=lambda item: (-item[0], item[1])):
            if hope <= (best[0].saved if best else 0):
                break
            if not self._scope.may_cut(*cut):
                continue
            self._prover.mind_the_time()
            plan = self._planner.plan(patched, cut)
            self._estimates[cut] = _Estimate(gross, plan)
            if not plan.obstacle:
                after = patched.after(plan.edits)
                plan.saved = after.saving(patched)
                if plan.saved > (best[0].saved if best else 0):
                    best = plan, after
        if best and not self._is_blocked(best[0], patched):
            self._record(best[0], Verdict.UNTRIED)
            self._pending.append(best[0])
            self._drafts.append(best[1])
        return bool(best)

    def _is_blocked(self, plan: CutPlan, patched: PatchedTree) -> bool:
        reason = next((self.broken[at] for at in patched.reading(plan.paths) if at in self.broken), None)
        if reason:
            self._record(plan, Verdict.UNTRIED, f"blocked: {reason}")
            self._blocked += 1
        return bool(reason)

    def _prove(self) -> None:
        passed: dict[Check, int] = {}
        turns = count()
        while self._pending:
            patched = self._drafts[-1]
            checks = self._prover.checks(patched, {path for plan in self._pending for path in plan.paths})
            # A repair may void the checks that have passed, so those not yet tried go first.
            checks.sort(key=lambda check: passed.get(check, -1))
            fault = None
            with closing(self._prover.faults((patched, check) for check in checks)) as faults:
                for done, (check, fault) in enumerate(zip(checks, faults, strict=True)):
                    if fault:
                        break
                    self._show(f"proving {len(self._pending)} more", done + 1, len(checks))
                    passed[check] = next(turns)
            if fault:
                passed.pop(fault.check, None)
                self._answer(fault)
                continue
            times = {check.unit: self._prover.seconds[check.unit] for check in checks if not check.header}
            proved = {plan.cut[:2]: Outcome(plan, Verdict.PROVED) for plan in self._pending}
            # One statement, so that Ctrl-C cannot part the patch from its rows.
            self.proved, self.outcomes, self.seconds = patched, self.outcomes | proved, self.seconds | times
            self._pending, self._drafts = [], [patched]

    def _answer(self, fault: Fault) -> None:
        """Mends or drops the plan that is to blame."""
        if fault.broken:
            self.broken[fault.check.unit] = fault.reason
            self._redraft(0, "")
            return
        before = TracedIncludes([self._prover.trace(self._build.base, fault.check)])
        at, fault = self._culprit(fault, before)
        plan, now = self._pending[at], TracedIncludes([self._prover.trace(self._drafts[at + 1], fault.check)])
        if self._repairer.mend(self._drafts[at], plan, fault, before, now):
            self._redraft(at, fault.reason)
        else:
            self._record(self._pending.pop(at), Verdict.REJECTED, fault.reason)
            self._redraft(at, "")

    def _culprit(self, fault: Fault, before: TracedIncludes) -> tuple[int, Fault]:
        """The first pending plan with which the check fails, and how it fails then."""
        traces = [self._prover.trace(patched, fault.check) for patched in self._drafts]
        suspects = [
            at for at, plan in enumerate(self._pending) if not {*plan.paths}.isdisjoint(traces[at].files)
        ]
        if wanted := self._repairer.wanted(fault, before, TracedIncludes(traces[-1:])):
            for at in suspects:
                if wanted in traces[at].files and all(
                    wanted not in later.files for later in traces[at + 1 :]
                ):
                    return at, fault
        suspects = suspects or [len(self._pending) - 1]
        while len(suspects) > 1:
            half = len(suspects) // 2
            [found] = self._prover.faults([(self._drafts[suspects[half - 1] + 1], fault.check)])
            suspects, fault = (suspects[:half], found) if found else (suspects[half:], fault)
        return suspects[0], fault

    def _redraft(self, start: int, cause: str) -> None:
        """Counts the gains again from the plan at `start`, which `cause` made dearer."""
        later = self._pending[start:]
        del self._pending[start:], self._drafts[start + 1 :]
        for plan in later:
            patched = self._drafts[-1]
            if self._is_blocked(plan, patched):
                continue
            after = patched.after(plan.edits)
            plan.saved = after.saving(patched)
            if plan.saved:
                self._pending.append(plan)
                self._drafts.append(after)
            elif cause and plan is later[0]:
                self._record(plan, Verdict.REJECTED, f"nets nothing once repaired: {cause}")
            else:  # It built on a cut that has failed, and takes its turn again.
                del self.outcomes[plan.cut[:2]]
                self._estimates[plan.cut] = _Estimate(0, CutPlan(plan.cut))

    def _explain_the_rest(self) -> None:
        """What is left nets nothing. The compiler says what the plain removal would break."""
        plans = []
        for cut, _ in self._open_cuts(self.proved):
            if not self._room():
                break
            if cut[:2] not in self.outcomes and self._scope.may_cut(*cut):
                plan = self._estimates[cut].plan
                if not self._is_blocked(CutPlan(cut), self.proved):
                    self._record(plan, Verdict.UNTRIED)
                    plans.append(plan)
        trials = (
            (self.proved.after(plan.edits[:1]), self._prover.check_of(plan.needer or plan.cut.includer))
            for plan in plans
        )
        with closing(self._prover.faults(trials)) as faults:
            for done, (plan, fault) in enumerate(zip(plans, faults, strict=True)):
                self._show("trying the cuts that net nothing", done, len(plans))
                needed = f", since {self._build.project.show(plan.needer)} uses {plan.need}" * bool(
                    plan.needer
                )
                reason = plan.obstacle or f"nets nothing{needed}"
                if fault and fault.broken:
                    self.broken[fault.check.unit] = fault.reason
                    self._record(plan, Verdict.UNTRIED, f"blocked: {fault.reason}")
                else:
                    self._record(plan, Verdict.REJECTED, f"{reason}: {fault.reason}" if fault else reason)
