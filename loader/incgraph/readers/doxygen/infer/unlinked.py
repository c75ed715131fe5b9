"""Finds the project's files behind includes that a page shows without a link.

With `EXTRACT_ALL = NO`, Doxygen's default, a file without a `@file` comment gets no page. An include of it
has nothing to link to, and so looks just like an include of a system header. The file may still be known from
a graph or a source listing, and then the include can be matched with it by name.
"""

import posixpath
from collections import defaultdict
from collections.abc import Sequence

from incgraph.facts import EXTERNAL, tidy_path
from incgraph.readers.doxygen.infer.evidence import Evidence, UnlinkedInclude
from incgraph.readers.doxygen.model.pagenames import ends_with


def link_pageless_files(evidence: Evidence, keys: Sequence[str | None]) -> None:
    """Redirect each unlinked include in `evidence` that surely means a file without a page to that file."""
    by_base_name: dict[str, set[str]] = defaultdict(set)
    pageless: dict[str, int] = {}  # The handle of each file that has no page, by key.
    for handle, key in enumerate(keys):
        if key and not key.startswith(EXTERNAL):
            by_base_name[posixpath.basename(key)].add(key)
            if handle in evidence.no_page:
                pageless[key] = handle
    pageless_names = {posixpath.basename(key) for key in pageless}

    for line in list(evidence.unlinked):
        includer = keys[line.includer]
        base_name = posixpath.basename(tidy_path(line.name))
        is_drawn_as_external = (line.includer, line.external) in evidence.drawn_edges
        if includer is None or base_name not in pageless_names or is_drawn_as_external:
            continue
        namesakes = by_base_name[base_name]
        drawn = {key for key in namesakes if (line.includer, pageless.get(key)) in evidence.drawn_edges}
        found = _file_meant(line, includer, namesakes, drawn)
        if found is not None and found in pageless:
            evidence.unlinked.remove(line)
            evidence.listed_edges.discard((line.includer, line.external))
            evidence.listed_edges.add((line.includer, pageless[found]))


def _file_meant(line: UnlinkedInclude, includer: str, namesakes: set[str], drawn: set[str]) -> str | None:
    """Which of the project's files with the right base name `line` means, or None if that is not certain.

    `drawn` are those to which a graph shows an edge from `includer`. Without such an edge, Doxygen's own rule
    applies: a file beside the includer, or else the only one whose path ends in the name.
    """
    spelling = tidy_path(line.name)
    fitting = [key for key in namesakes if ends_with(key, spelling) or ends_with(spelling, key)]
    shown = drawn.intersection(fitting)
    if len(shown) == 1:
        return shown.pop()
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), line.name))
    if line.quoted and beside in namesakes:
        return beside
    may_be_system_header = not line.quoted and "/" not in spelling
    if len(fitting) == 1 and ends_with(fitting[0], spelling) and not may_be_system_header:
        return fitting[0]
    return None
