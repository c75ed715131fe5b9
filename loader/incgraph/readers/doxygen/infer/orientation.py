"""Tells an include graph from Doxygen's other graphs, and finds its direction and the page of its root.

The graph of what `util.h` includes is named `util_8h__incl`, and that of its includers `util_8h__dep__incl`.
A map has no other sign of its direction, and reading it the wrong way would reverse every edge. The name is
lost when it is hashed for being too long, and with `SHORT_NAMES`, but can often be worked out again.
"""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from incgraph import limits
from incgraph.readers.doxygen.input.formats import CODE_OR_FRAGMENT
from incgraph.readers.doxygen.model import pagenames
from incgraph.readers.doxygen.model.drawing import Drawing

_SUFFIXES = (("__dep__incl", True), ("__incl", False))
_INCLUDE_GRAPH = re.compile(r"(.*?)(__dep)?__incl(?![a-z]|__)", re.DOTALL)
_OTHER_GRAPH = re.compile(
    r"(?:__inherit__graph|__coll__graph|_i?cgraph|\Adir_\w+_dep|\Ainherit_graph_\d+|\Agraph_legend|\Adoxygen)\Z"
)
# With fewer links than this, their numbers could fit the pattern by chance.
_ENOUGH_SHORT_LINKS = 8


class Orientation(NamedTuple):
    """What a graph's name says about it. A field is None where the name does not tell."""

    page: str | None = None  # The page id of the root.
    included_by: bool | None = None


def is_named_as_include_graph(name: str) -> bool:
    return bool(_INCLUDE_GRAPH.match(name))


def is_named_as_other_graph(stem: str) -> bool:
    return bool(_OTHER_GRAPH.search(stem))


def links_only_to_files(drawing: Drawing) -> bool:
    """Whether the drawing has boxes, and none links to anything but a file's page.

    Class and folder graphs link to other kinds of page, and call graphs to places within pages.
    """
    links = (box.link for box in drawing.boxes.values() if box.link)
    return bool(drawing.boxes) and not any(link.member or pagenames.is_other_id(link.page) for link in links)


def has_file_as_root(drawing: Drawing) -> bool:
    """Whether the root is a file, judging by its name or else by the pages that the drawing links to."""
    name = drawing.name
    if "::" in name:
        return False
    if "/" in name or posixpath.splitext(name)[1].lower() in CODE_OR_FRAGMENT:
        return True
    return any(box.link and pagenames.is_file_id(box.link.page) for box in drawing.boxes.values())


def from_name(name: str, root: str) -> Orientation:
    """What `name`, a graph's file name, says about it. `root` is what the graph calls its root, or empty.

    The page id in the name is used only if it fits `root`, since the user may have renamed the graph's file.
    """
    stem = name.partition(".")[0]
    if pagenames.is_hashed(stem):
        return _from_hash(stem, root)
    match = _INCLUDE_GRAPH.match(name)
    if match is None:
        return Orientation()
    page = match[1]
    decoded = (pagenames.decode(page) or root).lower()
    # The last case is for `FULL_PATH_NAMES = NO`, where `root` is a base name and the id may have folders.
    fits = not root or pagenames.stands_for(page, root) or pagenames.ends_with(decoded, root.lower())
    return Orientation(page if page and fits else None, bool(match[2]))


def _from_hash(stem: str, root: str) -> Orientation:
    """Recover the orientation from an over-long name, whose end was replaced by a hash.

    The hash covers the suffix too, so each id that `root` could have is hashed with each suffix, until one
    gives `stem`.
    """
    parts = root[-limits.MAX_PATH_BYTES :].split("/")[-limits.MAX_NESTING :]
    whole = "/".join(parts)
    # The id may begin within a folder's name, and its hashed form still shows how it begins.
    for start in range(len(whole) - len(parts[-1]) + 1):
        for case_sense in (True, False):
            if not stem.startswith(pagenames.encode(whole[start : start + 8], case_sense=case_sense)):
                continue
            page = pagenames.encode(whole[start:], case_sense=case_sense)
            for suffix, included_by in _SUFFIXES:
                if pagenames.shorten(page + suffix) == stem:
                    return Orientation(pagenames.shorten(page), included_by)
    return Orientation()


def short_remainder(pages: Iterable[str]) -> int | None:
    """The remainder by three that the numbers of all `pages` have, or None if they show no such pattern.

    With `SHORT_NAMES` each file takes three numbers in a row: for its page, its include graph and its
    included-by graph. So the remainder of a graph's number tells which of the two it is.
    """
    numbers = {number for page in pages if (number := pagenames.short_number(page)) is not None}
    remainders = {number % 3 for number in numbers}
    return remainders.pop() if len(remainders) == 1 and len(numbers) >= _ENOUGH_SHORT_LINKS else None


def from_short_name(stem: str, remainder: int | None) -> Orientation:
    """What a name such as `a00063` says about a graph, given the site's `short_remainder`."""
    number = pagenames.short_number(stem)
    if number is None or remainder is None:
        return Orientation()
    after_page = (number - remainder) % 3
    if after_page == 0:
        return Orientation()
    return Orientation(f"a{number - after_page:05}", included_by=after_page == 2)
