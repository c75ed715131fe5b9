"""Tells an include graph from the other graphs, and finds its direction and its root's page."""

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
    page: str | None = None
    included_by: bool | None = None


def is_named_as_include_graph(name: str) -> bool:
    return bool(_INCLUDE_GRAPH.match(name))


def is_named_as_other_graph(stem: str) -> bool:
    return bool(_OTHER_GRAPH.search(stem))


def links_only_to_files(drawing: Drawing) -> bool:
    """Class and folder graphs link to other kinds of page, and call graphs to places within pages."""
    links = (box.link for box in drawing.boxes.values() if box.link)
    return bool(drawing.boxes) and not any(link.member or pagenames.is_other_id(link.page) for link in links)


def has_file_as_root(drawing: Drawing) -> bool:
    name = drawing.name
    if "::" in name:
        return False
    if "/" in name or posixpath.splitext(name)[1].lower() in CODE_OR_FRAGMENT:
        return True
    return any(box.link and pagenames.is_file_id(box.link.page) for box in drawing.boxes.values())


def from_name(name: str, root: str) -> Orientation:
    """What the graph's file name, or a title, says of the graph of the file `root`."""
    stem = name.partition(".")[0]
    if pagenames.is_hashed(stem):
        return _from_hash(stem, root)
    match = _INCLUDE_GRAPH.match(name)
    if match is None:
        return Orientation()
    page = match[1]
    decoded = (pagenames.decode(page) or root).lower()
    # A file may have been renamed. `root` is a base name with `FULL_PATH_NAMES = NO`.
    fits = not root or pagenames.stands_for(page, root) or pagenames.ends_with(decoded, root.lower())
    return Orientation(page if page and fits else None, bool(match[2]))


def _from_hash(stem: str, root: str) -> Orientation:
    """An over-long name ends in a hash that covers the suffix too, so try each id that `root` could have."""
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
    """With `SHORT_NAMES` a file takes three numbers in a row: its page, then its two graphs.

    Returns the remainder by three that all the files' `pages` have, if they show that pattern.
    """
    numbers = {number for page in pages if (number := pagenames.short_number(page)) is not None}
    remainders = {number % 3 for number in numbers}
    return remainders.pop() if len(remainders) == 1 and len(numbers) >= _ENOUGH_SHORT_LINKS else None


def from_short_name(stem: str, remainder: int | None) -> Orientation:
    number = pagenames.short_number(stem)
    if number is None or remainder is None or not (step := (number - remainder) % 3):
        return Orientation()
    return Orientation(f"a{number - step:05}", step == 2)
