"""Adds an `#include` line to a file, where the file's author would have put it.

The line joins the group of includes that is most like it, in alphabetical order if that group is sorted. If
no group is like it, it starts one.
"""

import re
from enum import Enum
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from incgraph.optimise.editing.source.edited_file import EditedFile

# By custom a header with such a name comes before every other include.
_COMES_FIRST = re.compile(r"config|sysdep|stdafx|pch|precomp")


class InsertionPoint(Enum):
    """Where a new include goes. BEFORE and AFTER are for headers whose order matters."""

    SORTED = 1
    BEFORE = 2  # Just before `AddedInclude.via_line`.
    AFTER = 3


class AddedInclude(NamedTuple):
    """The edit that makes the file `path` include `header` itself."""

    path: str
    header: str
    spelling: str  # With its quotes or angle brackets.
    via_line: int  # The include line of `path` through which the header used to come.
    position: InsertionPoint = InsertionPoint.SORTED


def is_own_header(source: str, header: str) -> bool:
    """Whether the names belong together, as `table.h` does with `table.cc` and with `table_test.cc`."""
    stem = PurePosixPath(source).stem
    tested_stem = re.sub(r"[-_.](?:unit)?test$", "", stem)
    return PurePosixPath(header).stem in (stem, tested_stem)


def add_include(file: EditedFile, include: AddedInclude) -> None:
    original = file.original
    earlier_includes = (line for line in original.includes if line <= include.via_line)
    anchor_line = max(earlier_includes, default=min(original.includes))
    text = original.directive_at(anchor_line) + include.spelling
    if include.position is InsertionPoint.BEFORE:
        file.insert(file.index_of(anchor_line), text)
    elif include.position is InsertionPoint.AFTER:
        file.insert(file.index_of(anchor_line) + 1, text)
    else:
        _insert_sorted(file, text, include.spelling, anchor_line)


def _insert_sorted(file: EditedFile, text: str, spelling: str, anchor_line: int) -> None:
    includes = _candidate_neighbours(file, anchor_line)
    first = min(includes)
    first_name = includes[first].rpartition("/")[2]
    if is_own_header(file.original.path, includes[first][1:-1]) or _COMES_FIRST.search(first_name):
        del includes[first]  # Nothing may come before it.

    anchor = file.index_of(anchor_line)
    if group := _most_alike_group(includes, spelling, anchor):
        rank = _alphabetical_rank([includes[index][1:-1].lower() for index in group], spelling[1:-1].lower())
        if rank is None and anchor in group:
            file.insert(anchor + 1, text)
        elif rank is None or rank == len(group):
            file.insert(group[-1] + 1, text)
        else:
            file.insert(group[rank], text)
    elif includes and spelling.startswith("<"):
        file.insert(min(includes), text, "")  # The "" is a blank line between the groups.
    elif includes:
        file.insert(max(includes) + 1, "", text)
    elif first + 1 < len(file.lines) and file.lines[first + 1].is_blank:
        file.insert_paragraph(first + 1, text)
    else:
        file.insert(first + 1, text)


def _candidate_neighbours(file: EditedFile, anchor_line: int) -> dict[int, str]:
    """Returns the spelling of the file's includes, by their index in `file.lines`.

    If the header used to come before the file's first line of code, only the includes before that line count.
    """
    first_code_line = file.original.first_code_line
    if anchor_line < first_code_line <= len(file.original.lines):
        end = file.index_of(first_code_line)
    else:
        end = len(file.lines)
    return {index: spelling for index in range(end) if (spelling := file.spelling_at(index))}


def _most_alike_group(includes: dict[int, str], spelling: str, anchor: int) -> list[int]:
    """Returns the indexes of the includes, in one block of adjacent lines, that the new one should join.

    They are of its kind (see `_family`), or else at least have its quotes or angle brackets. The block with
    the include at `anchor` wins, then the largest.
    """
    blocks: list[list[int]] = []
    for index in includes:
        if index - 1 not in includes:
            blocks.append([])
        blocks[-1].append(index)
    for kind_of in (_family, _bracket):
        kind = kind_of(spelling)
        groups = [[index for index in block if kind_of(includes[index]) == kind] for block in blocks]
        if best := max(groups, key=lambda group: (anchor in group, len(group)), default=[]):
            return best
    return []


def _family(spelling: str) -> str:
    """Projects keep three kinds of include apart: `"own.h"`, `<stdio.h>` and `<vector>`."""
    if spelling.startswith('"'):
        return "project"
    return "C" if "." in spelling else "C++"


def _bracket(spelling: str) -> str:
    return spelling[0]


def _alphabetical_rank(names: list[str], name: str) -> int | None:
    """Returns the position in `names` at which `name` is out of order with the fewest of them.

    It is None if they are not sorted, which is when more than one in four comes before its predecessor.
    """
    descents = sum(first > second for first, second in pairwise(names))
    if 4 * descents > len(names):
        return None

    def disorder(rank: int) -> int:
        return sum(other > name for other in names[:rank]) + sum(other < name for other in names[rank:])

    return min(range(len(names) + 1), key=disorder)
