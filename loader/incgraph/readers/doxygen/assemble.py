"""Turns the evidence into facts. A file's own list overrules a graph, and a stated edge a derived one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from incgraph import globs, limits
from incgraph.errors import FileError
from incgraph.facts import EXTERNAL, Fact, File, Include, Note, Reach, Root
from incgraph.readers.doxygen.infer import gaps, unlinked
from incgraph.readers.doxygen.infer.derive import derive
from incgraph.readers.doxygen.infer.evidence import NAMELESS, Evidence, Pair
from incgraph.readers.doxygen.infer.names import Naming
from incgraph.readers.doxygen.input.formats import is_code
from incgraph.readers.options import ReadOptions


def facts(evidence: Evidence, options: ReadOptions) -> Iterator[Fact]:
    naming = evidence.names.resolve(options.root)
    keys = naming.keys
    if any(key and len(key.encode(errors="replace")) > limits.MAX_PATH_BYTES for key in keys):
        raise FileError(evidence.inputs[0], f"a path is over the limit of {limits.MAX_PATH_BYTES:,} bytes")
    first: dict[str, int] = {}
    same = [first.setdefault(key, handle) if key else handle for handle, key in enumerate(keys)]

    def files(*groups: set[int]) -> set[int]:
        return {same[handle] for group in groups for handle in group if handle != NAMELESS}

    def pairs(group: set[Pair]) -> set[Pair]:
        return {(same[a], same[b]) for a, b in group if NAMELESS not in (a, b)}

    for line, included in unlinked.resolve(evidence, keys).items():
        evidence.unlinked.remove(line)
        evidence.lists.discard((line.includer, line.external))
        evidence.lists.add((line.includer, included))
    listed = files(evidence.listed)
    stated = pairs(evidence.lists) | {pair for pair in pairs(evidence.drawn) if pair[0] not in listed}
    proved = derive(evidence.node_maps, same, stated, options.progress)
    outward = listed | files(evidence.outward.whole, evidence.outward.settled)
    inward = files(evidence.inward.whole, evidence.inward.settled)
    candidates = proved.includes | pairs(evidence.traced)
    derived = {(a, b) for a, b in candidates if a not in outward and b not in inward} - stated
    reaches = proved.reaches | pairs(evidence.reaches)
    reaches |= _across_unnamed(stated | derived | reaches, keys)

    excluded = globs.matcher(options.exclude)
    kept = {handle: key for key, handle in first.items() if not excluded(key.removeprefix(EXTERNAL))}
    connected: set[int] = set()
    for group in (stated, derived, reaches - stated - derived):
        for a, b in sorted(group):
            if a != b and a in kept and b in kept:
                connected.update((a, b))
                if group is stated or group is derived:
                    yield Include(kept[a], kept[b], derived=group is derived)
                else:
                    yield Reach(kept[a], kept[b])

    nodes = {
        key
        for handle, key in kept.items()
        if handle in connected or (is_code(key) and not key.startswith(EXTERNAL))
    }
    urls = {
        key: url
        for key, entry in zip(keys, evidence.names.entries, strict=True)
        if (url := _url(entry.address, options.docs_url))
    }
    yield from (File(key, url=urls.get(key)) for key in sorted(nodes))
    yield from _root(naming, options.root)
    yield from evidence.skipped
    yield from gaps.problems(evidence, keys, nodes, {keys[b] for _, b in stated})
    yield from gaps.notes(evidence, naming, nodes, proved.contradicted)


def _across_unnamed(edges: Iterable[Pair], keys: list[str | None]) -> set[Pair]:
    """A link with a short or hashed id names no file, but what lies beyond it is still reached."""
    onward: dict[int, list[int]] = defaultdict(list)
    entries: dict[int, list[int]] = defaultdict(list)
    for a, b in edges:
        if keys[a] is None:
            onward[a].append(b)
        elif keys[b] is None:
            entries[a].append(b)
    reaches: set[Pair] = set()
    for start, pending in entries.items():
        seen = set(pending)
        while pending:
            fresh = set(onward[pending.pop()]) - seen
            seen |= fresh
            pending += fresh
        reaches.update((start, file) for file in seen if keys[file])
    return reaches


def _url(address: str | None, docs_url: str | None) -> str | None:
    if address and address.startswith(("http://", "https://")):
        return address
    if not (address and docs_url):
        return None
    base = docs_url.removesuffix("index.html").rstrip("/")
    return f"{base}/{quote(address, safe='/%', errors='replace')}"


def _root(naming: Naming, given: Path | None) -> Iterator[Fact]:
    if naming.root is not None:
        yield Note(f"Doxygen's paths are absolute. In the graph they are relative to {naming.root}.")
    if given is not None and (naming.root is None or not Path(naming.root).is_dir()):
        yield Root(str(given.resolve()))
    elif naming.root is not None and naming.root.startswith("/"):
        yield Root(naming.root)
