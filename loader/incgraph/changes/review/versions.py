"""The two ends of a range, each as the files in which it differs from the graph's folder on disk."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from incgraph.errors import InputError, readable
from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.files.project import suffix
from incgraph.readers.kinds import DATABASE
from incgraph.vcs.changes import RangeChanges
from incgraph.vcs.ranges import Uncommitted
from incgraph.vcs.repository import SUBMODULE, Checkout, Repository

Overlay = dict[str, bytes | None]

_LINK = "120000"
# A larger file that is not named like code is data, and is left as it is on disk.
_LARGEST_UNKNOWN = 16_000_000


class _TreeEntry(NamedTuple):
    repository: Repository
    name: str
    mode: str
    blob: str | None  # None if only the repository's working tree has this content.


_Listing = dict[str, _TreeEntry]  # By where the file lies for the graph.


@dataclass(frozen=True)
class Versions:
    base: Overlay
    head: Overlay
    unread: list[str]  # Links and submodules that differ, and are read as they are on disk.


def versions(changes: RangeChanges) -> Versions:
    checkout, span = changes.checkout, changes.span
    home = checkout.home
    own = checkout.repository if checkout.repository.top == home else Repository.at(home)
    on_disk = dict(_entries(Checkout(own, home), Uncommitted.WORKTREE)) if own else {}
    base, head = (dict(_entries(checkout, version)) for version in (span.base, span.head))
    changed = {*map(str, changes.paths.values())}
    if span.paths:  # Outside them the range changes nothing.
        base = {path: head[path] for path in head.keys() - changed} | {
            path: base[path] for path in base.keys() & changed
        }
    unread: set[str] = set()
    base_files, head_files = (_overlay(listing, on_disk, changed, unread) for listing in (base, head))
    return Versions(base_files, head_files, sorted(os.path.relpath(path, home) for path in unread))


def content(overlay: Overlay, path: str) -> bytes | None:
    """What a version holds at `path`."""
    return overlay[path] if path in overlay else _from_disk(Path(path))


def _entries(checkout: Checkout, version: str) -> Iterator[tuple[str, _TreeEntry]]:
    """A submodule gives its files, or one entry for itself if its commit is absent."""
    repository, live = checkout.repository, version is Uncommitted.WORKTREE
    staged = isinstance(version, Uncommitted)
    edited = set(repository.fields("diff-files", "--name-only", "--ignore-submodules") if live else ())
    for line in repository.fields(*(("ls-files", "--stage") if staged else ("ls-tree", "-r", version))):
        words, _, name = line.partition("\t")
        mode, blob = words.split()[0], words.split()[1 if staged else 2]
        if mode == SUBMODULE and (inner := checkout.inside(name, "HEAD" if live else blob)):
            yield from _entries(inner, version if live else blob)
        else:
            yield (
                f"{checkout.home}/{name}",
                _TreeEntry(repository, name, mode, None if name in edited else blob),
            )
    if live and repository.top != checkout.home:
        for name in repository.fields("ls-files", "--others", "--exclude-standard"):
            if suffix(name) in CODE_SUFFIXES:
                yield f"{checkout.home}/{name}", _TreeEntry(repository, name, "100644", None)


def _overlay(version: _Listing, on_disk: _Listing, changed: set[str], unread: set[str]) -> Overlay:
    closed = tuple(path + "/" for path, entry in version.items() if entry.mode == SUBMODULE)
    wanted: dict[str, _TreeEntry | None] = {}
    for path in sorted(version.keys() | on_disk.keys() | changed):
        entry, present = version.get(path), on_disk.get(path)
        same = entry and present and entry.blob == present.blob and (entry.blob or entry == present)
        if (same and path not in changed) or path.startswith(closed) or path.endswith("/" + DATABASE):
            continue
        if any(each and each.mode in (_LINK, SUBMODULE) for each in (entry, present)):
            unread.update(() if same else [path])
        else:
            wanted[path] = entry
    indexed = {path: entry for path in wanted if (entry := on_disk.get(path)) and entry.blob}
    blobs = _blobs({path: entry for path, entry in wanted.items() if entry}), _blobs(indexed)
    overlay: Overlay = {}
    for path, entry in wanted.items():
        if entry and path not in blobs[0]:
            continue
        data, now = blobs[0].get(path), _from_disk(Path(path))
        # Where a checkout turns LF into CRLF, a file has the size that it would have on disk.
        if data and now and now != blobs[1].get(path) == now.replace(b"\r\n", b"\n"):
            data = data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        if data != now:
            overlay[path] = data
    return overlay


def _blobs(entries: Mapping[str, _TreeEntry]) -> dict[str, bytes | None]:
    found: dict[str, bytes | None] = {}
    stored: defaultdict[Repository, dict[str, str]] = defaultdict(dict)
    for path, entry in entries.items():
        if entry.blob:
            stored[entry.repository][path] = entry.blob
        else:
            found[path] = _from_disk(entry.repository.top / entry.name)
    for repository, ids in stored.items():
        sizes = {}
        headings = repository.output("cat-file", "--batch-check", given=_lines(ids)).splitlines()
        for path, heading in zip(ids, headings, strict=True):
            if heading.endswith(b" missing"):
                raise InputError(
                    f"{path}: {repository.top} lacks the object {ids[path]}\nFetch it, or run `git fsck`."
                )
            if (size := int(heading.split()[2])) <= _LARGEST_UNKNOWN or suffix(path) in CODE_SUFFIXES:
                sizes[path] = size
        output = repository.output("cat-file", "--batch", given=_lines({path: ids[path] for path in sizes}))
        at = 0
        for path, size in sizes.items():
            at = output.index(b"\n", at) + 1
            found[path] = output[at : at + size]
            at += size + 1
    return found


def _lines(ids: Mapping[str, str]) -> bytes:
    return "".join(blob + "\n" for blob in ids.values()).encode()


def _from_disk(path: Path) -> bytes | None:
    with readable(path):
        return path.read_bytes() if path.is_file() else None
