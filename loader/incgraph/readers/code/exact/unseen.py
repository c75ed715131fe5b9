"""What units read and the graph leaves out: excluded files, and without `--system` the compiler's own."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from incgraph.files.project import Project
from incgraph.preprocess.includes import FoundIn, TakenInclude
from incgraph.preprocess.search import UnitBits


def system_files(steps: Mapping[TakenInclude, UnitBits], sources: set[str], project: Project) -> set[str]:
    """Those outside the root that only the compiler's own folders lead to."""
    beside: defaultdict[str, list[str]] = defaultdict(list)
    every: set[str] = set()
    pending = [*sources]
    for step in steps:
        if isinstance(step.included, str):
            every.add(step.included)
            if step.origin is FoundIn.NAMED or project.holds(step.included):
                pending.append(step.included)
            elif step.origin is FoundIn.BESIDE:
                beside[step.includer].append(step.included)
    while pending:
        every.discard(path := pending.pop())
        pending += beside.pop(path, ())
    return every


def routes_through(
    steps: Mapping[TakenInclude, UnitBits], is_unseen: Callable[[str], bool]
) -> Iterator[tuple[TakenInclude, TakenInclude, UnitBits]]:
    """Each step into the unseen files, a step out of them that follows it, and the units that take both."""
    into: defaultdict[str, list[TakenInclude]] = defaultdict(list)
    exits = []
    for step in steps:
        if isinstance(step.included, str) and is_unseen(step.included):
            into[step.included].append(step)
        elif is_unseen(step.includer):
            exits.append(step)
    for last in exits:
        passed: defaultdict[str, UnitBits] = defaultdict(int)
        firsts: defaultdict[TakenInclude, UnitBits] = defaultdict(int)
        pending = [(last.includer, steps[last])]
        while pending:
            path, units = pending.pop()
            if units := units & ~passed[path]:
                passed[path] |= units
                for step in into[path]:
                    if (these := units & steps[step]) and is_unseen(step.includer):
                        pending.append((step.includer, these))
                    elif these:
                        firsts[step] |= these
        yield from ((first, last, units) for first, units in firsts.items())
