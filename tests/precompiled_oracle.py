"""Generated builds with precompiled headers and unity files, with brute-force sizes and times for them."""

import random
from dataclasses import dataclass

import oracle
import unit_oracle
from incgraph.facts import File, Known, Role, UsesPrecompiled

UNITY_FILE = "out/unity.c"


@dataclass
class Build(unit_oracle.Build):
    precompiled: dict  # By the unit's number, its header.
    members: set

    def facts(self):
        yield from super().facts()
        yield from (File(path, source=False) for path in self.headers)
        yield from (UsesPrecompiled(number, header) for number, header in self.precompiled.items())
        yield File(UNITY_FILE, role=Role.UNITY_FILE)

    def read(self, number, without=()):
        """The files that a unit reads itself."""
        unit, header = self.units[number], self.precompiled.get(number)
        edges = unit.edges - set(without)
        held = oracle.distances(edges, [header]) if (unit.source, header) in edges else ()
        return unit.files(without) - set(held)

    @property
    def roots(self):
        return sorted({unit.source for unit in self.units})

    def expanded(self, source, without=()):
        own = [number for number, unit in enumerate(self.units) if unit.source == source]
        return sum(self.sizes[path] for path in set().union(*(self.read(each, without) for each in own)))

    def losses(self, removed):
        return {root: self.expanded(root) - self.expanded(root, removed) for root in self.roots}

    def lost_seconds(self, removed):
        seconds = 0
        for number, unit in enumerate(self.units):
            lost = self.read(number) - self.read(number, removed)
            if unit.trace is not None:
                seconds += sum(unit.trace.get(path, 0) for path in lost)
            elif unit.seconds and (size := sum(map(self.sizes.get, self.read(number)))):
                seconds += unit.seconds * sum(map(self.sizes.get, lost)) / size
        return seconds


def build(seed):
    """With an odd seed a source may have several units, each with another precompiled header or none."""
    rng, sample = random.Random(seed), oracle.sample(seed)
    headers, members = rng.sample(sample.headers, 2), set(sample.sources[1::3])
    compiled = [UNITY_FILE, *sorted(set(sample.sources) - members)]
    edges = {(tail, head) for tail, head in sample.edges if head in sample.headers}
    flag_sets = [{edge for edge in sorted(edges) if rng.random() < 0.2} for _ in range(3)]
    edges |= {(UNITY_FILE, member) for member in members}
    units, precompiled = [], {}

    def add_unit(source, header=None):
        taken = edges - rng.choice(flag_sets)
        if header:
            precompiled[len(units)] = header
            taken.add((source, header))
        files = oracle.distances(taken, [source])
        unit = unit_oracle.Unit(source, Known.INCLUDES, {edge for edge in taken if edge[0] in files})
        unit.seconds = rng.randint(1, 9000) / 1000
        if rng.random() < 0.4:
            unit.trace = {path: rng.randint(1, 999) / 1e4 for path in sorted(files)}
        units.append(unit)

    for source in compiled:
        for _ in range(rng.randint(1, 3) if seed % 2 else 1):
            add_unit(source, rng.choice([*headers, headers[0], None]))
    for header in sorted(set(precompiled.values())):
        add_unit(header)
    taken = set().union(*(unit.edges for unit in units))
    return Build(sample.sizes | {UNITY_FILE: 30}, taken, units, precompiled, members)
