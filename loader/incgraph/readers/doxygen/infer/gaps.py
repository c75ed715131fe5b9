"""Says what the documentation lacks, and which Doxyfile settings would mend that.

The result is rows for `doctor`, and notes for the load's summary. A row with `Effect.HIDES` marks the graph
as incomplete, so every way in which Doxygen's output can hide an include must lead to one here.
"""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from incgraph.facts import EXTERNAL, Effect, Note, Problem, tidy_path
from incgraph.files.known_names import STANDARD
from incgraph.prose import counted
from incgraph.readers.doxygen.infer.evidence import NAMELESS, Evidence
from incgraph.readers.doxygen.model.pagenames import ends_with

_USE_XML = "Set GENERATE_XML = YES in the Doxyfile and load the xml folder."
_LARGER_GRAPHS = "DOT_GRAPH_MAX_NODES = 10000 and MAX_DOT_GRAPH_DEPTH = 0"
_WHOLE_FOLDER = "Load the whole html or xml folder."

Keys = Sequence[str | None]


def problems(evidence: Evidence, keys: Keys, nodes: set[str], included: set[str | None]) -> Iterator[Problem]:
    """The rows for `doctor`.

    `keys` has the key of each handle. `nodes` are the keys of the graph's files, and `included` those of the
    files that some document states to be included.
    """
    project = {key for key in nodes if not key.startswith(EXTERNAL)}
    gaps = _find_gaps(evidence, keys, project, included)
    yield from _explained_gaps(evidence, keys, gaps)
    yield from _unexplained_gaps(evidence, gaps)
    yield from _unresolved_includes(evidence, keys, project)
    yield from _doubtful_includes(evidence, keys, project)
    yield from _names_merged_by_case(evidence, keys, project)


class _FilesWithGaps(NamedTuple):
    """The keys of the project's files whose includes or includers may not all be known."""

    no_list: set[str]  # No XML or page lists their includes.
    includes_unknown: set[str]  # Nor does any graph show them all.
    includers_unknown: set[str]
    # Those of the above for which the cause is known.
    no_xml: set[str]
    no_page: set[str]
    truncated: set[str]


def _find_gaps(
    evidence: Evidence, keys: Keys, project: set[str], included: set[str | None]
) -> _FilesWithGaps:
    def project_files(handles: set[int]) -> set[str]:
        return project.intersection(keys[handle] for handle in handles if handle != NAMELESS)

    no_list = project - project_files(evidence.has_list)
    includes_unknown = no_list - project_files(evidence.outward.complete)
    includers_unknown = project - project_files(evidence.indexed | evidence.inward.complete)
    if evidence.inward.complete:
        # Included-by graphs were drawn. A file that nothing includes has none, and lacks nothing.
        includers_unknown &= included

    no_xml = project_files(evidence.no_xml) & no_list
    no_page = (project_files(evidence.no_page) & no_list) - no_xml
    truncated = project_files(evidence.outward.truncated) & includes_unknown
    truncated |= project_files(evidence.inward.truncated) & includers_unknown
    return _FilesWithGaps(no_list, includes_unknown, includers_unknown, no_xml, no_page, truncated)


def _hides(problem: str, path: str, detail: str, fix: str) -> Problem:
    return Problem(problem, path, detail, fix, Effect.HIDES)


def _explained_gaps(evidence: Evidence, keys: Keys, gaps: _FilesWithGaps) -> Iterator[Problem]:
    """A row for each file or input of which it is known why includes may be missing."""
    for path in sorted(gaps.no_xml):
        yield _hides("no-xml", path, "Its XML file is missing, so its includes may be too.", _WHOLE_FOLDER)
    for path in sorted(gaps.no_page):
        fix = f"{_WHOLE_FOLDER} If Doxygen wrote no page, set EXTRACT_ALL = YES or GENERATE_XML = YES."
        yield _hides("no-page", path, "It has no page that lists its includes.", fix)
    for path in sorted(gaps.truncated):
        fix = f"{_USE_XML} Or set {_LARGER_GRAPHS}."
        yield _hides("truncated-graph", path, "A graph is cut at this file.", fix)
    for path in dict.fromkeys(evidence.documented_only):
        detail = "Doxygen left out the files that have no @file comment."
        yield _hides("undocumented-files", path, detail, f"{_USE_XML} Or set EXTRACT_ALL = YES.")
    if unnamed := keys.count(None):
        detail = f"{counted(unnamed, 'linked file')} cannot be named: the page names are short or hashed."
        fix = f"{_WHOLE_FOLDER} Or set SHORT_NAMES = NO."
        yield _hides("unnamed-files", evidence.inputs[0], detail, fix)


def _unexplained_gaps(evidence: Evidence, gaps: _FilesWithGaps) -> Iterator[Problem]:
    """If other files may lack edges too, rows about the input as a whole, with the likeliest cause."""
    explained = gaps.no_xml | gaps.no_page | gaps.truncated
    # Graphs leave out undocumented files without a sign, so only a file's own list proves completeness.
    uncertain = (gaps.no_list | gaps.includers_unknown) - explained
    if not uncertain:
        return
    for path in dict.fromkeys(evidence.hidden_lists):
        fix = f"{_USE_XML} Or set SHOW_INCLUDE_FILES = YES."
        yield _hides("no-include-lists", path, "No page lists an include.", fix)

    keep_dot_files = f"{_USE_XML} Or set DOT_CLEANUP = NO and {_LARGER_GRAPHS}."
    graphs_show_everything = (gaps.includes_unknown | gaps.includers_unknown) <= explained
    if evidence.node_maps:
        problem, fix = "node-only-maps", keep_dot_files
        detail = (
            f"{counted(len(evidence.node_maps), 'map')} of nodes without edges: only the includes that the "
            "layout proves are known, and no outside header is named. An include cycle that the maps do not "
            "reveal can mislead that proof."
        )
    elif evidence.unmarked_maps and gaps.includes_unknown:
        problem, fix = "maps-may-be-cut", keep_dot_files
        detail = "Maps do not name outside headers, and do not show where a size limit cut them."
    elif graphs_show_everything:
        problem, fix = "graphs-only", f"{_USE_XML} Or load the HTML pages too."
        detail = "Graphs leave out undocumented files, and those that neither include nor are included."
    else:
        problem = "partial-documentation"
        fix = f"{_WHOLE_FOLDER} If graphs are missing, set {_LARGER_GRAPHS}."
        files = counted(len(uncertain), "file")
        detail = f"For {files}, the input may not show every include or every includer."
    yield _hides(problem, evidence.inputs[0], detail, fix)


def _unresolved_includes(evidence: Evidence, keys: Keys, project: set[str]) -> Iterator[Problem]:
    """Includes that Doxygen left unresolved although the project seems to hold the file."""
    by_base_name: dict[str, list[str]] = defaultdict(list)
    for path in sorted(project):
        by_base_name[posixpath.basename(path).lower()].append(path)
    for line in sorted(evidence.unlinked):
        includer = keys[line.includer]
        spelling = tidy_path(line.name).lower()
        looks_like_system_header = not line.quoted and "/" not in spelling
        if includer not in project or looks_like_system_header:
            continue
        top_folder = spelling.partition("/")[0] + "/"
        candidates = [
            path
            for path in by_base_name.get(posixpath.basename(spelling), ())
            if path != includer and (ends_with(path.lower(), spelling) or path.lower().startswith(top_folder))
        ]
        if candidates:
            examples = " or ".join(candidates[:3])
            detail = f"{line.name} has no link, so it counts as external. It may be {examples}."
            fix = "Add the compiler's -I folders to INCLUDE_PATH, and set CASE_SENSE_NAMES = YES."
            yield _hides("unresolved-include", includer, detail, fix)


def _doubtful_includes(evidence: Evidence, keys: Keys, project: set[str]) -> Iterator[Problem]:
    """Includes of a standard header, such as <time.h>, that Doxygen took for a file of the project."""
    for match in sorted(evidence.angled_matches):
        includer, included = keys[match.includer], keys[match.included]
        if match.name in STANDARD and includer in project:
            detail = f"Doxygen takes <{match.name}> for {included}, but it may be the system's header."
            fix = "Load the source tree or compile_commands.json."
            yield Problem("doubtful-include", includer, detail, fix)


def _names_merged_by_case(evidence: Evidence, keys: Keys, project: set[str]) -> Iterator[Problem]:
    """Files such as `Config.h` and `config.h`, which get one page with `CASE_SENSE_NAMES = NO`."""
    for key, clues in zip(keys, evidence.handles.clues, strict=True):
        if key not in project or not clues.decoded:
            continue
        paths = {key, clues.decoded, *clues.root_names}
        # An include may just be spelled in the wrong case. It counts only if the page id has a folder,
        # which shows that Doxygen met the base name twice.
        if "/" in clues.decoded:
            paths |= clues.labels
        names = {posixpath.basename(path) for path in paths}
        differ_only_in_case = len(names) > 1 and len({name.lower() for name in names}) == 1
        if differ_only_in_case and all(name.isascii() for name in names):
            detail = f"Doxygen merged {' and '.join(sorted(names))} into one page, and mixed their includes."
            yield _hides("names-differ-in-case", key, detail, "Set CASE_SENSE_NAMES = YES.")


def notes(evidence: Evidence, partial_paths: int, contradicted_maps: int) -> Iterator[Note]:
    """The sentences for the load's summary: what was read, and what stayed unknown."""
    documents = ", ".join(counted(count, kind) for kind, count in evidence.used.items())
    yield Note(f"Read from Doxygen: {documents}.")
    if evidence.irrelevant:
        files = counted(len(evidence.irrelevant), "file")
        yield Note(f"Ignored, as not about includes: {files}, such as {evidence.irrelevant[0].path}.")
    if evidence.nameless_boxes:
        yield Note(
            f"Not named: {evidence.nameless_boxes:,} of the maps' boxes. "
            "They have no link, as system and missing headers do not."
        )
    if partial_paths:
        yield Note(f"For {counted(partial_paths, 'file')}, the input may give only the end of the path.")
    if contradicted_maps:
        maps = counted(contradicted_maps, "map")
        yield Note(f"Other maps contradict the layout of {maps}; less is derived there.")
