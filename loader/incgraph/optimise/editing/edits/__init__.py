"""The three edits that `fix` makes: remove an include, add an include, and add a forward declaration.

An edit names lines by their numbers in the original file, so edits do not disturb one another. `apply_edits`
turns a file's edits into its new text.
"""

from collections.abc import Sequence

from incgraph.optimise.editing.edits.declare import ForwardDeclaration, add_declarations
from incgraph.optimise.editing.edits.include import AddedInclude, InsertionPoint, add_include
from incgraph.optimise.editing.edits.remove import RemovedInclude, remove_include
from incgraph.optimise.editing.source.edited_file import EditedFile, OriginalFile

__all__ = ["AddedInclude", "Edit", "ForwardDeclaration", "InsertionPoint", "RemovedInclude", "apply_edits"]

Edit = RemovedInclude | ForwardDeclaration | AddedInclude


def apply_edits(original: OriginalFile, edits: Sequence[Edit]) -> EditedFile:
    """Returns the file after `edits`. A line that several of them add is added once."""
    file = EditedFile(original)
    includes = {edit.spelling: edit for edit in edits if isinstance(edit, AddedInclude)}
    for include in includes.values():
        add_include(file, include)
    declarations = dict.fromkeys(edit for edit in edits if isinstance(edit, ForwardDeclaration))
    add_declarations(file, list(declarations))
    # Removals come last, since the other edits find their positions by the lines that go.
    for removal in sorted(edit for edit in edits if isinstance(edit, RemovedInclude)):
        remove_include(file, removal)
    return file
