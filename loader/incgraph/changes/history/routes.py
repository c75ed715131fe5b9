"""Which files each source reads in one version of the code, in a form that is cheap to compare with the next.

Each source has a bit, which it keeps from commit to commit, so a set of sources is an integer. A source that
is compiled several times has that same bit in several *layers*: its first unit is in the first layer, its
second in the second. What a source reads in any of its units is then the `|` of the layers.

Files are named by their keys, as in `incgraph.facts`.
"""

from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

ALL_SOURCES = -1

Readers = dict[str, int]
"""By file, a set of sources."""
Includes = Mapping[str, Mapping[str, int]]
"""By includer and then by included file, the sources that take that include if they open the includer."""


class SourceBits:
    """Gives each source its bit."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)

    def number(self, source: str) -> int:
        return self._numbers[source]

    def rename(self, old: str, new: str) -> None:
        """The source goes on under another name, so it counts as neither deleted nor new."""
        if old in self._numbers:
            self._numbers[new] = self._numbers.pop(old)


def spread(starts: Readers, includes: Includes, within: Readers | None = None) -> Readers:
    """Carries each source from its `starts` along the includes that it takes.

    With `within`, a source enters only the files that have it there.
    """
    reached = dict(starts)
    queue, queued = deque(starts), set(starts)
    while queue:
        includer = queue.popleft()
        queued.remove(includer)
        for included, taking in includes.get(includer, {}).items():
            before = reached.get(included, 0)
            arriving = reached[includer] & taking & ~before
            if within is not None:
                arriving &= within.get(included, 0)
            if arriving:
                reached[included] = before | arriving
                if included not in queued:
                    queued.add(included)
                    queue.append(included)
    return reached


@dataclass(eq=False)
class Layer:
    """At most one translation unit of each source."""

    sources: Readers = field(default_factory=dict)  # Each with its own bit.
    includes: defaultdict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))
    precompiled: Readers = field(default_factory=dict)  # The users of each precompiled header.

    @cached_property
    def opened(self) -> Readers:
        """By file, the sources whose unit depends on it."""
        return spread(self.sources, self.includes)

    def read(self) -> Readers:
        """`opened`, less what a unit gets in precompiled form."""
        read = dict(self.opened)
        for header, users in self.precompiled.items():
            served = {header: users & self.opened.get(header, 0)}
            for file, sources in spread(served, self.includes).items():
                read[file] = read.get(file, 0) & ~sources
        return read

    def without(self, header: str) -> "Layer":
        """As it would be if nothing included `header`."""
        includes = self.includes.copy()
        for includer, included in self.includes.items():
            if header in included:
                includes[includer] = {file: taking for file, taking in included.items() if file != header}
        return Layer(self.sources, includes, self.precompiled)

    def dependents(self, header: str) -> set[str]:
        """The files that include `header` transitively, by a route that one unit takes."""
        includers: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for includer, included in self.includes.items():
            # A source tree's graph also has the includes of headers that no source opens.
            opening = self.opened.get(includer, ALL_SOURCES)
            for file, taking in included.items():
                includers[file][includer] = taking & opening
        return spread({header: ALL_SOURCES}, includers).keys() - {header}


@dataclass(frozen=True, eq=False)
class Routes:
    """The includes of one version. A commit that changes no directive has the same object as its parent."""

    layers: list[Layer]
    counted: int  # The sources whose size counts. A header that is compiled and never used is not one.
    lines: dict[tuple[str, str], int]  # Of the includes that are written in the project's own files.
    names: dict[str, str]  # What a user calls each external file.
    gaps: list[str]  # Why includes may be missing, each as a clause.

    @cached_property
    def readers(self) -> Readers:
        """By file, the sources whose expanded size has it."""
        readers: Readers = {}
        for layer in self.layers:
            for file, sources in layer.read().items():
                readers[file] = readers.get(file, 0) | (sources & self.counted)
        return readers

    def opening(self, file: str) -> int:
        """The sources that depend on `file` in any of their units."""
        sources = 0
        for layer in self.layers:
            sources |= layer.opened.get(file, 0)
        return sources


@dataclass(frozen=True)
class SizedRoutes:
    """All that is known of one version."""

    routes: Routes
    sizes: dict[str, int]  # Of the files that count. Those that a load would leave out are not here.

    def size_of(self, readers: Readers, sources: int = ALL_SOURCES) -> int:
        """The bytes of these files, each once for every one of its readers that is among `sources`."""
        sizes = self.sizes
        return sum(sizes.get(file, 0) * (reading & sources).bit_count() for file, reading in readers.items())

    def expanded(self, sources: int = ALL_SOURCES) -> int:
        """The expanded size of these sources."""
        return self.size_of(self.routes.readers, sources)
