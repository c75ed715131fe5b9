"""Mends a plan with what the compiler found wrong."""

import re
from collections import Counter

from incgraph.optimise.fix.build import PatchedTree
from incgraph.optimise.fix.edits import Inclusion
from incgraph.optimise.fix.edits.move import InsertionPoint
from incgraph.optimise.fix.planning.plan import MOST_FILES, CutPlan
from incgraph.optimise.fix.planning.planner import Planner
from incgraph.optimise.fix.reach import TracedIncludes
from incgraph.optimise.fix.source import standard
from incgraph.optimise.fix.source.edited_file import split_lines
from incgraph.optimise.fix.source.outline import Kind
from incgraph.optimise.prover.prover import Check, Fault

_TRIES_FOR_A_CHECK = 4
# A header that changes the code of more units than this acts on all that include it.
_SILENT_REPAIRS = 4
_QUOTED = re.compile(r"'([^']+)'")
_SUGGESTION = re.compile(r"; did you mean.*| \{aka [^}]*\}")


class Repairer:
    def __init__(self, planner: Planner) -> None:
        self._planner = planner
        self._build = planner.build
        self._tries: Counter[tuple[CutPlan, Check | None]] = Counter()
        self._last: dict[CutPlan, tuple[str, Inclusion]] = {}
        self._tried: set[tuple[CutPlan, Inclusion]] = set()

    def wanted(self, fault: Fault, before: TracedIncludes, now: TracedIncludes) -> str | None:
        """The file that declares what the compiler missed, if its words show that."""
        if not fault.complaint:
            return None
        path, line, message, _ = fault.complaint
        places = self._places(fault)
        named = " ".join(_QUOTED.findall(_SUGGESTION.sub("", message)))
        text = (
            b"".join(split_lines(self._build.originals.read(path))[line - 1 : line])
            if path == places[0]
            else b""
        )
        present, headers = now.below(places[0]), self._planner.headers
        missing = sorted(before.below(fault.root) - present)
        for words in (named, text.decode("latin-1")):
            for scope, name in re.findall(r"(std::(?:__\w+::)?)?(\w+)", words):
                of_library = scope or "'std'" in message
                header = standard.HEADER_OF.get(name.removeprefix("basic_")) if of_library else None
                if header and not headers.has_standard(present, header):
                    return headers.of_standard(header)
                for declarer in [] if scope else missing:
                    declared = self._build.base.outline(declarer).declared.get(name, ())
                    weak = {Kind.MEMBER, Kind.FORWARD}
                    gone = words is named or declarer not in now.included_by
                    if gone and any(each.kind not in weak for each in declared):
                        return declarer
        return None

    def _places(self, fault: Fault) -> list[str]:
        """The project's files that an include might help, likeliest first."""
        paths = [fault.complaint.path, *fault.complaint.users] if fault.complaint else [fault.path]
        return [*dict.fromkeys([*filter(self._build.project.holds, paths), fault.root])]

    def mend(
        self, patched: PatchedTree, plan: CutPlan, fault: Fault, before: TracedIncludes, now: TracedIncludes
    ) -> bool:
        """False if nothing is left to try. `draft` is without the plan."""
        self._tries[plan, fault.check] += 1
        self._tries[plan, None] += not fault.complaint
        if self._tries[plan, fault.check] > _TRIES_FOR_A_CHECK or self._tries[plan, None] > _SILENT_REPAIRS:
            return False
        reason, last = self._last.pop(plan, ("", None))
        if last and reason == fault.reason:
            plan.repairs.remove(last)
        for inclusion in self._choices(patched, plan, fault, before, now):
            if (plan, inclusion) not in self._tried and inclusion not in plan.repairs:
                self._tried.add((plan, inclusion))
                plan.repairs = [edit for edit in plan.repairs if edit[:2] != inclusion[:2]] + [inclusion]
                if inclusion.spelling[1:-1] in {*map(standard.HEADER_OF.get, standard.STREAMS)}:
                    covered = inclusion.path, self._planner.headers.of_standard("iosfwd")
                    plan.repairs = [edit for edit in plan.repairs if edit[:2] != covered]
                self._last[plan] = fault.reason, inclusion
                return len(plan.paths) <= MOST_FILES
        return False

    def _choices(
        self, patched: PatchedTree, plan: CutPlan, fault: Fault, before: TracedIncludes, now: TracedIncludes
    ) -> list[Inclusion]:
        planner, cut, places = self._planner, plan.cut, self._places(fault)
        declarer = self.wanted(fault, before, now)
        # The header is there, but too late, or before one that it needs.
        misplaced = [
            edit._replace(place=place)
            for edit in plan.repairs
            if isinstance(edit, Inclusion)
            and edit.path == fault.root
            and now.below(edit.header) & {*places, declarer}
            for place in (InsertionPoint.BEFORE, InsertionPoint.AFTER)
        ]
        if (fault.complaint.path if fault.complaint else fault.path) == cut.includer:
            if not declarer:
                return misplaced
            places = [cut.includer]  # Its users are not to supply what the header itself needs.
        choices = []
        for path in filter(planner.scope.may_edit, places):
            header = declarer or cut.included
            if header in before.below(cut.included):
                header = planner.headers.offering(header, path, cut.included, before)
            orders = [InsertionPoint.SORTED] + [InsertionPoint.BEFORE, InsertionPoint.AFTER] * (
                path == fault.root != cut.includer
            )
            if before.includes[path].get(header) is None or path == cut.includer:
                choices += [planner.inclusion(patched, plan, path, header, before, order) for order in orders]
        return [*misplaced, *filter(None, choices)]
