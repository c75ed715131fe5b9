"""Kills the loader or the server at random moments of a reload, and looks for a torn graph after each."""

import os
import random
import signal
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench import timing
from bench.timing import Result

import incgraph
from incgraph.server import ManagedServer

KILLS = 200
SERVER_EVERY = 10  # A server takes many times as long to come back as a loader.
SOURCES = {"a": 300, "b": 400}
HEADERS = 10

STORED = """
    OPTIONAL MATCH (g:Graph {name: 'crash'})
    RETURN collect([g.files, g.includes]) AS counts,
           COLLECT { MATCH (file:File {graph: 'crash'}) RETURN file.path } AS files,
           COLLECT { MATCH (a:File {graph: 'crash'})-[:INCLUDES]->(b:File)
                     RETURN a.path + ' ' + b.path } AS includes"""


def _version(work: Path, name: str) -> tuple[Path, dict[str, list[object]]]:
    """A tree, and what STORED must say of it."""
    root = work / f"crash-{name}"
    root.mkdir(exist_ok=True)
    headers = [f"h{number}.h" for number in range(HEADERS)]
    sources = [f"{name}{number}.c" for number in range(SOURCES[name])]
    for path in headers + sources:
        (root / path).write_text("".join(f'#include "{each}"\n' for each in headers if path in sources))
    includes = sorted(f"{source} {header}" for source in sources for header in headers)
    files = sorted(headers + sources)
    return root, {"counts": [[len(files), len(includes)]], "files": [*files], "includes": [*includes]}


def _reload(root: Path, server: ManagedServer) -> "subprocess.Popen[bytes]":
    """Returns once the loader has taken the lease: until then it has written nothing."""
    command = timing.incgraph("load", root, "--root", root, "--graph", "crash", "--force")
    with incgraph.connect(server.start()) as database:

        def lease() -> list[dict[str, object]]:
            return database.connection().read("MATCH (l:IncgraphLease {name: 'crash'}) RETURN l.load")

        before = lease()
        loader = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while loader.poll() is None and lease() == before:
            time.sleep(0.01)
    return loader


def _kill(server: ManagedServer) -> None:
    """Waits for its end, since a server that is still dying would not be started again."""
    status = server.status()
    assert status
    os.kill(status.pid, signal.SIGKILL)
    while (now := server.status()) and now.pid == status.pid:
        time.sleep(0.01)


def run(work: Path) -> Iterator[Result]:
    server, chance = ManagedServer(Path(os.environ["INCGRAPH_HOME"])), random.Random(1)
    versions = {name: _version(work, name) for name in SOURCES}
    outcomes: Counter[str] = Counter()
    stored, span = "a", 0.0
    for name in "aba":
        loader = _reload(versions[name][0], server)
        started = time.monotonic()
        loader.wait()
        span = time.monotonic() - started
    while (kills := outcomes.total()) < KILLS:
        coming = "b" if stored == "a" else "a"
        loader = _reload(versions[coming][0], server)
        time.sleep(chance.uniform(0, span))
        hit = loader.poll() is None
        if hit and kills % SERVER_EVERY == SERVER_EVERY - 1:
            _kill(server)
        elif hit:
            loader.kill()
        loader.wait()
        with incgraph.connect(server.start()) as database:
            [found] = database.graph("crash").cypher(STORED).rows
        whole = [
            name
            for name, (_, truth) in versions.items()
            if truth == {key: sorted(found[key]) for key in found}
        ]
        if hit or not whole:
            outcomes["torn" if not whole else "new" if whole == [coming] else "old"] += 1
        # The span follows the server's speed, so that kills fall on both sides of the swap.
        span *= 0.9 if not hit else 1.02
        stored = whole[0] if whole else stored
    timing.measure(timing.incgraph("drop", "crash"))
    detail = f"{outcomes['torn']} torn; the old graph {outcomes['old']} times, the new {outcomes['new']}"
    yield (
        f"Torn graphs / {KILLS} kills during a reload, {KILLS // SERVER_EVERY} of them of the server",
        outcomes["torn"] / KILLS,
        "0",
        detail,
    )
