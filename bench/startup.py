"""The first answer when Neo4j is not running: as incgraph starts Java, and with Java's defaults."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import timing
from bench.timing import Result, measure
from filelock import FileLock

from incgraph.caches import cache_home
from incgraph.server import ManagedServer
from incgraph.server.config import COMPILE_AFTER
from incgraph.server.java import find_java

EXAMPLE = Path(__file__).parents[1] / "examples/weather"
PAIRS = 3
JAVAS_OWN = (5_000, 600, 15_000)


def run(work: Path) -> Iterator[Result]:
    server = ManagedServer(work / "startup-home")

    def first_answer(java_options: str) -> float:
        server.stop()
        settings = [f"INCGRAPH_HOME={work / 'startup-home'}", f"_JAVA_OPTIONS={java_options}"]
        return measure(["env", *settings, *timing.incgraph("impact", "net/socket.h")]).seconds

    try:
        measure(["env", f"INCGRAPH_HOME={work / 'startup-home'}", *timing.incgraph("load", EXAMPLE)])
        time.sleep(1)
        with FileLock(cache_home() / "classes/lock"):  # Held while the archive is made.
            pass
        # The JDK's own archive is what a Java uses when it is given none.
        plain = "-XX:SharedArchiveFile=" + next(
            map(str, _java_home().glob("lib/server/classes.jsa")), os.devnull
        )
        plain += "".join(
            f" -XX:{name}Threshold={calls}" for name, calls in zip(COMPILE_AFTER, JAVAS_OWN, strict=True)
        )
        pairs = [(first_answer(""), first_answer(plain)) for _ in range(PAIRS)]
    finally:
        server.stop()
    ours, theirs = map(median, zip(*pairs, strict=True))
    ratio = median(a / b for a, b in pairs)
    yield (
        "The first `impact` after a stop / the same with Java's defaults",
        ratio,
        "aim 0.5",
        f"{ours:.1f} s, {theirs:.1f} s",
    )


def _java_home() -> Path:
    return find_java().resolve().parents[1]
