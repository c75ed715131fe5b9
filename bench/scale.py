"""Generated graphs of 10,000 and 100,000 files: writing, growth, and how long an answer takes."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import generated, timing
from bench.timing import Command, Result, Usage, in_turn, measure

import incgraph
from incgraph.facts import File, Include
from incgraph.graph.builder import build
from incgraph.graph.model import IncludeGraph
from incgraph.progress import silent
from incgraph.server import ManagedServer
from incgraph.store import writer
from incgraph.store.batches import slices
from incgraph.store.connection import Connection

SMALL, LARGE = 10_000, 100_000
# Once a minute, Java checks whether a minute has passed without a collection. So the heap shrinks
# one to two minutes after a load.
IDLE_SECONDS = 125

BARE_SCRIPT = """
import pathlib, sys, neo4j
password = pathlib.Path(sys.argv[2]).read_text().strip()
with neo4j.GraphDatabase.driver(sys.argv[1], auth=("neo4j", password)) as driver:
    print(driver.execute_query("RETURN 1", database_="neo4j").records)
"""


def run(work: Path) -> Iterator[Result]:
    with incgraph.connect() as database:
        yield from _growth(database, work)
        yield from _answers(database)
        database.drop("generated")
        yield _writing(database)


def _growth(database: incgraph.Database, work: Path) -> Iterator[Result]:
    def load(files: int) -> Usage:
        root = generated.tree(work, files)
        return measure(
            timing.incgraph("load", root, "--root", root, "-I", root, "--graph", "generated", "--force")
        )

    def first_load(files: int) -> Usage:
        if any(row["name"] == "generated" for row in database.graphs().rows):
            database.drop("generated")
        return load(files)

    small = median([first_load(SMALL).seconds for _ in range(4)][1:])
    large = first_load(LARGE)
    yield (
        "Load of 100,000 files / of 10,000",
        large.seconds / small,
        "≤ 12",
        f"{large.seconds:.1f} s, {small:.1f} s",
    )
    yield "Its peak memory / 1 GB", large.peak_megabytes / 1000, "< 1", f"{large.peak_megabytes:.0f} MB"
    again = load(LARGE).seconds
    status = ManagedServer(work / "home").status()
    assert status
    peak = _server_megabytes(status.pid, "VmHWM")
    time.sleep(IDLE_SECONDS)
    kept = _server_megabytes(status.pid, "VmRSS")
    yield (
        f"The server's memory {IDLE_SECONDS} s after a reload / its peak",
        kept / peak,
        "none",
        f"{kept:,} MB, {peak:,} MB",
    )
    yield (
        "Its reload / its first load",
        again / large.seconds,
        "none",
        f"{again:.1f} s, {large.seconds:.1f} s",
    )


def _server_megabytes(pid: int, figure: str) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{figure}:")[2].split()[0]) * 1024 // 10**6


def _answers(database: incgraph.Database) -> Iterator[Result]:
    def ask(*arguments: str) -> Command:
        return timing.incgraph(*arguments, "--graph", "generated")

    headers = database.graph("generated").hotspots(limit=0).rows
    worst, typical = headers[0], headers[len(headers) // 2]
    far = json.loads(subprocess.check_output(ask("impact", worst["path"], "--sources", "-f", "json")))[
        "rows"
    ][-1]
    floor = ask("cypher", "RETURN 1")
    for what, command, target in [
        ("`hotspots`", ask("hotspots"), 1.5),
        (f"`why` ({far['distance']} hops)", ask("why", far["path"], worst["path"]), 1.5),
        *(
            (
                f"`impact --limit 20`, {rank} header ({header['dependents']:,} dependents)",
                ask("impact", header["path"], "--limit", "20"),
                most,
            )
            for rank, header, most in [
                ("median", typical, 1.5),
                ("1,000th", headers[999], 1.5),
                ("worst", worst, 2.5),
            ]
        ),
    ]:
        ratio, detail = in_turn(command, floor)
        yield f"{what} / `cypher 'RETURN 1'`", ratio, f"≤ {target}", detail
    for rank, header in [("median", typical), ("1,000th", headers[999]), ("worst", worst)]:
        ratio, detail = in_turn(ask("impact", header["path"]), floor, runs=3)
        yield f"`impact` with no limit, {rank} header / `cypher 'RETURN 1'`", ratio, "none", detail
    endpoint = database.connection().endpoint
    bare: Command = [sys.executable, "-c", BARE_SCRIPT, endpoint.uri, str(endpoint.password_file)]
    for what, command, target in [
        ("`cypher 'RETURN 1'`", floor, 1.5),
        ("`--help`", timing.incgraph("--help"), 0.5),
    ]:
        ratio, detail = in_turn(command, bare)
        yield f"{what} / a bare driver script", ratio, f"≤ {target}", detail


def _writing(database: incgraph.Database) -> Result:
    """Both write the same properties, after a warm-up on the small graph."""
    connection = database.connection()
    for files in (SMALL, LARGE):
        graph = _graph(files)
        started = time.perf_counter()
        writer.write(connection, "written", graph, None, [], silent)
        ours = time.perf_counter() - started
        rows = connection.read("MATCH (f:File {graph: 'written'}) RETURN properties(f) AS f")
        database.drop("written")
        plain = _write_plainly(connection, graph, [row["f"] for row in rows])
    return (
        "Writing 1,000,000 includes / a plain loader",
        ours / plain,
        "≤ 0.33",
        f"{ours:.1f} s, {plain:.1f} s",
    )


def _graph(files: int) -> IncludeGraph:
    def facts() -> Iterator[File | Include]:
        for path, included in generated.includes(files):
            yield File(path, bytes=1000, lines=50)
            yield from (Include(path, each, line, False) for line, each in enumerate(included, start=1))

    return build(facts())


def _write_plainly(connection: Connection, graph: IncludeGraph, files: list[dict[str, object]]) -> float:
    """UNWIND and MERGE, in batches of 1,000, with an index."""
    pairs = zip(graph.includes.edges.pairs(), graph.includes.first_line.tolist(), strict=True)
    edges = [{"a": graph.files[a].path, "b": graph.files[b].path, "line": line} for (a, b), line in pairs]
    with connection.session(write=True) as session:
        session.run("CREATE INDEX plain IF NOT EXISTS FOR (f:Plain) ON (f.path)").consume()
        session.run("CALL db.awaitIndexes()").consume()
        started = time.perf_counter()
        for rows in map(files.__getitem__, slices(len(files), 1000)):
            session.run(
                "UNWIND $rows AS row MERGE (f:Plain {path: row.path}) SET f += row", rows=rows
            ).consume()
        for rows in map(edges.__getitem__, slices(len(edges), 1000)):
            session.run(
                """UNWIND $rows AS row MATCH (a:Plain {path: row.a}) MATCH (b:Plain {path: row.b})
                   MERGE (a)-[e:INCLUDES]->(b)
                   SET e.evidence = 'stated', e.line = row.line, e.conditional = false""",
                rows=rows,
            ).consume()
        seconds = time.perf_counter() - started
        session.run("MATCH (:Plain)-[e]->() CALL { WITH e DELETE e } IN TRANSACTIONS OF 20000 ROWS").consume()
        session.run("MATCH (f:Plain) CALL { WITH f DELETE f } IN TRANSACTIONS").consume()
    return seconds
