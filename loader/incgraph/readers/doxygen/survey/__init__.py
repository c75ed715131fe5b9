"""Reads the documents into evidence: all sites in turn, and of each only as much as it takes."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from incgraph.errors import FileError
from incgraph.facts import Skipped
from incgraph.readers.doxygen.infer.evidence import Evidence
from incgraph.readers.doxygen.input.discovery import WHAT_LOADS, find_sites
from incgraph.readers.doxygen.survey.graphs import GraphReader
from incgraph.readers.doxygen.survey.site import SiteReader
from incgraph.readers.options import InputKind, ReadOptions

_DIRECTIONS: dict[InputKind | None, bool] = {InputKind.INCLUDE_MAP: False, InputKind.INCLUDED_BY_MAP: True}
_NO_INCLUDES = "found no include graph, and no page or XML about a file"
_HOW_TO_GET_THEM = (
    "Doxygen writes them with GENERATE_XML = YES, or with EXTRACT_ALL = YES and SHOW_FILES = YES."
)
_STEP = "Reading Doxygen output"


def gather(paths: Sequence[Path], options: ReadOptions) -> Evidence:
    evidence = Evidence(inputs=[str(path) for path in paths])
    with tempfile.TemporaryDirectory(prefix="incgraph-") as scratch:
        sites = find_sites(paths, Path(scratch), options, evidence.skipped)
        total = sum(len(site.documents) for site in sites)
        done = 0

        def tick() -> None:
            nonlocal done
            done += 1
            options.progress(_STEP, min(done, total), total)

        finished = 0
        fruitful = set()
        for number, site in enumerate(sites):
            graphs = GraphReader(evidence, number, _DIRECTIONS.get(options.kind), overrides=total == 1)
            before = evidence.used.total() + len(evidence.skipped)
            SiteReader(evidence, number, site, graphs, tick).read()
            if evidence.used.total() + len(evidence.skipped) > before:
                fruitful.update(site.inputs)
            done = finished = finished + len(site.documents)
        options.progress(_STEP, total, total)

    if not evidence.used:
        raise _nothing_loaded(evidence)
    barren = (path for path in paths if str(path) not in fruitful and path.is_dir())
    evidence.skipped += [Skipped(str(path), _NO_INCLUDES) for path in barren]
    return evidence


def _nothing_loaded(evidence: Evidence) -> FileError:
    failures = evidence.skipped + evidence.irrelevant
    if not failures:
        return FileError(evidence.inputs[0], f"{_NO_INCLUDES}\n{_HOW_TO_GET_THEM}\n{WHAT_LOADS}")
    first, *others = failures
    more = f"\n{len(others):,} more could not be used either." if others else ""
    hint = "" if "--as" in first.cause else f"\n{WHAT_LOADS}"
    return FileError(first.path, f"{first.cause}{more}{hint}")
