"""`remove`: the line goes."""

from typing import NamedTuple

from incgraph.optimise.fix.source.edited_file import EditedFile


class Removal(NamedTuple):
    path: str
    line: int


def write(page: EditedFile, removal: Removal) -> None:
    at = page.index(removal.line)
    del page.lines[at]
    # If it was a group of its own, one of the blank lines around it goes too.
    if at < len(page.lines) and page.lines[at].blank and (at == 0 or page.lines[at - 1].blank):
        del page.lines[at]
