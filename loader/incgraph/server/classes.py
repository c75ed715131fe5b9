"""Speeds up Neo4j's start with the JVM's class data sharing.

An archive holds Neo4j's classes, parsed and verified, and the JVM maps it instead of reading the jars.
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

# A shell script, with the archive's path as $0 and the JVM's command as its arguments. If the JVM cannot make
# an archive, an empty file is left, so that it is not tried again at every start.
_DUMP = 'nice "$@" -XX:SharedArchiveFile="$0.new" && mv "$0.new" "$0" || : > "$0"; rm -f "$0.new" "$0.list"'
_LONGEST_LINE = 4_000  # The JVM writes longer lines than it reads.


class ClassArchive:
    """The archive for one JVM and its jars, which lies in the cache.

    Its name has two digests. The first, the family, is of the paths of `java` and of Neo4j's main jar. The
    second is of the dates of all the files. A new archive replaces the older ones of its family.
    """

    def __init__(self, jvm: Jvm, home: Home) -> None:
        self._jvm = jvm
        self._home = home
        self._listing = home.run / "classes"
        files = [(str(path), path.stat().st_mtime_ns) for path in (jvm.java.resolve(), *jvm.classpath)]
        self._family = _digest([path for path, _ in files[:2]])
        self._path = cache_home() / "classes" / f"{self._family}-{_digest(files)}.jsa"
        self._is_made = self._path.exists()

    def options(self) -> list[str]:
        """The JVM options that use the archive, or that list the classes for it if there is none yet."""
        if self._is_made:
            # With -XX:+VerifySharedSpaces a damaged archive is passed over too.
            return [f"-XX:SharedArchiveFile={self._path}", "-Xshare:auto", "-XX:+VerifySharedSpaces"]
        return [f"-XX:DumpLoadedClassList={self._listing.relative_to(self._home.path)}"]

    @property
    def is_missing(self) -> bool:
        return not self._is_made

    def make_later(self) -> None:
        """Starts a process that makes the archive, unless another is at it already. Returns at once."""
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
