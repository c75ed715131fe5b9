"""What the readers consult, noted so that an answer can tell whether the disk has changed since.

To note too much costs a little time. To note too little lets a stale graph pass for a fresh one.
Only the loading process is heard, so whoever hands paths to a worker notes them. Paths are absolute.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass(eq=False)
class Consulted:
    files: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    programs: set[str] = field(default_factory=set)
    documents: bool = False  # Some of the files are Doxygen's.


# Not a context variable, which the readers' threads would not see. Loads side by side hear each other.
_listening: list[Consulted] = []


@contextmanager
def listening() -> Iterator[Consulted]:
    _listening.append(consulted := Consulted())
    try:
        yield consulted
    finally:
        _listening.remove(consulted)


def files(paths: Iterable[str]) -> None:
    """Their content was read, or would have been if they existed."""
    paths = [*paths] if _listening else ()
    for consulted in _listening:
        consulted.files.update(paths)


def file(path: str) -> None:
    for consulted in _listening:
        consulted.files.add(path)


def folder(path: str) -> None:
    """It was listed or searched, or would have been if it existed."""
    for consulted in _listening:
        consulted.folders.add(path)


def name(spelling: str) -> None:
    """A file of this name, as an include line writes it, was searched for."""
    for consulted in _listening:
        consulted.names.add(spelling)


def program(path: str) -> None:
    """It was run, or its remembered answers were used."""
    for consulted in _listening:
        consulted.programs.add(path)


def documents() -> None:
    for consulted in _listening:
        consulted.documents = True
