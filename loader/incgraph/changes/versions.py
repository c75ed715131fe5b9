"""Turns a version in git into an overlay, so that it can be read without being checked out.

The graph's folder may hold any version, and uncommitted edits too. An overlay therefore has every file in
which its version differs from the folder as it is on disk, and not only the files that some commits change.
Comparing object ids finds the candidates, and only those are read.
"""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from incgraph.build.compiler import Overlay
from incgraph.facts import looks_like_source
from incgraph.files.disk import is_within
from incgraph.files.known_names import CODE_SUFFIXES, MODULE_SUFFIXES
from incgraph.files.project import suffix
from incgraph.readers.kinds import DATABASE
from incgraph.vcs.diff import RangeChanges
from incgraph.vcs.ranges import Uncommitted
from incgraph.vcs.repository import LINK_MODE, SUBMODULE_MODE, Checkout, Repository
from incgraph.vcs.trees import Tree, TreeContents, TreeEntry, list_tree, read_entries, read_if_present

# A larger file that is not named like code is taken for data, and is left as it is on disk.
_LARGEST_UNKNOWN_FILE = 16_000_000


@dataclass(frozen=True)
class RangeOverlays:
    """The overlays that make the graph's folder look like the base and like the head."""

    base: Overlay
    head: Overlay
    # The links and unfetched submodules that differ. No overlay can hold them, so the disk's are read.
    not_overlaid: list[str]
    # The files whose content git lacks, as a partial clone may. They are empty in that end's overlay.
    lacking_in_base: set[str]
    lacking_in_head: set[str]


class Version(NamedTuple):
    """What makes the graph's folder look like one version. `RangeOverlays` explains the sets."""

    overlay: Overlay
    not_overlaid: set[str]
    lacking: set[str]


class VersionWalk:
    """Gives the overlays of commit after commit. It reads only the files that changed on the way."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self.on_disk = _tree_on_disk(checkout)
        self.version = Version({}, set(), set())
        self._tree = self.on_disk

    def move_to(self, commit: str) -> set[str]:
        """Makes `version` that of `commit`, and returns the paths in which it differs from the one before."""
        tree = list_tree(self._checkout, commit, _is_code)
        paths = {
            path
            for path in tree.keys() | self._tree.keys()
            if not _has_same_content(tree.get(path), self._tree.get(path))
        }
        # The files of a submodule whose commit is not here are those on disk, which neither tree lists.
        submodules = _unfetched_submodules(tree) + _unfetched_submodules(self._tree)
        if changed_submodules := tuple(folder for folder in submodules if folder[:-1] in paths):
            paths.update(path for path in self.on_disk if path.startswith(changed_submodules))
        old, new = self.version, _overlay_of(tree, self.on_disk, paths, changed=set())
        self._tree = tree
        self.version = Version(
            {path: text for path, text in old.overlay.items() if path not in paths} | dict(new.overlay),
            (old.not_overlaid - paths) | new.not_overlaid,
            (old.lacking - paths) | new.lacking,
        )
        return paths


def range_overlays(changes: RangeChanges) -> RangeOverlays:
    checkout, home = changes.checkout, changes.checkout.home
    on_disk = _tree_on_disk(checkout)
    base = list_tree(checkout, changes.range.base, _is_code)
    head = list_tree(checkout, changes.range.head, _is_code)
    changed = {str(path) for path in changes.paths.values()}
    if changes.range.paths:
        # The range is limited to some paths, so everywhere else the base must look like the head.
        unchanged_part = {path: entry for path, entry in head.items() if path not in changed}
        base = unchanged_part | {path: entry for path, entry in base.items() if path in changed}
    paths = {*base, *head, *on_disk, *changed}
    of_base, of_head = (_overlay_of(end, on_disk, paths, changed) for end in (base, head))
    not_overlaid = sorted(os.path.relpath(path, home) for path in of_base.not_overlaid | of_head.not_overlaid)
    return RangeOverlays(of_base.overlay, of_head.overlay, not_overlaid, of_base.lacking, of_head.lacking)


def content(overlay: Overlay, path: str) -> bytes | None:
    """What the version that `overlay` stands for holds at `path`. None if it has no such file."""
    return overlay[path] if path in overlay else read_if_present(Path(path))


def exists(overlay: Overlay, path: str) -> bool:
    """Whether the version that `overlay` stands for has a file at `path`."""
    return overlay[path] is not None if path in overlay else os.path.isfile(path)


def leads_to_any(link_or_folder: str, files: Collection[str]) -> bool:
    """Whether any of `files` is reached through that symbolic link, or lies in that submodule."""
    places = (link_or_folder, os.path.realpath(link_or_folder))
    return any(is_within(file, place) for place in places for file in files)


def is_named_like_a_source(path: str) -> bool:
    return looks_like_source(path) or suffix(path) in MODULE_SUFFIXES


def _tree_on_disk(checkout: Checkout) -> Tree:
    """What git knows of the graph's folder. That is nothing if the folder is a plain copy."""
    home = checkout.home
    repository = checkout.repository if checkout.repository.top == home else Repository.at(home)
    if repository is None:
        return {}
    return list_tree(Checkout(repository, home), Uncommitted.WORKTREE, _is_code)


def _overlay_of(version: Tree, on_disk: Tree, paths: set[str], changed: set[str]) -> Version:
    """The overlay that turns the disk into `version`, as far as `paths` go.

    A file that git does not track is left as it is on disk, unless it is among the `changed` ones.
    """
    unfetched_submodules = _unfetched_submodules(version)
    candidates: list[str] = []
    not_overlaid: set[str] = set()
    for path in sorted(paths):
        wanted, present = version.get(path), on_disk.get(path)
        is_same = _has_same_content(wanted, present)
        if path not in changed and (is_same or not (wanted or present)):
            continue
        # Every version is read with today's compile commands, even if the project commits its database.
        if path.startswith(unfetched_submodules) or path.endswith("/" + DATABASE):
            continue
        if _is_plain_or_absent(wanted) and _is_plain_or_absent(present):
            candidates.append(path)
        elif not is_same:
            not_overlaid.add(path)
    overlay, lacking = _read_differing(candidates, version, on_disk)
    return Version(overlay | dict.fromkeys(lacking, b""), not_overlaid, lacking)


def _unfetched_submodules(version: Tree) -> tuple[str, ...]:
    """Their folders, each with a slash at its end."""
    return tuple(f"{path}/" for path, entry in version.items() if entry.mode == SUBMODULE_MODE)


def _read_differing(paths: list[str], version: Tree, on_disk: Tree) -> TreeContents:
    """The content in `version` of those `paths` that really differ from the disk."""
    wanted_entries = {path: version[path] for path in paths if path in version}
    in_version, lacking = read_entries(wanted_entries, _may_be_included)
    unedited = {path: on_disk[path] for path in paths if path in on_disk and on_disk[path].object_id}
    in_index = read_entries(unedited, _may_be_included).files
    overlay: dict[str, bytes | None] = {}
    for path in paths:
        if path in version and path not in in_version:  # It is too large, or git lacks it.
            continue
        wanted, present = in_version.get(path), read_if_present(Path(path))
        if wanted and _was_checked_out_with_crlf(present, in_index.get(path)):
            # The file gets the size that it would have on disk, or every line would seem to change by a byte.
            wanted = wanted.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        if wanted != present:
            overlay[path] = wanted
    return TreeContents(overlay, lacking)


def _has_same_content(one: TreeEntry | None, other: TreeEntry | None) -> bool:
    """Whether two entries are known to be equal without reading them."""
    if one is None or other is None:
        return False
    if one.object_id:
        return one.object_id == other.object_id
    return one == other  # Both are the same edited file of one working tree.


def _is_plain_or_absent(entry: TreeEntry | None) -> bool:
    return entry is None or entry.mode not in (LINK_MODE, SUBMODULE_MODE)


def _was_checked_out_with_crlf(on_disk: bytes | None, in_index: bytes | None) -> bool:
    return on_disk is not None and on_disk != in_index and on_disk.replace(b"\r\n", b"\n") == in_index


def _is_code(path: str) -> bool:
    return suffix(path) in CODE_SUFFIXES


def _may_be_included(path: str, size: int) -> bool:
    return size <= _LARGEST_UNKNOWN_FILE or _is_code(path)
