"""Says what the documentation lacks, and which Doxyfile lines would mend it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence

from incgraph.facts import EXTERNAL, Effect, Note, Problem, tidy_path
from incgraph.files.known_names import STANDARD
from incgraph.prose import counted
from incgraph.readers.doxygen.infer.evidence import NAMELESS, Evidence
from incgraph.readers.doxygen.infer.names import Naming
from incgraph.readers.doxygen.model.pagenames import ends_with

_XML = "Set GENERATE_XML = YES in the Doxyfile and load the xml folder."
_LARGER = "DOT_GRAPH_MAX_NODES = 10000 and MAX_DOT_GRAPH_DEPTH = 0"
_WHOLE_FOLDER = "Load the whole html or xml folder."

Keys = Sequence[str | None]


def problems(evidence: Evidence, keys: Keys, nodes: set[str], included: set[str | None]) -> Iterator[Problem]:
    """`nodes` are the graph's files, and `included` those that something is stated to include."""
    project = {key for key in nodes if not key.startswith(EXTERNAL)}
    yield from _missing_lists(evidence, keys, project, included)
    yield from _unresolved(evidence, keys, project)
    yield from _slips(evidence, keys, project)


def _missing_lists(
    evidence: Evidence, keys: Keys, project: set[str], included: set[str | None]
) -> Iterator[Problem]:
    def files(*groups: set[int]) -> set[str]:
        return {
            key for group in groups for file in group if file != NAMELESS and (key := keys[file]) in project
        }

    def hides(problem: str, path: str, detail: str, fix: str) -> Problem:
        return Problem(problem, path, detail, fix, Effect.HIDES)

    listed = files(evidence.listed)
    open_outward = project - listed - files(evidence.outward.whole)
    open_inward = project - files(evidence.indexed, evidence.inward.whole)
    if evidence.inward.whole:  # Included-by graphs were drawn, and a file that nothing includes has none.
        open_inward &= included

    no_xml = files(evidence.no_xml) - listed
    for path in sorted(no_xml):
        yield hides("no-xml", path, "Its XML file is missing, so its includes may be too.", _WHOLE_FOLDER)
    no_page = files(evidence.no_page) - listed - no_xml
    for path in sorted(no_page):
        fix = f"{_WHOLE_FOLDER} If Doxygen wrote no page, set EXTRACT_ALL = YES or GENERATE_XML = YES."
        yield hides("no-page", path, "It has no page that lists its includes.", fix)
    cut = (files(evidence.outward.cut) & open_outward) | (files(evidence.inward.cut) & open_inward)
    for path in sorted(cut):
        yield hides("truncated-graph", path, "A graph is cut at this file.", f"{_XML} Or set {_LARGER}.")
    for path in dict.fromkeys(evidence.documented_only):
        detail = "Doxygen left out the files that have no @file comment."
        yield hides("undocumented-files", path, detail, f"{_XML} Or set EXTRACT_ALL = YES.")

    source = evidence.inputs[0]
    # Graphs leave undocumented files out without a sign, so only a file's own list is proof.
    unknown = len(((project - listed) | open_inward) - no_xml - no_page - cut)
    unnamed = keys.count(None)
    if unnamed:
        detail = f"{counted(unnamed, 'linked file')} cannot be named: the page names are short or hashed."
        yield hides("unnamed-files", source, detail, f"{_WHOLE_FOLDER} Or set SHORT_NAMES = NO.")
    if not unknown:
        return
    for path in dict.fromkeys(evidence.hidden_lists):
        yield hides(
            "no-include-lists", path, "No page lists an include.", f"{_XML} Or set SHOW_INCLUDE_FILES = YES."
        )
    if evidence.node_maps:
        detail = (
            f"{counted(len(evidence.node_maps), 'map')} of nodes without edges: only the includes that the "
            "layout proves are known, and no outside header is named. An include cycle that the maps do not "
            "reveal can mislead that proof."
        )
        yield hides("node-only-maps", source, detail, f"{_XML} Or set DOT_CLEANUP = NO and {_LARGER}.")
    elif evidence.unmarked_maps and open_outward:
        detail = "Maps do not name outside headers, and do not show where a size limit cut them."
        yield hides("maps-may-be-cut", source, detail, f"{_XML} Or set DOT_CLEANUP = NO and {_LARGER}.")
    elif not (open_outward | open_inward) - no_xml - no_page - cut:
        detail = "Graphs leave out undocumented files, and those that neither include nor are included."
        yield hides("graphs-only", source, detail, f"{_XML} Or load the HTML pages too.")
    else:
        detail = f"For {counted(unknown, 'file')}, the input may not show every include or every includer."
        yield hides(
            "partial-documentation", source, detail, f"{_WHOLE_FOLDER} If graphs are missing, set {_LARGER}."
        )


def _unresolved(evidence: Evidence, keys: Keys, project: set[str]) -> Iterator[Problem]:
    """Includes that Doxygen left unresolved although the project seems to hold the file."""
    by_name: dict[str, list[str]] = defaultdict(list)
    for path in sorted(project):
        by_name[posixpath.basename(path).lower()].append(path)
    for includer, _, name, quoted in sorted(evidence.unlinked):
        spelling = tidy_path(name).lower()
        top, slash, _rest = spelling.partition("/")
        if (key := keys[includer]) not in project or not (quoted or slash):
            continue
        candidates = [
            path
            for path in by_name.get(posixpath.basename(spelling), ())
            if path != key and (ends_with(path.lower(), spelling) or path.lower().startswith(top + "/"))
        ]
        if candidates:
            detail = f"{name} has no link, so it counts as external. It may be {' or '.join(candidates[:3])}."
            fix = "Add the compiler's -I folders to INCLUDE_PATH, and set CASE_SENSE_NAMES = YES."
            yield Problem("unresolved-include", key, detail, fix, Effect.HIDES)


def _slips(evidence: Evidence, keys: Keys, project: set[str]) -> Iterator[Problem]:
    for includer, included, name in sorted(evidence.bare_angled):
        if name in STANDARD and (key := keys[includer]) in project:
            detail = f"Doxygen takes <{name}> for {keys[included]}, but it may be the system's header."
            yield Problem("doubtful-include", key, detail, "Load the source tree or compile_commands.json.")
    for key, entry in zip(keys, evidence.names.entries, strict=True):
        if key in project and entry.decoded:
            # A folder in the id shows that Doxygen met the base name twice.
            spellings = entry.labels if "/" in entry.decoded else ()
            names = {posixpath.basename(name) for name in (key, entry.decoded, *entry.roots, *spellings)}
            if len(names) > 1 and len({name.lower() for name in names}) == 1 and all(map(str.isascii, names)):
                detail = (
                    f"Doxygen merged {' and '.join(sorted(names))} into one page, and mixed their includes."
                )
                yield Problem(
                    "names-differ-in-case", key, detail, "Set CASE_SENSE_NAMES = YES.", Effect.HIDES
                )


def notes(evidence: Evidence, naming: Naming, nodes: set[str], contradicted: int) -> Iterator[Note]:
    yield Note(
        f"Read from Doxygen: {', '.join(counted(count, kind) for kind, count in evidence.used.items())}."
    )
    if evidence.irrelevant:
        first = evidence.irrelevant[0].path
        yield Note(
            f"Ignored, as not about includes: {counted(len(evidence.irrelevant), 'file')}, such as {first}."
        )
    if evidence.nameless_boxes:
        yield Note(
            f"Not named: {evidence.nameless_boxes:,} of the maps' boxes. "
            "They have no link, as system and missing headers do not."
        )
    if partial := len(naming.partial & nodes):
        yield Note(f"For {counted(partial, 'file')}, the input may give only the end of the path.")
    if contradicted:
        yield Note(
            f"Other maps contradict the layout of {counted(contradicted, 'map')}; less is derived there."
        )
