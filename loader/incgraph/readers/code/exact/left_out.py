"""Deals with the files that units read but the graph leaves out.

Those are the files of `--exclude` and, unless the load has `--system`, the system's headers.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from incgraph.files.project import Project
from incgraph.preprocess.includes import FoundIn, TakenInclude
from incgraph.preprocess.search import UnitBits


def system_files(taken: Iterable[TakenInclude], sources: set[str], project: Project) -> set[str]:
    """The real paths outside the project that only the compiler's own include folders lead to.

    A file is *not* the system's if it is one of `sources`, lies in the project, was found in a folder that a
    command names, or was found beside another file that is not the system's.
    """
    candidates: set[str] = set()
    not_system = list(sources)
    found_beside: defaultdict[str, list[str]] = defaultdict(list)
    for include in taken:
        if isinstance(include.included, str):
            candidates.add(include.included)
            if include.origin is FoundIn.NAMED or project.holds(include.included):
                not_system.append(include.included)
            elif include.origin is FoundIn.BESIDE:
                found_beside[include.includer].append(include.included)
    while not_system:
        path = not_system.pop()
        candidates.discard(path)
        not_system += found_beside.pop(path, ())
    return candidates


def routes_through(
    taken: Mapping[TakenInclude, UnitBits], is_left_out: Callable[[str], bool]
) -> Iterator[tuple[TakenInclude, TakenInclude, UnitBits]]:
    """The routes that leave the graph and come back to it.

    Each is given as the include that leads out, the include that leads back, and the units that take every
    include from the one to the other. Ways back are rare, so the search starts at those and goes backwards.
    """
    includes_of_file: defaultdict[str, list[TakenInclude]] = defaultdict(list)  # By the left-out file.
    ways_back = []
    for include in taken:
        if isinstance(include.included, str) and is_left_out(include.included):
            includes_of_file[include.included].append(include)
        elif is_left_out(include.includer):
            ways_back.append(include)

    for way_back in ways_back:
        visited: defaultdict[str, UnitBits] = defaultdict(int)  # A file is visited once for each unit.
        ways_out: defaultdict[TakenInclude, UnitBits] = defaultdict(int)
        pending = [(way_back.includer, taken[way_back])]
        while pending:
            path, units = pending.pop()
            units &= ~visited[path]
            if not units:
                continue
            visited[path] |= units
            for include in includes_of_file[path]:
                on_route = units & taken[include]
                if not on_route:
                    continue
                if is_left_out(include.includer):
                    pending.append((include.includer, on_route))
                else:
                    ways_out[include] |= on_route
        for way_out, units in ways_out.items():
            yield way_out, way_back, units
