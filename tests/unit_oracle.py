"""Generated builds whose units take different includes, with brute-force answers for them."""

import random
from dataclasses import dataclass

import oracle
from incgraph.facts import Compilation, File, Include, Known, Opened, Taken, Timing


@dataclass
class Unit:
    source: str
    known: Known
    edges: set
    seconds: float | None = None
    trace: dict | None = None

    def files(self, without=()):
        return set(oracle.distances(self.edges - set(without), [self.source]))


@dataclass
class Build(oracle.Sample):
    units: list

    def facts(self):
        yield from (File(path, bytes=size) for path, size in self.sizes.items())
        yield from (Include(*edge, line=self.line(*edge)) for edge in sorted(self.edges))
        for number, unit in enumerate(self.units):
            yield Compilation(number, unit.source, f"{number}.o", unit.known)
            if unit.known >= Known.FILES:
                yield from (Opened(path, 1 << number) for path in sorted(unit.files()))
            if unit.known is Known.INCLUDES:
                yield from (Taken(*edge, 1 << number) for edge in sorted(unit.edges))
            if unit.trace is not None:
                yield Timing(f"{number}.o", unit.seconds / 2, unit.trace)
            if unit.seconds is not None:
                yield Timing(f"{number}.o", unit.seconds)

    def worlds(self, path):
        """The sets of edges in which routes from `path` count."""
        own = [unit.edges for unit in self.units if unit.source == path]
        return own or [unit.edges for unit in self.units if path in unit.files()] or [self.edges]

    def distances(self, start, without=()):
        found = {}
        for edges in self.worlds(start):
            for path, far in oracle.distances(edges - set(without), [start]).items():
                found[path] = min(far, found.get(path, far))
        return found

    def dependents(self, path):
        return {other for other in self.sizes if other != path and path in self.distances(other)}

    def expanded(self, source, without=()):
        return sum(self.sizes[path] for path in self.distances(source, without))

    def chain(self, start, end):
        """The first, in order of paths, of the shortest chains."""
        chains = []
        for edges in self.worlds(start):
            left = oracle.distances(oracle.reverse(edges), [end])
            if start in left:
                chain = [start]
                while (last := chain[-1]) != end:
                    chain.append(min(b for a, b in edges if a == last and left.get(b) == left[last] - 1))
                chains.append(chain)
        return min(chains, key=lambda chain: (len(chain), chain), default=[])

    def saved_seconds(self, removed, source=None):
        """The whole time, and the estimated part."""
        measured = estimated = 0
        for unit in self.units:
            if source in (None, unit.source):
                lost = unit.files() - unit.files(removed)
                if unit.trace is not None:
                    measured += sum(unit.trace.get(path, 0) for path in lost)
                elif unit.seconds and (size := sum(map(self.sizes.get, unit.files()))):
                    estimated += unit.seconds * sum(map(self.sizes.get, lost)) / size
        return measured + estimated, estimated


def build(seed):
    """Every third build mixes what is known of its units. A source has from none to three of them."""
    rng, sample = random.Random(seed), oracle.sample(seed)
    paths = sorted(sample.sizes)
    edges = sample.edges | {(rng.choice(paths), rng.choice(sample.headers)) for _ in range(len(paths) // 2)}
    edges = {(tail, head) for tail, head in edges if tail != head}
    optional = [edge for edge in sorted(edges) if rng.random() < 0.5]
    flag_sets = [{edge for edge in optional if rng.random() < 0.5} for _ in range(4)]
    mixed, units = seed % 3 == 2, []
    for source in sample.sources:
        for _ in range(rng.choice([1, 1, 2, 3, 1 if source == sample.sources[0] else 0])):
            known = rng.choice([*Known]) if mixed else Known.INCLUDES
            skipped = set() if known is Known.NOTHING else rng.choice(flag_sets)
            files = set(oracle.distances(edges - skipped, [source]))
            taken = edges - skipped if known is Known.INCLUDES else edges
            unit = Unit(source, known, {(tail, head) for tail, head in taken if {tail, head} <= files})
            if rng.random() < 0.8:
                unit.seconds = rng.randint(1, 9000) / 1000
                if rng.random() < 0.5:
                    unit.trace = {path: rng.randint(1, 999) / 1e4 for path in paths if rng.random() < 0.7}
            units.append(unit)
    rng.shuffle(units)
    return Build(sample.sizes, edges, units)
