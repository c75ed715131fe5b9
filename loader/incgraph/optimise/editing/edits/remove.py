"""Removes an `#include` line from a file."""

from typing import NamedTuple

from incgraph.optimise.editing.source.edited_file import EditedFile


class RemovedInclude(NamedTuple):
    """The edit that deletes an include line."""

    path: str
    line: int  # In the original file.


def remove_include(file: EditedFile, removal: RemovedInclude) -> None:
    """If the line stood alone between blank lines, one of those goes too."""
    index = file.index_of(removal.line)
    del file.lines[index]
    blank_before = index == 0 or file.lines[index - 1].is_blank
    blank_after = index < len(file.lines) and file.lines[index].is_blank
    if blank_before and blank_after:
        del file.lines[index]
