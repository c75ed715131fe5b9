"""Turns the evidence into facts, once all documents have been read.

The steps are: settle each file's path, find the files of includes that have no link, choose the edges to
believe, and leave out what the user excluded. Out come the edges, the files, and what `doctor` and the load's
summary should say.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from incgraph import globs, limits
from incgraph.errors import FileError
from incgraph.facts import EXTERNAL, Fact, File, Include, Note, Reach, Root
from incgraph.readers.doxygen.infer import gaps
from incgraph.readers.doxygen.infer.edges import BelievedEdges, choose_edges
from incgraph.readers.doxygen.infer.evidence import Evidence, Pair
from incgraph.readers.doxygen.infer.unlinked import link_pageless_files
from incgraph.readers.doxygen.input.formats import is_code
from incgraph.readers.doxygen.naming.paths import settle_paths
from incgraph.readers.options import ReadOptions


def facts(evidence: Evidence, options: ReadOptions) -> Iterator[Fact]:
    """All the facts of a load of Doxygen's output."""
    naming = settle_paths(evidence.handles.clues, options.root)
    keys = naming.keys
    if any(key and len(key.encode(errors="replace")) > limits.MAX_PATH_BYTES for key in keys):
        raise FileError(evidence.inputs[0], f"a path is over the limit of {limits.MAX_PATH_BYTES:,} bytes")
    link_pageless_files(evidence, keys)
    edges = choose_edges(evidence, keys, options.progress)

    is_excluded = globs.matcher(options.exclude)
    kept = {handle: key for handle, key in enumerate(keys) if key}
    kept = {handle: key for handle, key in kept.items() if not is_excluded(key.removeprefix(EXTERNAL))}

    # The project's code always gets a node. An external header or a README gets one only if it has an edge.
    nodes = {key for key in kept.values() if is_code(key) and not key.startswith(EXTERNAL)}
    for edge in _edge_facts(edges, kept):
        nodes.update((edge.includer, edge.included))
        yield edge

    urls = _page_urls(evidence, keys, options.docs_url)
    for key in sorted(nodes):
        yield File(key, url=urls.get(key))
    yield from _root_facts(naming.root, options.root)
    yield from evidence.skipped
    included = {keys[handle] for _, handle in edges.stated}
    yield from gaps.problems(evidence, keys, nodes, included)
    yield from gaps.notes(evidence, len(naming.partial & nodes), edges.contradicted_maps)


def _edge_facts(edges: BelievedEdges, kept: dict[int, str]) -> Iterator[Include | Reach]:
    """The edges between two different files of `kept`, which has the key of each handle to keep."""

    def by_key(pairs: set[Pair]) -> Iterator[tuple[str, str]]:
        for includer, included in sorted(pairs):
            if includer != included and includer in kept and included in kept:
                yield kept[includer], kept[included]

    for includer, included in by_key(edges.stated):
        yield Include(includer, included)
    for includer, included in by_key(edges.derived):
        yield Include(includer, included, derived=True)
    for includer, included in by_key(edges.reaches):
        yield Reach(includer, included)


def _page_urls(evidence: Evidence, keys: Sequence[str | None], docs_url: str | None) -> dict[str, str]:
    """The URL of each file's documentation, by key. The project's own pages have one only with `docs_url`."""
    urls = {}
    for key, clues in zip(keys, evidence.handles.clues, strict=True):
        if not (key and clues.address):
            continue
        if clues.address.startswith(("http://", "https://")):
            urls[key] = clues.address
        elif docs_url:
            base = docs_url.removesuffix("index.html").rstrip("/")
            urls[key] = f"{base}/{quote(clues.address, safe='/%', errors='replace')}"
    return urls


def _root_facts(stripped: str | None, given: Path | None) -> Iterator[Fact]:
    """Say where the project lies on disk, if that is known.

    `stripped` is the folder that was taken off Doxygen's absolute paths, and `given` is the user's `--root`.
    The former wins, unless there is no such folder on this machine.
    """
    if stripped is not None:
        yield Note(f"Doxygen's paths are absolute. In the graph they are relative to {stripped}.")
    if given is not None and (stripped is None or not Path(stripped).is_dir()):
        yield Root(str(given.resolve()))
    elif stripped is not None and stripped.startswith("/"):
        yield Root(stripped)
