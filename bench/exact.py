"""A whole exact load, beside the newest clang-scan-deps and beside running the compiler on every unit.

It needs the newest Clang that .ci/run installs, with conda-forge's gmp in the same environment; Debian's
gdb-source, texinfo, flex and bison; and RocksDB's sources, as `builds.rocksdb` says.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import builds, compiler_pairs, timing
from bench.timing import Result, measure

PAIRS = 3
WARM_UPS = 8  # For the disk's cache and the server's Java.


def run(work: Path) -> Iterator[Result]:
    scan_deps = builds.NEWEST / "clang-scan-deps"
    if not scan_deps.exists():
        sys.exit(f"the benchmark needs {scan_deps}. .ci/run installs it; or set INCGRAPH_TEST_COMPILERS.")
    rocksdb = builds.rocksdb(work, "libstdc++")
    for _ in range(WARM_UPS):
        load(*rocksdb)
    yield against_scan_deps("RocksDB", *rocksdb, scan_deps, "≤ 0.2")
    yield against_scan_deps("RocksDB with libc++", *builds.rocksdb(work, "libc++"), scan_deps, "none")
    yield against_scan_deps("GDB", builds.gdb(work), work / "gdb", scan_deps, "none")
    truth, missed, extra, handed_over = compiler_pairs.accuracy(*rocksdb)
    yield (
        "RocksDB's pairs of a unit and a file that differ from `-M`, and its units handed over",
        len(missed) + len(extra) + handed_over,
        "0",
        f"{len(missed):,} missed and {len(extra):,} extra of {len(truth):,}; {handed_over:,} handed over",
    )
    asked, interpreted = load(*rocksdb, "--ask-compiler"), load(*rocksdb)
    yield (
        "`load --exact --system` / the same with `--ask-compiler`, RocksDB",
        interpreted / asked,
        "none",
        f"{interpreted:.2f} s, {asked:.0f} s",
    )


def against_scan_deps(name: str, database: Path, root: Path, scan_deps: Path, target: str) -> Result:
    yardstick: timing.Command = [scan_deps, "-compilation-database", database, "-j", str(os.cpu_count())]
    load(database, root)
    pairs = [(measure(yardstick).seconds, load(database, root)) for _ in range(PAIRS)]
    theirs, ours = map(median, zip(*pairs, strict=True))
    units = len(json.loads(database.read_text()))
    return (
        f"`load --exact --system` / `clang-scan-deps`, {name}, {units:,} units",
        median(b / a for a, b in pairs),
        target,
        f"{ours:.2f} s, {theirs:.1f} s",
    )


def load(database: Path, root: Path, *options: str) -> float:
    """The graph is dropped afterwards, since a load of an unchanged project would only notice that."""
    usage = measure(
        timing.incgraph("load", database, "--root", root, "--exact", "--system", "--graph", "exact", *options)
    )
    measure(timing.incgraph("drop", "exact"))
    return usage.seconds
