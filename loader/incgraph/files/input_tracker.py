"""Tracks the inputs of a load: every file, folder and program that its result depends on.

Code that consults something calls one of the functions here, with an absolute path. `Disk` and `read_bytes`
do so themselves. The load collects the calls with `listening`, and stores a fingerprint of those inputs, by
which a later command can tell whether the graph is stale.

To note too much costs a little time. To note too little lets a stale graph pass for a fresh one. Calls in a
worker process are not heard, so whoever hands paths to a worker must note them.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple


class Generation(NamedTuple):
    """A run of a tool that made the compile database, or the build behind it, from the build files."""

    product: str  # A file that every such run writes.
    build_files: list[str]
    command: str | None  # For a shell, to run the tool again. None if it is not known.


@dataclass(eq=False)
class Consulted:
    """The inputs of one load. The function of the same name says what each field holds."""

    files: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    programs: set[str] = field(default_factory=set)
    generations: list[Generation] = field(default_factory=list)
    documents: bool = False


# Not a context variable, which the readers' threads would not see. Loads side by side hear each other.
_listening: list[Consulted] = []


@contextmanager
def listening() -> Iterator[Consulted]:
    """Gives a record that fills with all that is consulted, in any thread, until the block ends."""
    consulted = Consulted()
    _listening.append(consulted)
    try:
        yield consulted
    finally:
        _listening.remove(consulted)


def files(paths: Iterable[str]) -> None:
    """Notes files whose content was read, or would have been if they existed."""
    if not _listening:
        return
    listed = list(paths)
    for consulted in _listening:
        consulted.files.update(listed)


def file(path: str) -> None:
    """Notes one such file."""
    for consulted in _listening:
        consulted.files.add(path)


def folder(path: str) -> None:
    """Notes a folder that was listed or searched, or would have been if it existed."""
    for consulted in _listening:
        consulted.folders.add(path)


def name(spelling: str) -> None:
    """Notes a name that was searched for, as an include line writes it."""
    for consulted in _listening:
        consulted.names.add(spelling)


def program(path_or_name: str) -> None:
    """Notes a program that was run. One that was looked up on the PATH goes by its bare name."""
    for consulted in _listening:
        consulted.programs.add(path_or_name)


def generation(run: Generation) -> None:
    """Notes build files that the load does not read, but from which its inputs were generated."""
    for consulted in _listening:
        consulted.generations.append(run)


def documents() -> None:
    """Notes that some of the files are Doxygen's output."""
    for consulted in _listening:
        consulted.documents = True
