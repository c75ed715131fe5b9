"""An archive of Neo4j's classes, parsed and verified, which the JVM maps instead of reading the jars.

A start that finds none lists the classes that it loads. Once it answers, another process makes the archive.
Nothing depends on that: the JVM passes over an archive that is missing, or that does not fit its jars.
"""

import fcntl
import hashlib
import os
import subprocess
from contextlib import suppress
from pathlib import Path

from incgraph.caches import cache_home
from incgraph.server.home import Home
from incgraph.server.java import Jvm

# A Java that cannot make one leaves an empty file, so that it does not try at every start.
_DUMP = 'nice "$@" -XX:SharedArchiveFile="$0.new" && mv "$0.new" "$0" || : > "$0"; rm -f "$0.new" "$0.list"'
_LONGEST_LINE = 4_000  # The JVM writes longer lines than it reads.


class ClassArchive:
    def __init__(self, jvm: Jvm, home: Home) -> None:
        self._jvm = jvm
        self._home = home
        self._listing = home.run / "classes"
        files = [(str(path), path.stat().st_mtime_ns) for path in (jvm.java.resolve(), *jvm.classpath)]
        self._family = _digest([path for path, _ in files[:2]])
        self._path = cache_home() / "classes" / f"{self._family}-{_digest(files)}.jsa"
        self._is_made = self._path.exists()

    def options(self) -> list[str]:
        if self._is_made:
            # With -XX:+VerifySharedSpaces a damaged archive is passed over too.
            return [f"-XX:SharedArchiveFile={self._path}", "-Xshare:auto", "-XX:+VerifySharedSpaces"]
        return [f"-XX:DumpLoadedClassList={self._listing.relative_to(self._home.path)}"]

    @property
    def is_wanted(self) -> bool:
        return not self._is_made

    def make_later(self) -> None:
        """Returns at once. Only one process at a time makes one."""
        self._path.parent.mkdir(exist_ok=True)
        with suppress(OSError), (self._path.parent / "lock").open("wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for outdated in self._path.parent.glob(f"{self._family}-*"):
                outdated.unlink()
            listing = Path(f"{self._path}.list")
            lines = self._listing.read_bytes().splitlines(keepends=True)[:-1]  # It is still growing.
            listing.write_bytes(b"".join(line for line in lines if len(line) < _LONGEST_LINE))
            command = self._jvm.command("-Xshare:dump", f"-XX:SharedClassListFile={listing}", "-XX:+UseG1GC")
            subprocess.run(
                ["/bin/sh", "-c", f"({_DUMP}) &", self._path, *command],
                cwd=self._path.parent,
                env=self._jvm.environment(self._home),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[lock.fileno()],
                start_new_session=True,
                umask=0o077,
            )


def _digest(value: object) -> str:
    return hashlib.sha256(os.fsencode(repr(value))).hexdigest()[:16]
