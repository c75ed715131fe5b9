"""Reads the documents into evidence, one site after another.

A *site* is the output of one Doxygen run. `site` chooses which of its XML files and pages to read, `graphs`
does the same for its include graphs, and `recorder` writes what they say into the evidence.
"""

from collections.abc import Sequence
from pathlib import Path

from incgraph.errors import FileError
from incgraph.facts import Skipped
from incgraph.files.scratch import scratch_folder
from incgraph.readers.doxygen.infer.evidence import Evidence
from incgraph.readers.doxygen.input.discovery import WHAT_LOADS, Site, find_sites
from incgraph.readers.doxygen.survey.graphs import GraphReader
from incgraph.readers.doxygen.survey.recorder import SiteRecorder
from incgraph.readers.doxygen.survey.site import SiteReader
from incgraph.readers.options import InputKind, ReadOptions

_IS_INCLUDED_BY: dict[InputKind | None, bool] = {
    InputKind.INCLUDE_MAP: False,
    InputKind.INCLUDED_BY_MAP: True,
}
_NO_INCLUDES = "found no include graph, and no page or XML about a file"
_HOW_TO_GET_THEM = (
    "Doxygen writes them with GENERATE_XML = YES, or with EXTRACT_ALL = YES and SHOW_FILES = YES."
)
_STEP = "Reading Doxygen output"


def gather(paths: Sequence[Path], options: ReadOptions) -> Evidence:
    """The evidence in all of `paths`. Raises `FileError` if no document at all could be used."""
    evidence = Evidence(inputs=[str(path) for path in paths])
    with scratch_folder() as scratch:
        sites = find_sites(paths, Path(scratch), options, evidence.skipped)
        accounted_for = _read_sites(sites, evidence, options)
    if not evidence.used:
        raise _nothing_loaded(evidence)
    for path in paths:
        if str(path) not in accounted_for and path.is_dir():
            evidence.skipped.append(Skipped(str(path), _NO_INCLUDES))
    return evidence


def _read_sites(sites: list[Site], evidence: Evidence, options: ReadOptions) -> set[str]:
    """Read `sites` into `evidence`. Returns the inputs of which a document was used or reported as broken."""
    total = sum(len(site.documents) for site in sites)
    done = 0

    def count_document() -> None:
        nonlocal done
        done += 1
        options.progress(_STEP, min(done, total), total)

    accounted_for = set()
    for number, site in enumerate(sites):
        done_before = done
        outcomes_before = evidence.used.total() + len(evidence.skipped)
        recorder = SiteRecorder(evidence, number)
        graphs = GraphReader(recorder, _IS_INCLUDED_BY.get(options.kind), user_overrides_name=total == 1)
        SiteReader(site, recorder, graphs, count_document).read()
        if evidence.used.total() + len(evidence.skipped) > outcomes_before:
            accounted_for.update(site.inputs)
        done = done_before + len(site.documents)  # Those that were not needed are done as well.
    options.progress(_STEP, total, total)
    return accounted_for


def _nothing_loaded(evidence: Evidence) -> FileError:
    """The error for a load that could use no document. It names the first one that failed, if any did."""
    failures = evidence.skipped + evidence.irrelevant
    if not failures:
        return FileError(evidence.inputs[0], f"{_NO_INCLUDES}\n{_HOW_TO_GET_THEM}\n{WHAT_LOADS}")
    first, *others = failures
    more = f"\n{len(others):,} more could not be used either." if others else ""
    hint = "" if "--as" in first.cause else f"\n{WHAT_LOADS}"
    return FileError(first.path, f"{first.cause}{more}{hint}")
