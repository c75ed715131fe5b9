"""Finds the include line to blame for a commit's growth.

A source that both versions compile may *gain* files: it reads them now, and did not before. Each gained file
is entered from one that is not gained, through some include line. That line brings in all the gained files
below it. A commit that shrinks the build is looked at backwards, so the line is then one of its parent.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from incgraph.changes.history.routes import Readers, SizedRoutes, spread


class BlamedLine(NamedTuple):
    """An include line, with the files named as a user knows them."""

    includer: str
    included: str
    line: int
    bytes: int  # What it brings into all sources together.


def blame(
    heavier: SizedRoutes, lighter: SizedRoutes, other_names: Mapping[str, str], growth: int
) -> BlamedLine | None:
    """The line of `heavier` that brings in most. None unless include lines explain over half of `growth`.

    `other_names` has the name in `lighter` of each file that is renamed.
    """
    routes = heavier.routes
    if routes is lighter.routes:
        return None
    in_both = routes.counted & lighter.routes.counted
    read_before = lighter.routes.readers
    gained = {
        file: new_readers
        for file, readers in routes.readers.items()
        if (new_readers := readers & in_both & ~read_before.get(other_names.get(file, file), 0))
    }
    lines = []
    explained: Readers = defaultdict(int)
    for (includer, included), line in sorted(routes.lines.items()):
        entering = gained.get(included, 0) & ~gained.get(includer, 0)
        if not entering:
            continue
        brought_in: Readers = defaultdict(int)
        for layer in routes.layers:
            taking = layer.includes.get(includer, {}).get(included, 0) & layer.opened.get(includer, 0)
            for file, sources in spread({included: entering & taking}, layer.includes, gained).items():
                brought_in[file] |= sources
                explained[file] |= sources
        name = routes.names.get(included, included)
        lines.append(BlamedLine(includer, name, line, heavier.size_of(brought_in)))
    if not 0 < growth < 2 * heavier.size_of(explained):
        return None
    return max(lines, key=lambda each: each.bytes)
