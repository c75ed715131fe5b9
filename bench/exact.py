"""A whole exact load, beside clang-scan-deps and beside running the compiler on every unit.

It needs Debian's clang, clang-tools, gdb-source, libgmp-dev, texinfo, linux-source, flex, bison, bc,
libelf-dev and libssl-dev, and a deb-src line for RocksDB.
"""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import builds, timing
from bench.timing import Result, measure

PAIRS = 3
WARM_UPS = 8


def load(database: Path, root: Path, *options: str) -> float:
    """The graph is dropped afterwards, since a load of an unchanged project would only notice that."""
    usage = measure(
        timing.incgraph("load", database, "--root", root, "--exact", "--system", "--graph", "exact", *options)
    )
    measure(timing.incgraph("drop", "exact"))
    return usage.seconds


def run(work: Path) -> Iterator[Result]:
    if not (scan_deps := shutil.which("clang-scan-deps-14") or shutil.which("clang-scan-deps")):
        sys.exit("the benchmark needs Debian's clang-tools package")
    rocksdb = builds.rocksdb(work)
    for name, database, root, target in (
        ("RocksDB", rocksdb, rocksdb.parents[1], "≥ 3, aim 5"),
        ("GDB", builds.gdb(work), work / "gdb", "≥ 3, aim 5"),
        ("Linux defconfig", builds.linux(work, "defconfig", "clang"), builds.linux_tree(work), "none"),
    ):
        yardstick: timing.Command = [scan_deps, f"--compilation-database={database}", f"-j={os.cpu_count()}"]
        for _ in range(WARM_UPS if database == rocksdb else 1):  # For the disk's cache and the server's Java.
            load(database, root)
        pairs = [(measure(yardstick).seconds, load(database, root)) for _ in range(PAIRS)]
        theirs, ours = map(median, zip(*pairs, strict=True))
        units = f"{name}, {len(json.loads(database.read_text())):,} units"
        yield (
            f"`clang-scan-deps` / `load --exact --system`, {units}",
            median(a / b for a, b in pairs),
            target,
            f"{theirs:.1f} s, {ours:.2f} s",
        )
        if database == rocksdb:
            asked = load(database, root, "--ask-compiler")
            yield (
                f"That load with `--ask-compiler` / without, {name}",
                asked / ours,
                "none",
                f"{asked:.0f} s, {ours:.2f} s",
            )
