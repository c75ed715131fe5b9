"""Generated builds of 3,000 and 30,000 units, of about 1,500 headers each, in 50 sets of flags."""

import json
import os
import random
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from unittest.mock import patch

from bench import timing
from bench.timing import Command, Result, Usage, in_turn, measure

import incgraph
from incgraph.server import ManagedServer

SMALL, LARGE = 3_000, 30_000
FLAG_SETS, FEATURES = 50, 12
LIBRARIES, HEADERS_PER_LIBRARY = 40, 100
SOURCES_PER_MODULE, HEADERS_PER_MODULE = 100, 20


def run(work: Path) -> Iterator[Result]:
    def load(units: int, *flags: str) -> Usage:
        root = tree(work, units)
        return measure(timing.incgraph("load", root / "compile_commands.json", "--root", root, *flags))

    with _new_store(work / "exact-home") as exact_store, incgraph.connect() as database:
        for _ in range(2):  # The first warms the server up.
            small = load(SMALL, "--exact")
            database.drop("default")
        large = load(LARGE, "--exact")
        rows = database.graph().hotspots(by="sources", limit=0).rows
        headers = [row for row in rows if row["sources"]]
        each = sum(row["sources"] for row in headers) / LARGE
        yield (
            f"Exact load of {LARGE:,} units ({each:,.0f} headers each) / of {SMALL:,}",
            large.seconds / small.seconds,
            "≤ 12",
            f"{large.seconds:.1f} s, {small.seconds:.1f} s",
        )
        yield "Its peak memory / 2 GB", large.peak_megabytes / 2000, "< 1", f"{large.peak_megabytes:.0f} MB"
        floor: Command = timing.incgraph("cypher", "RETURN 1")
        for rank, share, target, runs in [("median", 2, "≤ 3", 3), ("upper-quartile", 4, "none", 1)]:
            header = headers[len(headers) // share]
            ratio, detail = in_turn(timing.incgraph("impact", header["path"], "--sources"), floor, runs)
            what = f"`impact --sources`, {rank} header ({header['sources']:,} sources) / `cypher 'RETURN 1'`"
            yield what, ratio, target, detail
        worst = headers[0]
        impact = timing.incgraph("impact", worst["path"], "--sources")
        seconds = median(measure(impact).seconds for _ in range(3))
        yield (
            f"`impact --sources`, worst header ({worst['sources']:,} sources) / 5 s",
            seconds / 5,
            "≤ 1",
            f"{seconds:.2f} s",
        )
        picture = measure(
            timing.incgraph("queries", "picture-impact", "--run", "--param", f"path={worst['path']}")
        )
        yield (
            "`picture-impact` of that header, within the server's memory / its `impact --sources`",
            picture.seconds / seconds,
            "none",
            f"{picture.seconds:.2f} s, {seconds:.2f} s",
        )
    with _new_store(work / "scan-home") as scan_store:
        load(LARGE)
    exact, scan = _megabytes(exact_store), _megabytes(scan_store)
    yield "Its store / a scan's", exact / scan, "≤ 2", f"{exact:.0f} MB, {scan:.0f} MB"


@contextmanager
def _new_store(home: Path) -> Iterator[Path]:
    """A server of its own, since a store never shrinks. Its files are whole once it has stopped."""
    shutil.rmtree(home, ignore_errors=True)
    server = ManagedServer(home)
    with patch.dict(os.environ, INCGRAPH_HOME=str(home), INCGRAPH_GRAPH="default"):
        try:
            server.start()
            yield home / "data/databases/neo4j"
        finally:
            server.stop()


def _megabytes(store: Path) -> float:
    return sum(path.stat().st_size for path in store.rglob("*") if path.is_file()) / 1e6


def tree(work: Path, units: int) -> Path:
    """The build on disk, written once. Each module has one set of flags."""
    root = work / f"units-{units}"
    if not (root / "compile_commands.json").exists():
        rng = random.Random(1)
        flag_sets = [
            [f"-DFEATURE_{bit}" for bit in range(FEATURES) if bits >> bit & 1]
            for bits in rng.sample(range(1 << FEATURES), FLAG_SETS)
        ]
        entries = []
        for path, text in _files(units, rng):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text("#pragma once\n" * path.endswith(".h") + text + "int f();\n" * 20)
            if path.endswith(".c"):
                flags = flag_sets[len(entries) * FLAG_SETS // units]
                words = ["cc", "-I.", *flags, "-c", path, "-o", path + ".o"]
                entries.append({"directory": str(root), "file": path, "arguments": words})
        (root / "compile_commands.json").write_text(json.dumps(entries))
    return root


def _files(units: int, rng: random.Random) -> Iterator[tuple[str, str]]:
    """Libraries in layers, and on them modules, each of which uses a few. One header in ten has an #if."""

    def lines(paths: list[str]) -> str:
        return "".join(f'#include "{path}"\n' for path in dict.fromkeys(paths))

    def of_library(library: int, below: int = HEADERS_PER_LIBRARY) -> str:
        return f"lib{library}/h{below - 1 - int(below * rng.random() ** 4)}.h"

    def header(includes: list[str], optional: str) -> str:
        guarded = f"#ifdef FEATURE_{rng.randrange(FEATURES)}\n{lines([optional])}#endif\n"
        return lines(includes) + guarded * (rng.random() < 0.1)

    for library in range(LIBRARIES):
        lower = [int(library * rng.random() ** 2) for _ in range(3)]
        yield f"lib{library}/h0.h", ""
        for number in range(1, HEADERS_PER_LIBRARY):
            includes = [of_library(library, number) for _ in range(3)]
            includes += [of_library(rng.choice(lower))] * (library > 0 and rng.random() < 0.3)
            yield f"lib{library}/h{number}.h", header(includes, of_library(library, number))
    for module in range(units // SOURCES_PER_MODULE):
        used = rng.sample(range(LIBRARIES), 4)
        own = [f"module{module}/h{number}.h" for number in range(HEADERS_PER_MODULE)]
        for number, path in enumerate(own):
            includes = [*rng.sample(own[:number], min(number, 2)), of_library(rng.choice(used))]
            yield path, header(includes, of_library(rng.choice(used)))
        for number in range(SOURCES_PER_MODULE):
            includes = [*rng.sample(own, 4), *(of_library(rng.choice(used)) for _ in range(4))]
            yield f"module{module}/s{number}.c", lines(includes)
