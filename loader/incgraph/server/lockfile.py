"""The jars that make up Neo4j and its Browser, as `neo4j.lock` pins them."""

import hashlib
from importlib import resources
from pathlib import Path
from typing import NamedTuple

LOCK = resources.files("incgraph.server").joinpath("neo4j.lock")


class Jar(NamedTuple):
    """One line of the lock file: a checksum, and the coordinates of a jar in a Maven repository."""

    sha256: str
    group: str
    artifact: str
    version: str
    classifier: str = ""

    @property
    def filename(self) -> str:
        return "-".join(filter(None, [self.artifact, self.version, self.classifier])) + ".jar"

    def is_intact(self, path: Path) -> bool:
        return path.is_file() and sha256_of(path) == self.sha256


def locked_jars() -> list[Jar]:
    """The jars of the lock file, in class path order. The first is Neo4j itself."""
    lines = LOCK.read_text("utf-8").splitlines()
    entries = (line.split() for line in lines if not line.startswith("#"))
    return [Jar(sha256, *coordinates.split(":")) for sha256, coordinates in entries]


def has_calendar_version() -> bool:
    """Whether the locked Neo4j is named after a year. Those after 5.26 are, and start differently."""
    return not locked_jars()[0].version.startswith("5.")


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
