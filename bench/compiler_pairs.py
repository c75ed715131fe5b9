"""Compares the files that incgraph gives each unit with those that its compiler's -M lists, on real builds.

    python -m bench.compiler_pairs [WORK]

WORK keeps the builds between runs. It needs Debian's linux-source, googletest, libboost-dev,
clang, cmake, ninja-build, flex, bison, bc and libelf-dev.
"""

import argparse
import json
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import rustworkx
from bench import builds

from incgraph.facts import EXTERNAL, Compilation, Fact, Include, Note, Opened, Reach
from incgraph.readers import code
from incgraph.readers.options import ReadOptions

Pairs = set[tuple[int, str]]
"""A unit's number, and a real path."""


def exact_pairs(facts: list[Fact], root: Path) -> Pairs:
    opened: defaultdict[str, int] = defaultdict(int)
    for fact in facts:
        if isinstance(fact, Opened):
            opened[_path(fact.key, root)] |= fact.units
    return {
        (unit, path) for path, bits in opened.items() for unit in range(bits.bit_length()) if bits >> unit & 1
    }


def scanned_pairs(facts: list[Fact], root: Path) -> Pairs:
    numbers: dict[str, int] = {}
    sources = {
        fact.number: numbers.setdefault(fact.source, len(numbers))
        for fact in facts
        if isinstance(fact, Compilation)
    }
    edges = [
        (numbers.setdefault(fact.includer, len(numbers)), numbers.setdefault(fact.included, len(numbers)))
        for fact in facts
        if isinstance(fact, Include | Reach)
    ]
    graph: rustworkx.PyDiGraph[str, None] = rustworkx.PyDiGraph()
    graph.add_nodes_from([_path(key, root) for key in numbers])
    graph.add_edges_from_no_data(edges)
    return {
        (unit, graph[node])
        for unit, source in sources.items()
        for node in {source, *rustworkx.descendants(graph, source)}
    }


def _path(key: str, root: Path) -> str:
    return "/" + key.removeprefix(EXTERNAL) if key.startswith(EXTERNAL) else f"{root}/{key}"


class Accuracy(NamedTuple):
    """How an exact load compares with the compiler's -M, on all files."""

    truth: Pairs
    missed: Pairs
    extra: Pairs
    handed_over: int


def accuracy(database: Path, root: Path) -> Accuracy:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        listed = list(pool.map(builds.listed_by_compiler, json.loads(database.read_text())))
    if failed := listed.count(set()):
        sys.exit(f"{database}: the compiler's -M fails for {failed:,} units, so there is no truth for them")
    truth = {(unit, path) for unit, paths in enumerate(listed) for path in paths}
    facts = list(code.read([database], ReadOptions(root=root, exact=True, system=True)))
    [handed] = re.findall(
        r"Handed to the compiler: ([\d,]+)", " ".join(fact.text for fact in facts if isinstance(fact, Note))
    )
    pairs = exact_pairs(facts, root)
    for word, wrong in (("missed", truth - pairs), ("extra", pairs - truth)):
        for path, units in Counter(path for _, path in wrong).most_common(10):
            print(f"{word}: {path}, in {units} units", file=sys.stderr)
    return Accuracy(truth, truth - pairs, pairs - truth, int(handed.replace(",", "")))


def compare(name: str, database: Path, root: Path) -> Iterator[str]:
    """An exact load is compared on all files, and a scan on those under the root."""
    truth, missed, extra, handed_over = accuracy(database, root)
    counts = (len(json.loads(database.read_text())), len(truth), len(missed), len(extra), handed_over)
    yield " | ".join([f"| {name}", *(f"{count:,}" for count in counts)]) + " "
    own, scanned = (
        {pair for pair in each if pair[1].startswith(f"{root}/")}
        for each in (truth, scanned_pairs(list(code.read([database], ReadOptions(root=root))), root))
    )
    yield f"| {len(own - scanned):,} | {len(scanned - own) / len(own):.1%} |"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "work", type=Path, nargs="?", default=Path(os.environ.get("INCGRAPH_BENCH_DIR", ".bench"))
    )
    work = parser.parse_args().work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    print("| Build | Units | Compiler's pairs | Missed | Extra | Handed over | A scan misses | and adds |")
    print("|---|---:|---:|---:|---:|---:|---:|---:|")
    for cc in builds.CXX:
        for name, database, root in (
            ("googletest", builds.googletest(work, cc), builds.GOOGLETEST),
            ("Boost", builds.boost(work, cc), work / "boost-units"),
            ("Linux tinyconfig", builds.linux(work, "tinyconfig", cc), work),
        ):
            print("".join(compare(f"{name}, {cc}", database, root)), flush=True)


if __name__ == "__main__":
    main()
