"""The plan for one cut."""

from dataclasses import dataclass, field

from incgraph.optimise.editing.build import PatchedTree, UntracedUnit
from incgraph.optimise.editing.edits import AddedInclude, Edit, ForwardDeclaration, RemovedInclude
from incgraph.optimise.fix.ranking import Cut

# A change to more files than this is no longer one that a maintainer reads.
MOST_FILES = 40


@dataclass(eq=False)
class CutPlan:
    """An include line to remove, and the repairs: the edits that make up for it."""

    cut: Cut
    repairs: list[ForwardDeclaration | AddedInclude] = field(default_factory=list)
    obstacle: str = ""  # Why the cut cannot work, if that is known without a compiler.
    # The first file that was found to need something from the header, and the name that it needs.
    needed_by: str = ""
    needed_name: str = ""
    saved_bytes: int = 0  # The net gain, with the repairs paid for.
    untraced: UntracedUnit | None = None  # A unit that `saved_bytes` leaves out.

    def apply_to(self, tree: PatchedTree) -> PatchedTree:
        """Returns `tree` with the plan's edits, and counts the plan's gain there."""
        patched = tree.with_edits(self.edits)
        self.saved_bytes = patched.saving_over(tree)
        self.untraced = patched.newly_untraced(tree)
        return patched

    @property
    def removal(self) -> RemovedInclude:
        return RemovedInclude(self.cut.includer, self.cut.line)

    @property
    def edits(self) -> list[Edit]:
        return [self.removal, *self.repairs]

    @property
    def paths(self) -> set[str]:
        """The files that it edits."""
        return {edit.path for edit in self.edits}

    @property
    def action(self) -> str:
        """The report's word for it, which says what takes the place of the line."""
        in_same_file = [edit for edit in self.repairs if edit.path == self.cut.includer]
        if any(isinstance(edit, ForwardDeclaration) for edit in in_same_file):
            return "declare"
        if in_same_file:
            return "narrow"
        return "move" if self.repairs else "remove"
