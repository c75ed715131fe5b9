"""Decides which of a folder's entries matter to a load.

A new header can make a graph stale, by becoming one of its files or by hiding a header that a search found
further along the include path. A new object file or an editor's swap file must not. So a fingerprint holds
only the entries that matter, and a comparison applies the same rules to what it finds.

An entry is written as a file's name, as a folder's name and a slash, or as a link's name, a NUL and the real
path that it leads to.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

from incgraph.errors import FileError
from incgraph.facts import SOURCE_SUFFIXES
from incgraph.files.disk import Disk, Listing, ancestry, child, is_within
from incgraph.files.known_names import CODE_SUFFIXES, PCH_SIGNATURE
from incgraph.files.output import has_signature
from incgraph.files.project import NEVER_CODE, TEMPLATE_SUFFIXES, Project, suffix
from incgraph.readers.kinds import DATABASE, DEPFILE_SUFFIXES

_NINJA_LOG = ".ninja_log"
_TIME_RECORDS = (_NINJA_LOG, ".json")
_DEPENDENCY_RECORDS = (".ninja_deps", *DEPFILE_SUFFIXES)
_LINK_SEPARATOR = "\0"


class EntryRole(Enum):
    """What a file would be to a load."""

    INPUT = auto()  # The load would read it, whatever git ignores.
    PROJECT_FILE = auto()  # It would be a file of the graph, unless git or `--exclude` ignores it.
    BUILD_LOG = auto()  # Every build rewrites it, and it does not decide the includes.


@dataclass(frozen=True)
class WatchedEntries:
    """The rules for one load. The names of the fields are keys of the stored fingerprint."""

    root: str | None  # The project's root, or None if only Doxygen's output was read.
    inputs: list[str]  # The real paths of the load's inputs.
    exclude: list[str]  # The globs of `--exclude`.
    names: list[str]  # The file names that were searched for, in lower case: `c.h` for `a/b/c.h`.
    routes: list[str]  # The folder names in those searches, in lower case: `a` and `b`.
    tree: bool  # Whether a source counts although no compile command names it.
    records: bool  # Whether depfiles and ninja's deps log are inputs in their own right.
    documents: bool  # Whether Doxygen's output was read.
    databases: bool = False  # Whether compile databases were looked for below an input folder.

    def is_log(self, path: str) -> bool:
        """Whether a file that the load consulted is only a build's log or time trace."""
        if path.endswith(_DEPENDENCY_RECORDS):
            return not self.records
        if not path.endswith(_TIME_RECORDS) or path.endswith("/" + DATABASE) or "/meson-info/" in path:
            return False
        # A JSON file that the user named may be a compile database under another name.
        return path.endswith(_NINJA_LOG) or path not in self.inputs

    def entries(self, folder: str, listing: Listing, hashed_files: set[str]) -> set[str]:
        """The folder's entries that matter. `hashed_files` are left out, since their digests cover them."""
        prefix = child(folder, "")
        files = (name for name in listing.files - listing.links if prefix + name not in hashed_files)
        found = {name for name in files if self._file_matters(folder, name)}
        subfolders = listing.folders - listing.links
        found |= {name + "/" for name in subfolders if self._subfolder_matters(folder, name)}
        for name in listing.links:
            matters = self._subfolder_matters if name in listing.folders else self._file_matters
            if matters(folder, name):
                found.add(name + _LINK_SEPARATOR + os.path.realpath(prefix + name))
        return found

    def loss_matters(self, entry: str) -> bool:
        """Whether the loss of this entry, which the load did not read, could still change a search."""
        return _LINK_SEPARATOR in entry or entry.lower() in self._searched_names

    def new_files(self, folder: str, entries: set[str], build_logs: bool, deadline: float) -> Iterator[str]:
        """The files that matter among these new entries of `folder`, and below them.

        Raises TimeoutError at the deadline, since a new subfolder can be of any size.
        """
        disk = _DiskWithDeadline(deadline)
        names = {name_of(entry) for entry in entries}
        yield from self._new_inputs(disk, folder, names, build_logs)
        yield from self._new_project_files(disk, folder, names)

    def _new_inputs(self, disk: Disk, top: str, new_names: set[str], build_logs: bool) -> Iterator[str]:
        """The files that a header search would find, or a reader that looks through all of an input folder.

        Neither cares what git ignores.
        """
        reads_subfolders = build_logs or self.records or self.databases or self.documents
        entered = set()
        pending = [(top, True)]
        while pending:
            folder, is_searched = pending.pop()
            listing = disk.listing(folder)
            files, subfolders = listing.files, listing.folders
            if folder == top:
                files, subfolders = files & new_names, subfolders & new_names
            for name in sorted(files):
                if is_searched and name.lower() in self._searched_names:
                    yield child(folder, name)
                    continue
                role = self._role(folder, name)
                if role is EntryRole.INPUT or (role is EntryRole.BUILD_LOG and build_logs):
                    yield child(folder, name)
            for name in sorted(subfolders):
                real = os.path.realpath(child(folder, name))
                search_enters = is_searched and name.lower() in self._searched_folder_names
                reader_enters = reads_subfolders and self._is_in_input(real)
                if (search_enters or reader_enters) and real not in entered:
                    entered.add(real)
                    pending.append((child(folder, name), search_enters))

    def _new_project_files(self, disk: Disk, folder: str, new_names: set[str]) -> Iterator[str]:
        """The files that the load's walk over the project would add to the graph.

        The same walk is run, so that `.gitignore` and `--exclude` apply in the same way. To make it quick,
        the disk's listings are first cut down to the new entries and the folders that lead to them.
        """
        trees = [path for path in self.inputs if self.tree and is_within(folder, path)]
        top = max(trees, key=len, default=self.root)
        if not (self.root and top and is_within(folder, top)):
            return
        kept = new_names
        for above in ancestry(folder):
            listing = disk.listing(above)
            listing.files &= kept | {".git", ".gitignore"}
            listing.folders &= kept | {".git"}
            if above == top:
                break
            kept = {above.rpartition("/")[2]}
        for path in Project(self.root, disk, tuple(self.exclude)).files(top):
            its_folder, _, name = path.rpartition("/")
            # The old ignore files were kept in the listings only for the walk to obey.
            is_new = name != ".gitignore" or (its_folder == folder and name in new_names)
            if is_new and self._role(its_folder, name) is EntryRole.PROJECT_FILE and not _is_our_header(path):
                yield path

    def _file_matters(self, folder: str, name: str) -> bool:
        return name.lower() in self._searched_names or self._role(folder, name) is not None

    def _subfolder_matters(self, folder: str, name: str) -> bool:
        if name.lower() in self._searched_folder_names:
            return True
        return name not in NEVER_CODE and (self._is_in_project(folder) or self._is_in_input(folder))

    def _role(self, folder: str, name: str) -> EntryRole | None:
        """What a file is to the load, leaving header searches aside. None if the load would not see it."""
        in_input = self._is_in_input(folder)
        if in_input and self.documents:
            from incgraph.readers.doxygen import may_be_document

            if may_be_document(name):
                return EntryRole.INPUT
        if not (in_input or self._is_in_project(folder)):
            return None
        if name == DATABASE:
            return EntryRole.INPUT if in_input and self.databases else None
        if name == ".gitignore":
            return EntryRole.PROJECT_FILE
        if name.endswith(_DEPENDENCY_RECORDS):
            return EntryRole.INPUT if in_input and self.records else EntryRole.BUILD_LOG
        if name.endswith(_TIME_RECORDS):
            return EntryRole.BUILD_LOG if name == _NINJA_LOG or _is_time_trace(folder, name) else None
        if name.endswith(TEMPLATE_SUFFIXES):  # Such as `config.h.in`, if `config.h` was searched for.
            generated_name = name.lower().rpartition(".")[0]
            return EntryRole.PROJECT_FILE if generated_name in self._searched_names else None
        if self.tree:
            # With no include path to go by, a name is matched by its ending, in any folder.
            counts = suffix(name) in CODE_SUFFIXES or name.lower() in self._searched_names
        else:
            counts = suffix(name) in CODE_SUFFIXES and suffix(name) not in SOURCE_SUFFIXES
        return EntryRole.PROJECT_FILE if counts else None

    def _is_in_project(self, folder: str) -> bool:
        return self.root is not None and is_within(folder, self.root)

    def _is_in_input(self, folder: str) -> bool:
        return (folder + "/").startswith(self._input_prefixes)

    @cached_property
    def _input_prefixes(self) -> tuple[str, ...]:
        return tuple(child(path, "") for path in self.inputs)

    @cached_property
    def _searched_names(self) -> frozenset[str]:
        return frozenset(self.names)

    @cached_property
    def _searched_folder_names(self) -> frozenset[str]:
        return frozenset(self.routes)


def name_of(entry: str) -> str:
    """The name of the file, folder or link that an entry stands for."""
    return entry.partition(_LINK_SEPARATOR)[0].removesuffix("/")


def _is_our_header(path: str) -> bool:
    """Whether `pch --write` made it. That changes no answer until some command or file names it."""
    with suppress(FileError):
        return has_signature(Path(path), PCH_SIGNATURE)
    return False


def _is_time_trace(folder: str, name: str) -> bool:
    """Clang's `-ftime-trace` writes `main.json` beside `main.o`."""
    stem = name.removesuffix(".json")
    return any(os.path.exists(child(folder, stem + ending)) for ending in (".o", ".obj"))


class _DiskWithDeadline(Disk):
    """Ends a walk with TimeoutError when it lists a folder after the deadline."""

    def __init__(self, deadline: float) -> None:
        super().__init__()
        self._deadline = deadline

    def listing(self, folder: str) -> Listing:
        if time.monotonic() > self._deadline:
            raise TimeoutError
        return super().listing(folder)
