"""Plans a cut so that each file still includes or declares every name that it uses.

That spares most failing compiles, and it covers the branches that this build does not take.
"""

from functools import cache

from incgraph.files.project import suffix
from incgraph.graph.transitive import closure
from incgraph.optimise.fix.build import Build, PatchedTree
from incgraph.optimise.fix.edits import Declaration, Inclusion, Removal
from incgraph.optimise.fix.edits.move import InsertionPoint
from incgraph.optimise.fix.edits.narrow import Headers
from incgraph.optimise.fix.planning import needs
from incgraph.optimise.fix.planning.needs import Need
from incgraph.optimise.fix.planning.plan import MOST_FILES, CutPlan
from incgraph.optimise.fix.ranking import Cut
from incgraph.optimise.fix.reach import TracedIncludes
from incgraph.optimise.fix.scope import EditScope


class Planner:
    def __init__(self, build: Build, scope: EditScope) -> None:
        self.build = build
        self.scope = scope
        self.headers = Headers(build.project, build.spellings, build.angled, build.originals.read)
        self._is_cxx = cache(
            lambda path: all(suffix(build.units[at].path) != ".c" for at in build.base.reading([path]))
        )

    def plan(self, patched: PatchedTree, cut: Cut) -> CutPlan:
        plan, reach = CutPlan(cut), patched.reach
        edges = {includer: set(files) for includer, files in reach.includes.items()}
        edges[cut.includer].discard(cut.included)
        at_risk = reach.below(cut.included)
        if name := needs.of_header(patched.outline(cut.includer), cut.spelling):
            return CutPlan(
                cut, [], f"{self.build.project.show(cut.includer)} uses {name}", cut.includer, name
            )
        users = [path for path in reach.above(cut.includer) if self.build.project.holds(path)]
        # From the bottom up, since a repair serves all the files above it too.
        users.sort(key=lambda path: (path != cut.includer, len(reach.below(path)), path))
        for path in users:
            while not plan.obstacle and (need := self._next_need(patched, plan, path, at_risk, edges)):
                plan.needer, plan.need = plan.needer or path, plan.need or need.name
                self._serve(patched, plan, path, need, edges)
            if len(plan.paths) > MOST_FILES:
                plan.obstacle = f"more than {MOST_FILES} files need it"
            if plan.obstacle:
                break
        return plan

    def _next_need(
        self, patched: PatchedTree, plan: CutPlan, path: str, at_risk: set[str], edges: dict[str, set[str]]
    ) -> Need | None:
        """The need whose header brings most, as that may serve others as well."""
        kept = closure([path], lambda file: edges.get(file, ()))
        lost, in_header = at_risk - kept, not self.scope.is_source(path)
        if not lost:
            return None
        declared = {edit.name for edit in plan.repairs if isinstance(edit, Declaration) and edit.path in kept}
        narrowing = path == plan.cut.includer and not self.build.project.holds(plan.cut.included)
        others = kept - {path}
        found = [
            *needs.of_declarations(patched, path, lost, others, in_header=in_header),
            *needs.of_library(
                patched, self.headers, path, lost, others, in_header=in_header, narrowing=narrowing
            ),
        ]
        return max(
            (
                need
                for need in found
                if not (need.forward and need.name in declared) and need.declarer not in edges.get(path, ())
            ),
            key=lambda need: (not need.forward, len(patched.reach.below(need.declarer))),
            default=None,
        )

    def _serve(
        self, patched: PatchedTree, plan: CutPlan, path: str, need: Need, edges: dict[str, set[str]]
    ) -> None:
        show, cut = self.build.project.show, plan.cut
        if not self.scope.may_edit(path):
            plan.obstacle = f"{show(path)} uses {need.name}, and may not be edited"
        elif need.forward and need.forward.forward:
            plan.repairs.append(Declaration(path, need.forward.namespaces, need.name, need.forward.forward))
        else:
            header = need.declarer
            if not need.name.startswith("std::"):
                header = self.headers.offering(header, path, cut.included, patched.reach)
            if inclusion := self.inclusion(patched, plan, path, header, self.build.base.reach):
                plan.repairs.append(inclusion)
                edges.setdefault(path, set()).update((header, need.declarer))
            else:
                plan.obstacle = f"{show(path)} uses {need.name}"

    def inclusion(
        self,
        patched: PatchedTree,
        plan: CutPlan,
        path: str,
        header: str,
        reach: TracedIncludes,
        place: InsertionPoint = InsertionPoint.SORTED,
    ) -> Inclusion | None:
        """None if it would bring back a line that was cut. `reach` is of the files before any edit."""
        spelling = self.headers.spelling(header, path, reach, cxx=self._is_cxx(path))
        original = self.build.original(path)
        for edit in [*patched.edits.get(path, ()), *plan.edits]:
            if isinstance(edit, Removal) and edit.path == path:
                same = original.includes[edit.line] == spelling
                if same or reach.includes[path].get(header) == edit.line:
                    return None
        through = plan.cut.line if path == plan.cut.includer else reach.through(path, plan.cut.includer)
        return Inclusion(path, header, spelling, through or min(original.includes), place)
