"""Numbers the files that the documents mention, before their paths are known.

A document refers to a file by a page id, by a path, or by the name in an `#include` that Doxygen could not
resolve. Each distinct reference gets a number, its *handle*, and edges are recorded between handles. Several
handles can turn out to be one file: `paths` decides that when all documents have been read.
"""

from dataclasses import dataclass, field

from incgraph.facts import tidy_path
from incgraph.readers.doxygen.model import pagenames


@dataclass(slots=True)
class FileClues:
    """What the documents say about the name of the file behind one handle."""

    site: int | None = None  # The number of the Doxygen run to which `page` belongs.
    page: str | None = None  # Its page id, such as `net_2util_8h`.
    decoded: str | None = None  # The end of its path, as the page id gives it: `net/util.h`.
    external: str | None = None  # For a header outside the project, its name as written.
    stated: str | None = None  # The path in the file's own XML or page.
    root_names: set[str] = field(default_factory=set)  # What it is called in graphs that it is the root of.
    labels: set[str] = field(default_factory=set)  # What it is called in other files' documents.
    distinct: set[int] = field(default_factory=set)  # Handles that are known to be other files.
    address: str | None = None  # The address of its documentation page.


class FileHandles:
    """Gives out handles. The same reference always gets the same one, which is an index into `clues`."""

    def __init__(self) -> None:
        self.clues: list[FileClues] = []
        self._by_reference: dict[tuple[int | str, str], int] = {}

    def of_page(self, site: int, page: str) -> int:
        """The handle for a page id. Ids mean something only within the site that gave them out."""
        handle, clues = self._find_or_add((site, page))
        if clues.page is None:
            clues.site, clues.page = site, page
            clues.decoded = tidy_path(pagenames.known_end(page) or "") or None
        return handle

    def of_path(self, path: str) -> int:
        """The handle for a file of the project whose page id is unknown."""
        path = normalise(path)
        handle, clues = self._find_or_add(("path", path))
        clues.root_names.add(path)
        return handle

    def of_external(self, name: str) -> int:
        """The handle for a header outside the project, by its name as written."""
        name = tidy_path(name)
        handle, clues = self._find_or_add(("external", name))
        clues.external = name
        return handle

    def _find_or_add(self, reference: tuple[int | str, str]) -> tuple[int, FileClues]:
        handle = self._by_reference.setdefault(reference, len(self.clues))
        if handle == len(self.clues):
            self.clues.append(FileClues())
        return handle, self.clues[handle]


def normalise(path: str) -> str:
    """`path` without `.` and `..` components. Unlike `tidy_path`, this keeps a leading slash."""
    tidy = tidy_path(path)
    return "/" + tidy if path.startswith("/") else tidy
