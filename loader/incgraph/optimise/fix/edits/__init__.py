"""The kinds of edit, one file each. An edit names lines by their numbers in the original file."""

from collections.abc import Sequence

from incgraph.optimise.fix.edits import declare, move, remove
from incgraph.optimise.fix.edits.declare import Declaration
from incgraph.optimise.fix.edits.move import Inclusion
from incgraph.optimise.fix.edits.remove import Removal
from incgraph.optimise.fix.source.edited_file import EditedFile, Original

__all__ = ["Declaration", "Edit", "Inclusion", "Removal", "written"]

Edit = Removal | Declaration | Inclusion


def written(original: Original, edits: Sequence[Edit]) -> EditedFile:
    page = EditedFile(original)
    for inclusion in {edit.spelling: edit for edit in edits if isinstance(edit, Inclusion)}.values():
        move.write(page, inclusion)
    declare.write(page, [*dict.fromkeys(edit for edit in edits if isinstance(edit, Declaration))])
    # Last, since the others find their places by these lines.
    for removal in sorted(edit for edit in edits if isinstance(edit, Removal)):
        remove.write(page, removal)
    return page
