"""`history` over 1,000 commits of a real project, beside an exact load, and against real checkouts.

It needs a git clone of RocksDB with its history: that at INCGRAPH_BENCH_ROCKSDB, or else `rocksdb` in the
benchmark's folder. The clone is not changed. The checkouts are made in a second one.
"""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import timing
from bench.timing import Result, measure, shell

import incgraph

COMMITS = 1_000
FEW_COMMITS = 250
CHECKOUTS = 10
CHECKOUTS_APART = 20  # In commits. Over a longer range the project's flags change.
CONFIGURE = "cmake -GNinja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_BUILD_TYPE=Debug -DWITH_GFLAGS=OFF"


def run(work: Path) -> Iterator[Result]:
    clone = Path(os.environ.get("INCGRAPH_BENCH_ROCKSDB", work / "rocksdb")).resolve()
    if not (clone / ".git").exists():
        sys.exit(f"the benchmark needs a clone in {clone}: see bench/history.py")
    source, build = work / "history-source", work / "history-build"
    for folder in (source, build):
        shutil.rmtree(folder, ignore_errors=True)
    shell(f"git clone --shared {clone} {source}", work)
    # RocksDB writes the branch's name into a generated source, and the later checkouts have no branch.
    shell(f"git checkout -q --detach && {CONFIGURE} -B {build}", source)
    units = len(json.loads((build / "compile_commands.json").read_text()))
    load = timing.incgraph("load", build, "--root", source, "--exact", "--system", "--graph", "history")
    drop = timing.incgraph("drop", "history")

    def load_seconds() -> float:
        seconds = measure(load).seconds
        measure(drop)
        return seconds

    def history(revisions: str) -> timing.Usage:
        measure(load)
        return measure(timing.incgraph("history", revisions, "--graph", "history"))

    loads = [load_seconds() for _ in range(8)][5:]  # The first warm up the server's Java.
    few = history(f"HEAD~{COMMITS}..HEAD~{COMMITS - FEW_COMMITS}")
    measure(drop)
    many = history(f"HEAD~{COMMITS}..HEAD")
    again = history(f"HEAD~{COMMITS}..HEAD")
    with incgraph.connect() as database:
        rows = database.graph("history").history(by="date").rows
    measure(drop)
    one_load = median(loads + [load_seconds() for _ in range(3)])

    yield (
        f"A commit of `history`, over {COMMITS:,} / `load --exact --system`, RocksDB, {units:,} units",
        many.seconds / COMMITS / one_load,
        "≤ 0.1",
        f"{many.seconds:.0f} s for all, {one_load:.2f} s",
    )
    yield "A second run / the first", again.seconds / many.seconds, "-", f"{again.seconds:.1f} s"
    yield (
        f"Peak memory over {COMMITS:,} commits / over the first {FEW_COMMITS} of them",
        many.peak_megabytes / few.peak_megabytes,
        "about 1",
        f"{many.peak_megabytes:.0f} MB, {few.peak_megabytes:.0f} MB",
    )
    sample = rows[::-CHECKOUTS_APART][:CHECKOUTS]
    errors = [row["bytes"] - _size_of_checkout(source, build, row["commit"]) for row in sample]
    yield (
        f"Commits whose `bytes` equal a configured checkout's / {CHECKOUTS} commits, {CHECKOUTS_APART} apart",
        errors.count(0) / len(errors),
        "1",
        f"off by {', '.join(f'{error:,}' for error in errors)} bytes",
    )


def _size_of_checkout(source: Path, build: Path, commit: str) -> int:
    shell(f"git checkout -q {commit} && {CONFIGURE} -B {build}", source)
    with incgraph.connect() as database:
        database.load(build, root=source, exact=True, system=True, graph="history")
        size = database.graph("history").hotspots(by="cost").totals["expanded"]
        database.drop("history")
    return int(size)
