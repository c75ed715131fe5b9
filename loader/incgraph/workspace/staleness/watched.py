"""Which of a folder's entries matter to a load, so that a new object file does not make a graph stale."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from incgraph.facts import SOURCE_SUFFIXES
from incgraph.files.disk import Disk, Listing, ancestry, child, is_within
from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.files.project import NEVER_CODE, TEMPLATE_SUFFIXES, Project, suffix
from incgraph.readers.kinds import DATABASE, DEPFILE_SUFFIXES

_TIMINGS = (".ninja_log", ".json")
_RECORDS = (".ninja_deps", *DEPFILE_SUFFIXES)
_LINK = "\0"


class EntryRole(Enum):
    BINDING = auto()  # The load would read it.
    LISTED = auto()  # It would be a file of the graph, unless git or `--exclude` ignores it.
    LOG = auto()  # A build wrote it.


@dataclass(frozen=True)
class WatchedEntries:
    root: str | None  # Of a code base.
    inputs: list[str]
    exclude: list[str]
    names: list[str]  # The last steps of the names that were searched for, in lower case.
    routes: list[str]  # Their other steps.
    tree: bool  # Sources count that no compile command names.
    records: bool  # Depfiles and ninja's deps log are inputs in their own right.
    documents: bool  # Doxygen's output was read.
    databases: bool = False  # Compile databases were looked for below an input folder.

    def is_log(self, path: str) -> bool:
        if path.endswith(_RECORDS):
            return not self.records
        return (
            path.endswith(_TIMINGS)
            and not path.endswith("/" + DATABASE)
            and "/meson-info/" not in path
            and (path.endswith(".ninja_log") or path not in self.inputs)
        )

    def _matters(self, folder: str, name: str) -> bool:
        return name.lower() in self._names or self._role(folder, name) is not None

    def _role(self, folder: str, name: str) -> EntryRole | None:
        """Of a file that no search finds."""
        given = self._is_given(folder)
        if given and self.documents:
            from incgraph.readers.doxygen import may_be_document

            if may_be_document(name):
                return EntryRole.BINDING
        if not (given or self._is_own(folder)):
            return None
        if name == DATABASE:
            return EntryRole.BINDING if given and self.databases else None
        if name == ".gitignore":
            return EntryRole.LISTED
        if name.endswith(_RECORDS):
            return EntryRole.BINDING if self.records and given else EntryRole.LOG
        if name.endswith(_TIMINGS):
            is_trace = any(os.path.exists(child(folder, name[:-4] + end)) for end in ("o", "obj"))
            return EntryRole.LOG if is_trace or name == ".ninja_log" else None
        if name.endswith(TEMPLATE_SUFFIXES):
            return EntryRole.LISTED if name.lower().rpartition(".")[0] in self._names else None
        is_code = suffix(name) in CODE_SUFFIXES and (self.tree or suffix(name) not in SOURCE_SUFFIXES)
        # A bare tree matches a name by its ending, in any folder.
        return EntryRole.LISTED if is_code or (self.tree and name.lower() in self._names) else None

    def _enters(self, folder: str, name: str) -> bool:
        if name.lower() in self._routes:
            return True
        return name not in NEVER_CODE and (self._is_own(folder) or self._is_given(folder))

    def entries(self, folder: str, listing: Listing, watched: set[str]) -> set[str]:
        """Those that matter, less the files that are `watched` by their content. A folder ends in `/`."""
        prefix = child(folder, "")
        plain = (name for name in listing.files - listing.links if prefix + name not in watched)
        found = {name for name in plain if self._matters(folder, name)}
        found |= {name + "/" for name in listing.folders - listing.links if self._enters(folder, name)}
        for name in listing.links:
            if self._enters(folder, name) if name in listing.folders else self._matters(folder, name):
                found.add(name + _LINK + os.path.realpath(prefix + name))
        return found

    def arrivals(self, folder: str, entries: set[str], logs: bool, deadline: float) -> Iterator[str]:
        """The files among and below these new entries that matter. Raises TimeoutError at the deadline."""
        disk, names = _Hurried(deadline), set(map(name_of, entries))
        yield from self._found(disk, folder, names, logs)
        yield from self._listed(disk, folder, names)

    def _found(self, disk: Disk, top: str, new: set[str], logs: bool) -> Iterator[str]:
        """By a search, or by a reader that looks at all of an input folder, whatever git ignores."""
        pending, entered = [(top, True)], set()
        while pending:
            folder, searched = pending.pop()
            listing = disk.listing(folder)
            for name in sorted(listing.files & new if folder == top else listing.files):
                role = (
                    EntryRole.BINDING
                    if searched and name.lower() in self._names
                    else self._role(folder, name)
                )
                if role is EntryRole.BINDING or (role is EntryRole.LOG and logs):
                    yield child(folder, name)
            for name in sorted(listing.folders & new if folder == top else listing.folders):
                real = os.path.realpath(child(folder, name))
                follows = searched and name.lower() in self._routes
                is_read = self._is_given(real) and (logs or self.records or self.databases or self.documents)
                if (follows or is_read) and real not in entered:
                    entered.add(real)
                    pending.append((child(folder, name), follows))

    def _listed(self, disk: Disk, folder: str, new: set[str]) -> Iterator[str]:
        """Walks as the load did, on a disk that holds only the new entries and the way to them."""
        trees = [path for path in self.inputs if self.tree and is_within(folder, path)]
        top = max(trees, key=len, default=self.root)
        if not (self.root and top and is_within(folder, top)):
            return
        kept = new
        for above in ancestry(folder):
            listing = disk.listing(above)
            listing.files &= kept | {".git", ".gitignore"}
            listing.folders &= kept | {".git"}
            if above == top:
                break
            kept = {above.rpartition("/")[2]}
        for path in Project(self.root, disk, tuple(self.exclude)).files(top):
            home, _, name = path.rpartition("/")
            is_new = name != ".gitignore" or (home == folder and name in new)
            if is_new and self._role(home, name) is EntryRole.LISTED:
                yield path

    def is_sought(self, entry: str) -> bool:
        """Whether the loss of this entry, which nothing read, could still change a search."""
        return _LINK in entry or entry.lower() in self._names

    def _is_own(self, folder: str) -> bool:
        return self.root is not None and is_within(folder, self.root)

    def _is_given(self, folder: str) -> bool:
        return (folder + "/").startswith(self._input_prefixes)

    @cached_property
    def _input_prefixes(self) -> tuple[str, ...]:
        return tuple(child(path, "") for path in self.inputs)

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.names)

    @cached_property
    def _routes(self) -> frozenset[str]:
        return frozenset(self.routes)


def name_of(entry: str) -> str:
    return entry.partition(_LINK)[0].removesuffix("/")


class _Hurried(Disk):
    def __init__(self, deadline: float) -> None:
        super().__init__()
        self._deadline = deadline

    def listing(self, folder: str) -> Listing:
        if time.monotonic() > self._deadline:
            raise TimeoutError
        return super().listing(folder)
