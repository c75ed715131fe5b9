"""Resolves the includes that a page leaves without a link because their file has no page.

With `EXTRACT_ALL = NO`, Doxygen's default, such a line looks just like that of a system header.
"""

import posixpath
from collections import defaultdict
from collections.abc import Sequence

from incgraph.facts import EXTERNAL, tidy_path
from incgraph.readers.doxygen.infer.evidence import Evidence, Unlinked
from incgraph.readers.doxygen.model.pagenames import ends_with


def resolve(evidence: Evidence, keys: Sequence[str | None]) -> dict[Unlinked, int]:
    """The file that each such line means: by a graph's edge, or else by the rule that Doxygen applies."""
    pageless: dict[str, dict[str, int]] = defaultdict(dict)
    everything: dict[str, set[str]] = defaultdict(set)
    for handle, key in enumerate(keys):
        if key and not key.startswith(EXTERNAL):
            everything[posixpath.basename(key)].add(key)
            if handle in evidence.no_page:
                pageless[posixpath.basename(key)][key] = handle
    if not pageless:
        return {}

    resolved = {}
    for line in evidence.unlinked:
        spelling, includer = tidy_path(line.name), keys[line.includer]
        name = posixpath.basename(spelling)
        if includer is None or name not in pageless or (line.includer, line.external) in evidence.drawn:
            continue
        fitting = [key for key in everything[name] if ends_with(key, spelling) or ends_with(spelling, key)]
        drawn = [key for key in fitting if (line.includer, pageless[name].get(key)) in evidence.drawn]
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), line.name))
        if len(drawn) == 1:
            found = drawn[0]
        elif line.quoted and beside in everything[name]:
            found = beside
        elif len(fitting) == 1 and ends_with(fitting[0], spelling) and (line.quoted or "/" in spelling):
            found = fitting[0]
        else:
            continue
        if found in pageless[name]:
            resolved[line] = pageless[name][found]
    return resolved
