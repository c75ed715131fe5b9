"""A cut, with the edits that make up for it."""

from dataclasses import dataclass, field

from incgraph.optimise.fix.edits import Declaration, Edit, Inclusion, Removal
from incgraph.optimise.fix.ranking import Cut

# More is no longer a change that a maintainer reads.
MOST_FILES = 40


@dataclass(eq=False)
class CutPlan:
    cut: Cut
    repairs: list[Declaration | Inclusion] = field(default_factory=list)
    obstacle: str = ""  # Why it cannot work.
    needer: str = ""  # The first file that was found to need something of the header.
    need: str = ""  # And what.
    saved: int = 0

    @property
    def edits(self) -> list[Edit]:
        return [Removal(self.cut.includer, self.cut.line), *self.repairs]

    @property
    def paths(self) -> list[str]:
        return sorted({edit.path for edit in self.edits})

    @property
    def action(self) -> str:
        in_place = {type(edit) for edit in self.repairs if edit.path == self.cut.includer}
        if in_place:
            return "declare" if Declaration in in_place else "narrow"
        return "move" if self.repairs else "remove"
