"""`move`: a file that got a header through the cut line includes it itself."""

import re
from enum import Enum
from itertools import groupby, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from incgraph.optimise.fix.source.edited_file import EditedFile

# By custom these come before every other include.
_FIRST = re.compile(r"config|sysdep|stdafx|pch|precomp")


class InsertionPoint(Enum):
    SORTED = 1
    # Beside the line through which it used to come, for headers whose order matters.
    BEFORE = 2
    AFTER = 3


class Inclusion(NamedTuple):
    path: str
    header: str
    spelling: str
    through: int  # The line through which the header used to come.
    place: InsertionPoint = InsertionPoint.SORTED


def is_own_header(source: str, header: str) -> bool:
    stem = re.sub(r"[-_.](?:unit)?test$", "", PurePosixPath(source).stem)
    return PurePosixPath(header).stem in (stem, PurePosixPath(source).stem)


def write(page: EditedFile, inclusion: Inclusion) -> None:
    original, spelling = page.original, inclusion.spelling
    through = max((n for n in original.includes if n <= inclusion.through), default=min(original.includes))
    text, anchor = original.directive_at(through) + spelling, page.index(through)
    if inclusion.place is not InsertionPoint.SORTED:
        page.insert(anchor + (inclusion.place is InsertionPoint.AFTER), text)
        return
    code = original.first_code
    end = page.index(code) if through < code <= len(original.lines) else len(page.lines)
    lines = {at: found for at in range(end) if (found := page.spelling(at))}
    first = min(lines)
    if is_own_header(original.path, lines[first][1:-1]) or _FIRST.search(lines[first].rpartition("/")[2]):
        del lines[first]
    runs = [[at for _, at in run] for _, run in groupby(enumerate(lines), lambda pair: pair[1] - pair[0])]
    for likeness in (_family, lambda name: name[0]):
        groups = [[at for at in run if likeness(lines[at]) == likeness(spelling)] for run in runs]
        if group := max(groups, key=lambda group: (anchor in group, len(group)), default=[]):
            rank = _sorted_place([lines[at][1:-1].lower() for at in group], spelling[1:-1].lower())
            if rank is not None:
                page.insert(group[rank] if rank < len(group) else group[-1] + 1, text)
            else:
                page.insert((anchor if anchor in group else group[-1]) + 1, text)
            return
    if not lines and first + 1 < len(page.lines) and page.lines[first + 1].blank:
        page.insert_paragraph(first + 1, text)
    elif spelling[0] == "<" and lines:
        page.insert(min(lines), text, "")
    else:
        page.insert(max(lines, default=first) + 1, *[""] * bool(lines), text)


def _sorted_place(names: list[str], name: str) -> int | None:
    """None unless `names` are in order, but for a few."""
    if 4 * sum(first > second for first, second in pairwise(names)) > len(names):
        return None
    return min(
        range(len(names) + 1),
        key=lambda at: sum(other > name for other in names[:at]) + sum(other < name for other in names[at:]),
    )


def _family(spelling: str) -> tuple[str, bool]:
    """Projects keep apart their own headers, those of C and those of C++."""
    return spelling[0], "." in spelling or spelling[0] == '"'
