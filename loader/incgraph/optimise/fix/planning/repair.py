"""Amends a plan that failed its proof, by adding or moving one include at a time.

A compile error usually names what is missing, and the files that the unit has lost show who declares it. If
the code changed without an error, the only clue is the file or unit that changed, which then gets the cut
header back.
"""

import re
from collections import Counter
from typing import NamedTuple

from incgraph.optimise.editing.build import PatchedTree
from incgraph.optimise.editing.checks import FailedCheck, UnitCheck
from incgraph.optimise.editing.edits import AddedInclude, InsertionPoint
from incgraph.optimise.editing.source import standard
from incgraph.optimise.editing.source.edited_file import split_lines
from incgraph.optimise.editing.source.structure import NameKind
from incgraph.optimise.fix.planning.plan import MOST_FILES, CutPlan
from incgraph.optimise.fix.planning.planner import CutPlanner
from incgraph.preprocess.traced_includes import TracedIncludes

_MOST_TRIES_FOR_A_CHECK = 4
# A header whose loss changes the code of more units than this, with no diagnostic, acts on all its includers.
_MOST_SILENT_FAILURES = 4
_QUOTED = re.compile(r"'([^']+)'")
_SUGGESTION = re.compile(r"; did you mean.*| \{aka [^}]*\}")
_NAME = re.compile(r"(std::(?:__\w+::)?)?(\w+)")
_BESIDE_THE_OLD_ROUTE = (InsertionPoint.BEFORE, InsertionPoint.AFTER)


class FailureContext(NamedTuple):
    """A failed check, with the include graph of its unit before any edit and as it was when it failed."""

    failure: FailedCheck
    before: TracedIncludes
    after: TracedIncludes


class _Attempt(NamedTuple):
    reason: str  # The failure that it was to cure.
    include: AddedInclude


class PlanRepairer:
    """Remembers what it has tried for each plan, so that it never repeats itself and gives up in time."""

    def __init__(self, planner: CutPlanner) -> None:
        self._planner = planner
        self._build = planner.build
        self._headers = planner.headers
        self._failures: Counter[tuple[CutPlan, UnitCheck]] = Counter()
        self._silent_failures: Counter[CutPlan] = Counter()
        self._last_attempt: dict[CutPlan, _Attempt] = {}
        self._tried: set[tuple[CutPlan, AddedInclude]] = set()

    def repair(self, tree: PatchedTree, plan: CutPlan, context: FailureContext) -> bool:
        """Changes the repairs of `plan`, or returns False if nothing is left to try.

        `tree` is the one to which the plan applies, so it does not have the plan's own edits.
        """
        failure = context.failure
        self._failures[plan, failure.check] += 1
        if not failure.diagnostic:
            self._silent_failures[plan] += 1
        if self._failures[plan, failure.check] > _MOST_TRIES_FOR_A_CHECK:
            return False
        if self._silent_failures[plan] > _MOST_SILENT_FAILURES:
            return False

        last = self._last_attempt.pop(plan, None)
        if last and last.reason == failure.reason:  # It made no difference.
            plan.repairs.remove(last.include)
        for include in self._candidates(tree, plan, context):
            if (plan, include) not in self._tried and include not in plan.repairs:
                self._tried.add((plan, include))
                self._last_attempt[plan] = _Attempt(failure.reason, include)
                self._add(plan, include)
                return len(plan.paths) <= MOST_FILES
        return False

    def _add(self, plan: CutPlan, include: AddedInclude) -> None:
        """The new include replaces one of the same header, and a stream header also replaces <iosfwd>."""
        replaced = {include.header}
        if include.spelling[1:-1] in standard.STREAM_HEADERS:
            replaced.add(self._headers.standard_header("iosfwd"))
        plan.repairs = [
            edit
            for edit in plan.repairs
            if not (isinstance(edit, AddedInclude) and edit.path == include.path and edit.header in replaced)
        ]
        plan.repairs.append(include)

    def missing_header(self, context: FailureContext) -> str | None:
        """Returns the file that declares what the compiler missed, if the failure shows that.

        The names that the message quotes are tried first, and then those on the line that it points at.
        """
        failure, before, after = context
        diagnostic = failure.diagnostic
        if not diagnostic:
            return failure.lost_header or None
        file = self._files_to_repair(failure)[0]
        present = after.transitive_includes(file)
        absent = sorted(before.transitive_includes(failure.main_file) - present)
        is_about_std = "'std'" in diagnostic.message
        quoted = " ".join(_QUOTED.findall(_SUGGESTION.sub("", diagnostic.message)))
        header = self._first_declarer(quoted, absent, present, is_about_std)
        if header or diagnostic.path != file:
            return header
        lines = split_lines(self._build.originals.read(file))
        line = b"".join(lines[diagnostic.line - 1 : diagnostic.line]).decode("latin-1")
        # The line is weaker evidence, so only headers that have left the whole unit are considered.
        gone = [path for path in absent if path not in after.included_by]
        return self._first_declarer(line, gone, present, is_about_std)

    def _first_declarer(
        self, text: str, candidates: list[str], present: set[str], is_about_std: bool
    ) -> str | None:
        """Finds who declares a name in `text`: one of `candidates`, or a standard header not `present`."""
        for std_prefix, name in _NAME.findall(text):
            if std_prefix or is_about_std:
                header = standard.HEADER_OF.get(name.removeprefix("basic_"))
                if header and not self._headers.has_standard_header(present, header):
                    return self._headers.standard_header(header)
            if std_prefix:
                continue
            for path in candidates:
                declarations = self._build.unpatched.outline(path).declared.get(name, ())
                if any(each.kind not in (NameKind.MEMBER, NameKind.FORWARD) for each in declarations):
                    return path
        return None

    def _files_to_repair(self, failure: FailedCheck) -> list[str]:
        """Returns the project's files in which an include might help, likeliest first."""
        paths = [failure.path]
        if failure.diagnostic:
            paths += failure.diagnostic.instantiated_from
        return list(dict.fromkeys([*filter(self._build.project.holds, paths), failure.main_file]))

    def _candidates(self, tree: PatchedTree, plan: CutPlan, context: FailureContext) -> list[AddedInclude]:
        """Returns the includes that might cure the failure, likeliest first."""
        failure, before, after = context
        cut = plan.cut
        files = self._files_to_repair(failure)
        missing = self.missing_header(context)
        # An include that the plan has added may come too late, or before another that it needs.
        candidates = [
            edit._replace(position=position)
            for edit in plan.repairs
            if isinstance(edit, AddedInclude)
            and edit.path == failure.main_file
            and not after.transitive_includes(edit.header).isdisjoint([*files, missing])
            for position in _BESIDE_THE_OLD_ROUTE
        ]
        if failure.path == cut.includer:
            if not missing:
                return candidates
            files = [cut.includer]  # Its users are not to supply what the header itself needs.
        for path in filter(self._planner.scope.may_edit, files):
            header = missing or cut.included
            if header in before.transitive_includes(cut.included):
                header = self._headers.public_header(header, path, cut.included, before)
            if header in before.includes[path] and path != cut.includer:
                continue
            positions = [InsertionPoint.SORTED]
            if path == failure.main_file and path != cut.includer:
                positions += _BESIDE_THE_OLD_ROUTE
            elif path == cut.includer and failure.lost_header:  # It must come no later than it did.
                positions.append(InsertionPoint.BEFORE)
            for position in positions:
                if include := self._planner.added_include(tree, plan, path, header, before, position):
                    candidates.append(include)
        return candidates
