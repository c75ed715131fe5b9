"""Plans a cut so that each file still includes or declares every name that it uses.

The planner removes the edge from a copy of the include graph, and visits the files that reach the cut line,
from the bottom up. For each name that a file has lost it adds a forward declaration or an include, and puts
that include into the copy, so that the files further up get the name through it.

That spares most failing compiles, and it covers the `#if` branches that this build does not take.
"""

from functools import cache

from incgraph.closure import closure
from incgraph.files.project import suffix
from incgraph.optimise.editing.build import EditableBuild, PatchedTree
from incgraph.optimise.editing.edits import AddedInclude, ForwardDeclaration, InsertionPoint, RemovedInclude
from incgraph.optimise.editing.scope import EditScope
from incgraph.optimise.fix.planning.headers import HeaderChooser
from incgraph.optimise.fix.planning.needs import LostIncludes, NeededName, name_that_requires
from incgraph.optimise.fix.planning.plan import MOST_FILES, CutPlan
from incgraph.optimise.fix.planning.unlisted import UnlistedNames
from incgraph.optimise.fix.ranking import Cut
from incgraph.preprocess.traced_includes import TracedIncludes

_Edges = dict[str, set[str]]  # What each file includes, with the plan so far carried out.


class CutPlanner:
    """Makes the first plan for a cut, without running a compiler."""

    def __init__(self, build: EditableBuild, scope: EditScope) -> None:
        self.build = build
        self.scope = scope
        self.headers = HeaderChooser(build)
        self._unlisted = UnlistedNames(build)
        self._is_cxx = cache(self._is_read_only_as_cxx)

    def _is_read_only_as_cxx(self, path: str) -> bool:
        readers = self.build.unpatched.units_reading([path])
        return all(suffix(self.build.units[number].path) != ".c" for number in readers)

    def plan(self, tree: PatchedTree, cut: Cut) -> CutPlan:
        """Returns the plan for making `cut` in `tree`. If it cannot work, its `obstacle` says why."""
        project, graph = self.build.project, tree.graph
        listed_name = name_that_requires(tree.outline(cut.includer), cut.spelling)
        if name := listed_name or self._unlisted.name_that_requires(cut.includer, cut.included):
            obstacle = f"{project.show(cut.includer)} uses {name}"
            return CutPlan(cut, obstacle=obstacle, needed_by=cut.includer, needed_name=name)

        plan = CutPlan(cut)
        edges = {includer: set(files) for includer, files in graph.includes.items()}
        edges[cut.includer].discard(cut.included)
        at_risk = graph.transitive_includes(cut.included)
        users = [path for path in graph.transitive_includers(cut.includer) if project.holds(path)]
        # Bottom up: a file reaches more files than any that it includes, unless the two are in a cycle.
        users.sort(key=lambda path: (path != cut.includer, len(graph.transitive_includes(path)), path))
        for path in users:
            while not plan.obstacle and (need := self._next_need(tree, plan, path, at_risk, edges)):
                if not plan.needed_by:
                    plan.needed_by, plan.needed_name = path, need.name
                self._add_repair(tree, plan, path, need, edges)
            if len(plan.paths) > MOST_FILES:
                plan.obstacle = f"more than {MOST_FILES} files need it"
            if plan.obstacle:
                break
        return plan

    def _next_need(
        self, tree: PatchedTree, plan: CutPlan, path: str, at_risk: set[str], edges: _Edges
    ) -> NeededName | None:
        """Returns a name that `path` still lacks. The heaviest header goes first: it may bring the rest."""
        reached = closure([path], lambda file: edges.get(file, ()))
        lost = at_risk - reached
        if not lost:
            return None
        losses = LostIncludes(tree, path, lost, reached - {path}, in_header=not self.scope.is_source(path))
        narrowing = path == plan.cut.includer and not self.build.project.holds(plan.cut.included)
        needs = [*losses.declared_names(), *losses.standard_names(self.headers, narrowing=narrowing)]
        needs += self._unlisted.lost_names(path, lost)
        declared = {
            edit.name
            for edit in plan.repairs
            if isinstance(edit, ForwardDeclaration) and edit.path in reached
        }

        def is_unmet(need: NeededName) -> bool:
            if need.declarable and need.name in declared:
                return False
            return need.declarer not in edges.get(path, ())

        def weight(need: NeededName) -> tuple[bool, int]:
            return not need.declarable, len(tree.graph.transitive_includes(need.declarer))

        return max(filter(is_unmet, needs), key=weight, default=None)

    def _add_repair(
        self, tree: PatchedTree, plan: CutPlan, path: str, need: NeededName, edges: _Edges
    ) -> None:
        """Gives `path` the name back, or sets the plan's obstacle."""
        problem = f"{self.build.project.show(path)} uses {need.name}"
        if not self.scope.may_edit(path):
            unless = " without --edit-installed" if path in self.scope.installed else ""
            plan.obstacle = f"{problem}, and may not be edited{unless}"
            return
        declared = need.declarable
        if declared and declared.forward:
            plan.repairs.append(ForwardDeclaration(path, declared.namespaces, need.name, declared.forward))
            return
        header = need.declarer
        if not need.name.startswith("std::"):
            header = self.headers.public_header(header, path, plan.cut.included, tree.graph)
        if include := self.added_include(tree, plan, path, header, self.build.unpatched.graph):
            plan.repairs.append(include)
            edges.setdefault(path, set()).update((header, need.declarer))
        elif path != plan.cut.includer and self.headers.is_private(header, path):
            plan.obstacle = f"{problem}, and may not include the private {self.build.project.show(header)}"
        else:
            plan.obstacle = problem

    def added_include(
        self,
        tree: PatchedTree,
        plan: CutPlan,
        path: str,
        header: str,
        original_graph: TracedIncludes,
        position: InsertionPoint = InsertionPoint.SORTED,
    ) -> AddedInclude | None:
        """Returns the edit that makes `path` include `header`, unless that is forbidden or undoes a cut."""
        if self.headers.is_private(header, path):
            return None
        spelling = self.headers.spelling(header, path, original_graph, is_cxx=self._is_cxx(path))
        original = self.build.original(path)
        for edit in [*tree.edits.get(path, ()), *plan.edits]:
            if isinstance(edit, RemovedInclude) and edit.path == path:
                same_spelling = original.includes[edit.line] == spelling
                if same_spelling or original_graph.includes[path].get(header) == edit.line:
                    return None
        if path == plan.cut.includer:
            via_line = plan.cut.line
        else:
            via_line = original_graph.line_leading_to(path, plan.cut.includer) or min(original.includes)
        return AddedInclude(path, header, spelling, via_line, position)
