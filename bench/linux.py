"""The whole Linux tree, from Debian's linux-source: what costs add to a load."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from bench import timing
from bench.timing import Result, measure

import incgraph

# The search path of an x86 build.
INCLUDE_DIRS = ("arch/x86/include", "include", "arch/x86/include/uapi", "include/uapi")


def tree(work: Path) -> Path:
    archives = sorted(Path("/usr/src").glob("linux-source-*.tar.xz"))
    if not archives:
        sys.exit("the benchmark needs Debian's linux-source package")
    root = work / archives[-1].name.removesuffix(".tar.xz")
    if not root.exists():
        subprocess.run(["tar", "-xf", archives[-1], "-C", work], check=True)
    return root


def run(work: Path) -> Iterator[Result]:
    root = tree(work)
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
