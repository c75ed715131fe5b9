"""The user's cache of Neo4j's jars. Each jar's SHA-256 is checked before it is cached, and before it runs."""

import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from incgraph.caches import cache_home
from incgraph.errors import DatabaseError
from incgraph.progress import Progress
from incgraph.server import maven
from incgraph.server.lockfile import Jar, locked_jars

FETCHING = "Fetching Neo4j"


def cache_folder() -> Path:
    return cache_home() / "jars"


def classpath(progress: Progress) -> list[Path]:
    """The path of every jar that `neo4j.lock` pins, fetched if it is missing or damaged."""
    cache, jars = cache_folder(), locked_jars()
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "fetch.lock"):
        with ThreadPoolExecutor() as pool:
            intact = pool.map(lambda jar: jar.is_intact(cache / jar.filename), jars)
        missing = [jar for jar, sound in zip(jars, intact, strict=True) if not sound]
        if missing:
            try:
                _fetch(missing, cache, progress, afresh=False)
            except DatabaseError:
                # A transfer broke off, or the copy in Maven's own cache is the damaged one.
                missing = [jar for jar in missing if not jar.is_intact(cache / jar.filename)]
                _fetch(missing, cache, progress, afresh=True)
    return [cache / jar.filename for jar in jars]


def _fetch(jars: list[Jar], cache: Path, progress: Progress, *, afresh: bool) -> None:
    """Downloads the jars into a staging folder, and moves those with the right checksum into the cache."""
    for remains in cache.glob("staging-*"):
        shutil.rmtree(remains, ignore_errors=True)
    # A new folder each time: the mvn of a command that was killed may still be writing to the last one.
    staging = Path(tempfile.mkdtemp(prefix="staging-", dir=cache))
    try:
        progress(FETCHING, 0, len(jars))
        for done, _ in enumerate(maven.download(jars, staging, afresh=afresh), start=1):
            progress(FETCHING, done, len(jars))
    finally:
        # Also after a failure or Ctrl-C, so that the next attempt need not fetch these again.
        wrong = []
        for jar in jars:
            if jar.is_intact(staging / jar.filename):
                (staging / jar.filename).replace(cache / jar.filename)
            else:
                wrong.append(jar)
        shutil.rmtree(staging, ignore_errors=True)
    if wrong:
        raise DatabaseError(
            f"The download of {wrong[0].filename} does not have the expected SHA-256, and was discarded.\n"
            f"Try again. If it persists, a proxy or mirror alters the file: set {maven.SETTING} to another."
        )
    progress(FETCHING, len(jars), len(jars))
