"""Lists the files of one version of a repository, and reads their content without checking it out."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from incgraph.errors import InputError, readable
from incgraph.vcs.ranges import Uncommitted
from incgraph.vcs.repository import FILE_MODE, SUBMODULE_MODE, Checkout, Repository


class TreeEntry(NamedTuple):
    """A file, a link or a submodule in one version."""

    repository: Repository  # For a file of a submodule, the submodule's.
    name: str  # The path from that repository's top.
    mode: str
    object_id: str | None  # None if the content is only in the repository's working tree.


Tree = dict[str, TreeEntry]
"""The entries of a version, by their absolute paths in the checkout's `home`."""


def list_tree(checkout: Checkout, version: str, wants_untracked: Callable[[str], bool]) -> Tree:
    """The entries of `version`. A submodule gives its files, or only itself if its commit is not here.

    In the working tree of a repository other than `home`, the untracked files whose names `wants_untracked`
    accepts are listed too. Those of `home` are not, since they lie on its disk whatever the version.
    """
    repository = checkout.repository
    is_worktree = version is Uncommitted.WORKTREE
    tree: Tree = {}
    edited: set[str] = set()
    if is_worktree:
        edited.update(repository.fields("diff-files", "--name-only", "--ignore-submodules"))
    for name, mode, object_id in tracked_entries(repository, version):
        submodule = None
        if mode == SUBMODULE_MODE:
            submodule = checkout.submodule(name, "HEAD" if is_worktree else object_id)
        if submodule:
            tree |= list_tree(submodule, version if is_worktree else object_id, wants_untracked)
        else:
            stored = None if name in edited else object_id
            tree[f"{checkout.home}/{name}"] = TreeEntry(repository, name, mode, stored)
    if is_worktree and repository.top != checkout.home:
        for name in filter(wants_untracked, repository.fields("ls-files", "--others", "--exclude-standard")):
            tree[f"{checkout.home}/{name}"] = TreeEntry(repository, name, FILE_MODE, None)
    return tree


def tracked_entries(repository: Repository, version: str) -> Iterator[tuple[str, str, str]]:
    """The name, mode and object id of each entry of a commit or, for an uncommitted version, the index."""
    if isinstance(version, Uncommitted):
        for line in repository.fields("ls-files", "--stage"):
            heading, _, name = line.partition("\t")
            mode, object_id, _stage = heading.split()
            yield name, mode, object_id
    else:
        for line in repository.fields("ls-tree", "-r", version):
            heading, _, name = line.partition("\t")
            mode, _type, object_id = heading.split()
            yield name, mode, object_id


class TreeContents(NamedTuple):
    """What could be read of some entries, by their paths."""

    files: dict[str, bytes | None]  # None for a file that was deleted from a working tree.
    lacking: set[str]  # The blobs that the repository does not have, and cannot fetch.


def read_entries(entries: Tree, wants: Callable[[str, int], bool]) -> TreeContents:
    """The content of each file of `entries`.

    `wants` is given the path and size of each blob before it is read. Those that it refuses are left out.
    """
    contents = TreeContents({}, set())
    blob_ids: defaultdict[Repository, dict[str, str]] = defaultdict(dict)
    for path, entry in entries.items():
        if entry.object_id:
            blob_ids[entry.repository][path] = entry.object_id
        else:
            contents.files[path] = read_if_present(entry.repository.top / entry.name)
    for repository, ids in blob_ids.items():
        sizes = _blob_sizes(repository, ids.values())
        contents.lacking.update(path for path, blob in ids.items() if blob not in sizes)
        wanted = {path: blob for path, blob in ids.items() if blob in sizes and wants(path, sizes[blob])}
        contents.files.update(_read_blobs(repository, wanted, sizes))
    return contents


def read_if_present(path: Path) -> bytes | None:
    """The content of a file in a working tree, or None if there is no such file."""
    with readable(path):
        return path.read_bytes() if path.is_file() else None


def _blob_sizes(repository: Repository, ids: Collection[str]) -> dict[str, int]:
    """The size of each of these blobs that is here, or that a partial clone can fetch."""
    try:
        headings = repository.output("cat-file", "--batch-check", stdin=_one_a_line(ids))
    except InputError:
        if not repository.is_partial():
            raise
        # Git gives up at the first blob that it cannot fetch. This lists the others, and fetches nothing.
        listing = ("rev-list", "--objects", "--no-object-names", "--ignore-missing", "--missing=allow-any")
        present = repository.output(*listing, "--stdin", stdin=_one_a_line(ids))
        headings = repository.output("cat-file", "--batch-check", stdin=present)
    # Each heading is "ID blob SIZE", or "ID missing".
    fields = [heading.split() for heading in headings.decode().splitlines()]
    return {blob: int(size) for blob, *_, size in fields if size != "missing"}


def _read_blobs(
    repository: Repository, ids: Mapping[str, str], sizes: Mapping[str, int]
) -> Iterator[tuple[str, bytes]]:
    """Each path of `ids` with its content. Git runs once, however many blobs there are."""
    # For each blob git prints a heading line, the content and a line break.
    output = repository.output("cat-file", "--batch", stdin=_one_a_line(ids.values()))
    position = 0
    for path, blob in ids.items():
        start = output.index(b"\n", position) + 1
        yield path, output[start : start + sizes[blob]]
        position = start + sizes[blob] + 1


def _one_a_line(ids: Iterable[str]) -> bytes:
    return "".join(f"{each}\n" for each in ids).encode()
