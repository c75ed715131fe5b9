"""The whole Linux tree, from Debian's linux-source: what costs add to a load, and an exact load.

It also needs clang, clang-tools, flex, bison, bc, libelf-dev and libssl-dev.
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from bench import builds, exact, timing
from bench.timing import Result, measure

import incgraph

# The search path of an x86 build.
INCLUDE_DIRS = ("arch/x86/include", "include", "arch/x86/include/uapi", "include/uapi")


def run(work: Path) -> Iterator[Result]:
    root = builds.linux_tree(work)
    search = [f"-I{root / folder}" for folder in INCLUDE_DIRS]
    command = timing.incgraph("load", root, "--root", root, *search, "--graph", "linux")
    with incgraph.connect() as database:
        measure(command)  # Fills the disk cache.
        database.drop("linux")
        load, costs = measure(command), measure(timing.incgraph("cuts", "--graph", "linux"))
        [stored] = [row for row in database.graphs().rows if row["name"] == "linux"]
        database.drop("linux")
    yield (
        f"First `cuts` on Linux ({stored['files']:,} files, {stored['includes']:,} includes) / its load",
        costs.seconds / load.seconds,
        "≤ 3",
        f"{costs.seconds:.1f} s, {load.seconds:.1f} s",
    )
    if not (scan_deps := shutil.which("clang-scan-deps-14") or shutil.which("clang-scan-deps")):
        sys.exit("the benchmark needs Debian's clang-tools package")
    defconfig = builds.linux(work, "defconfig", "clang")
    yield exact.against_scan_deps("Linux defconfig", defconfig, root, Path(scan_deps), "none")
