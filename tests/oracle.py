"""Brute-force answers, written without the product's code, and generated graphs to compare them on."""

import random
from collections import defaultdict
from dataclasses import dataclass

from incgraph.facts import File, Include


def distances(edges, starts):
    onward = defaultdict(list)
    for tail, head in edges:
        onward[tail].append(head)
    found = dict.fromkeys(starts, 0)
    queue = list(found)
    for file in queue:
        for head in onward[file]:
            if head not in found:
                found[head] = found[file] + 1
                queue.append(head)
    return found


def reached(edges, start):
    return set(distances(edges, [start])) - {start}


def nearest_first(found, depth=99):
    return sorted(((path, far) for path, far in found.items() if 0 < far <= depth), key=lambda row: row[::-1])


def by_rank(values):
    return sorted(values.items(), key=lambda item: (-item[1], item[0]))


def reverse(edges):
    return {(head, tail) for tail, head in edges}


@dataclass
class Sample:
    sizes: dict
    edges: set

    @property
    def sources(self):
        return sorted(path for path in self.sizes if path.endswith(".c"))

    @property
    def headers(self):
        return sorted(path for path in self.sizes if path.endswith(".h"))

    def line(self, includer, included):
        return sorted(head for tail, head in self.edges if tail == includer).index(included) + 1

    def facts(self):
        yield from (File(path, bytes=size) for path, size in self.sizes.items())
        yield from (Include(*edge, line=self.line(*edge), conditional=False) for edge in sorted(self.edges))

    def dependents(self, path):
        return reached(reverse(self.edges), path)

    def sources_reaching(self, path):
        return self.dependents(path) & set(self.sources)

    def expanded(self, source, without=()):
        return sum(self.sizes[path] for path in distances(self.edges - set(without), [source]))

    def savings(self, removed):
        lost = {source: self.expanded(source) - self.expanded(source, removed) for source in self.sources}
        return {source: size for source, size in lost.items() if size}

    def cost(self, header):
        return sum(self.savings([edge for edge in self.edges if edge[1] == header]).values())

    def cycles(self):
        groups = {
            frozenset({path} | (reached(self.edges, path) & self.dependents(path))) for path in self.sizes
        }
        return sorted(sorted(group) for group in groups if len(group) > 1)


def sample(seed):
    """A small graph with cycles, empty files, unused headers and sources that are included."""
    rng = random.Random(seed)
    folders = ["app", "lib", "lib/net", "base"]
    paths = [f"{rng.choice(folders)}/s{number}.c" for number in range(rng.randint(2, 6))]
    sources = len(paths)
    paths += [f"{rng.choice(folders)}/h{number}.h" for number in range(rng.randint(4, 16))]
    edges = set()
    for _ in range(rng.randint(len(paths), 2 * len(paths))):
        first, second = sorted(rng.sample(range(len(paths)), 2))
        if second >= sources or rng.random() < 0.2:
            backwards = rng.random() < (0.25 if first >= sources else 0.03)
            edges.add((paths[second], paths[first]) if backwards else (paths[first], paths[second]))
    return Sample({path: rng.choice([0, *[rng.randint(1, 5000)] * 7]) for path in paths}, edges)
