"""Makes sources of the members of a unity file.

In a unity build, the compiler is run on a generated file that includes several of the project's sources.
Those *members* have no compile command of their own, but to a user they are still the rebuilt sources.
"""

from collections.abc import Container

import numpy as np

from incgraph.facts import Role, looks_like_source
from incgraph.graph.model import Includes, Mark, Node


def adopt_members(files: list[Node], includes: Includes, compiled: Container[str]) -> None:
    """Marks each member in `files` as a source, and gives it the objects and targets of its unity files.

    `compiled` has the paths of the sources that also have a unit of their own. A forced include, a header
    and a file that was not found are no members.
    """
    unity_files = [number for number, file in enumerate(files) if file.role is Role.UNITY_FILE]
    if not unity_files:
        return
    lists_member = np.isin(includes.edges.includer, unity_files) & (includes.marks & Mark.FORCED == 0)
    for includer, included in includes.edges[lists_member].pairs():
        unity_file, member = files[includer], files[included]
        if member.bytes is None or not looks_like_source(member.path):
            continue
        if member.path not in compiled:
            member.role = Role.UNITY_MEMBER
        member.source = True
        member.objects = tuple(sorted({*member.objects, *unity_file.objects}))
        member.targets = tuple(sorted({*member.targets, *unity_file.targets}))
