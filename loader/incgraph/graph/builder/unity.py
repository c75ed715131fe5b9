"""Makes sources of the files that a unity file includes."""

from collections.abc import Container

import numpy as np

from incgraph.facts import Role, looks_like_source
from incgraph.graph.model import Includes, Mark, Node


def adopt_members(files: list[Node], includes: Includes, compiled: Container[str]) -> None:
    """Gives each member the objects and targets of its unity files. A file that was not found is no member.

    `compiled` are the paths of the sources that have a unit of their own.
    """
    unity_files = [number for number, file in enumerate(files) if file.role is Role.UNITY_FILE]
    if not unity_files:
        return
    listed = np.isin(includes.edges.includer, unity_files) & (includes.marks & Mark.FORCED == 0)
    for includer, included in includes.edges[listed].pairs():
        unity_file, member = files[includer], files[included]
        if member.bytes is None or not looks_like_source(member.path):
            continue
        if member.path not in compiled:
            member.role = Role.UNITY_MEMBER
        member.source = True
        member.objects = tuple(sorted({*member.objects, *unity_file.objects}))
        member.targets = tuple(sorted({*member.targets, *unity_file.targets}))
