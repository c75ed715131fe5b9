"""What a change touches."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import StrEnum

from incgraph.errors import InputError
from incgraph.facts.targets import UNREAD_BUILD_FILE
from incgraph.prose import counted, some
from incgraph.reports.impact.changed import ChangedFiles, classify_changed
from incgraph.reports.impact.rebuild import Rebuild, find_rebuild, time_note
from incgraph.reports.impact.rebuilt_targets import RebuiltTargets
from incgraph.reports.report import Report, ReportContext, Row, ranked, share, warned
from incgraph.reports.routes.region import IncludersRegion, by_distance, within

_COLUMNS = ("path", "kind", "distance")
_NO_TARGET = "(no target)"
# Below this many dependents, one whole search is quicker than several short ones.
_WORTH_DEEPENING = 2_000
_HOW_TO_GET_TARGETS = (
    "Load the compile_commands.json of a build folder that ninja builds. For CMake's other generators, first "
    "create the empty file .cmake/api/v1/query/codemodel-v2 in that folder, and run cmake again."
)


class Grouping(StrEnum):
    DIR = "dir"
    TARGET = "target"
    BINARY = "binary"
    TEST = "test"


def impact(
    context: ReportContext,
    /,
    *files: str,
    changed: Sequence[str] = (),
    git: str | None = None,
    sources: bool = False,
    depth: int | None = None,
    by: Grouping | str | None = None,
    limit: int = 0,
) -> Report:
    """The files that include the changed ones, by any route, nearest first.

    Each of `files` must be in the graph. Those of `changed`, and those that the range `git` changes, are
    named in the notes if they are not.
    """
    grouping = None if by is None else Grouping(by)
    in_git = None
    git_notes: list[str] = []
    if git is not None:
        from incgraph.reports.git_range import changed_in_range

        in_git, git_notes = changed_in_range(context, git)
    change = classify_changed(context, files, changed, in_git.paths if in_git else None)
    if grouping in (Grouping.BINARY, Grouping.TEST) and not change.build["targets"]:
        causes = [f"\n{gap['path']}: {gap['detail']}" for gap in change.build["gaps"][:1]]
        raise InputError(f"the graph knows no binaries or tests{''.join(causes)}\n{_HOW_TO_GET_TARGETS}")
    rows, made, totals = _touched(context, change, sources, depth, 0 if grouping else limit)
    notes = [*_notes(context, change, made, totals), *git_notes]
    if grouping in (Grouping.BINARY, Grouping.TEST) and context.snapshot.info.scanned:
        notes.append(
            "A scan follows every #if branch, so this may be more than the build does. Load with --exact."
        )
    columns: Sequence[str]
    if grouping is None:
        columns, rows = _COLUMNS, [{key: row[key] for key in _COLUMNS} for row in rows]
    elif grouping is Grouping.BINARY:
        columns, rows = ("target", "type"), made.binaries
        if made.optional:
            notes.append(f"Outside the default build, and linked again when asked for: {some(made.optional)}")
    elif grouping is Grouping.TEST:
        columns, rows = ("test",), [{"test": name} for name in made.tests]
        notes += _test_notes(change, made)
    else:
        if grouping is Grouping.TARGET and rows and not any(row["targets"] for row in rows):
            notes.append(
                "No target is known for these sources. Load the build's compile_commands.json to get them."
            )
        columns, rows = (
            (grouping.value, "files", "sources", "share"),
            _grouped(context, rows, grouping.value, change, made),
        )
    report = context.report(columns, rows, limit, notes, **totals)
    if made.anything:
        return warned(report, f"Anything may rebuild, since the build system reads {some(made.anything)}.")
    return report


def includers(
    context: ReportContext, paths: list[str], sources: bool, depth: int | None = None, limit: int = 0
) -> list[Row]:
    """The rows of the query `impact` that pass the filters: all, or at least one more than `limit`."""
    if context.snapshot.info.variants == 1:
        return context.select("impact", limit, max_hops=depth, paths=paths, sources_only=sources)
    rows = IncludersRegion(context.snapshot, paths, depth).nearest_first(
        "path", "kind", "targets", "objects", "external"
    )
    return [row for row in rows if (row["kind"] == "source" or not sources) and context.keeps(row["path"])]


def _touched(
    context: ReportContext, change: ChangedFiles, sources: bool, depth: int | None, limit: int
) -> tuple[list[Row], Rebuild, Row]:
    """Enough rows for `limit`, what the build does, and the totals."""
    info, generated = context.snapshot.info, change.generated
    paths = sorted(change.files)
    own = {path for path, file in change.files.items() if file["kind"] == "source" and context.keeps(path)}
    whole = not (depth or generated or context.filtered or info.reaches or info.inbound)
    [first] = change.files.values() if len(change.files) == 1 else [None]
    if whole and limit and first and not first["external"] and first["dependents"] > _WORTH_DEEPENING:
        rows = _nearest(context, paths, sources, limit)
        totals = {"files": first["sources" if sources else "dependents"], "sources": first["sources"]}
        # With nothing to say of times or links, the units are not worth a whole search.
        wanted = info.timed or info.unity_files or change.build["targets"] or change.inputs
        made, objects = find_rebuild(context, change if wanted else ChangedFiles(change.build)), 0
    else:
        rows = includers(context, paths, sources, depth)
        rows = within(_with_generated(context, rows, change, sources) if generated else rows, depth)
        totals = {
            "files": sum(not row["external"] for row in rows),
            "sources": sum(row["kind"] == "source" for row in rows),
        }
        near = own | {row["path"] for row in rows}
        made = find_rebuild(context, change, near.__contains__ if depth else context.keeps)
        objects = sum(len(row["objects"] or ()) for row in rows)
    if info.unity_files:
        compiled = {source for unit in made.units for source in made.own_sources(unit["source"])}
        totals["sources"] = len(compiled - change.files.keys())
    if info.units:  # A row has all its source's objects, and some may not open the changed files.
        objects = len({(at["source"], at["object"]) for at in made.units if at["source"] not in change.files})
    totals |= {"objects": objects} if objects else {}
    totals |= {
        "files_share": share(totals["files"], info.files - info.externals),
        "sources_share": share(totals["sources"], info.own_sources),
        "changed": sorted(change.files),
        "unknown": sorted(change.unknown),
        "rebuilt_sources": made.sources
        if info.unity_files
        else max(made.sources, totals["sources"] + len(own)),
    }
    totals |= {"rebuilt_objects": made.objects} if made.objects else {}
    totals |= {"seconds": made.seconds, "untimed_objects": made.untimed} if info.timed else {}
    totals |= {"binaries": len(made.binaries), "tests": len(made.tests)} if change.build["targets"] else {}
    totals |= {"unlisted_tests": sorted({*made.unlisted.values()})} if made.unlisted else {}
    totals |= {"tests_may_be_missing": True} if change.tests_may_be_missing else {}
    totals |= {"inputs": sorted(change.inputs)} if change.inputs else {}
    return rows, made, totals | ({"anything": True} if made.anything else {})


def _with_generated(
    context: ReportContext, rows: list[Row], change: ChangedFiles, sources: bool
) -> list[Row]:
    """A generated file is one step from its input."""
    generated = change.generated
    more = [
        file | {"distance": 0}
        for path, file in generated.items()
        if context.keeps(path) and (file["kind"] == "source" or not sources)
    ]
    more += includers(context, sorted(generated), sources)
    more = [row | {"distance": None if row["distance"] is None else row["distance"] + 1} for row in more]
    nearest: dict[str, Row] = {}
    for row in sorted(rows + more, key=by_distance):
        nearest.setdefault(row["path"], row)
    return [row for path, row in nearest.items() if path not in change.files]


def _nearest(context: ReportContext, paths: list[str], sources: bool, limit: int) -> list[Row]:
    """The first rows alone. Near files come first, so a short search that fills the limit is enough."""
    for hops in (1, 2, 4, None):
        rows = includers(context, paths, sources, hops, limit)
        if len(rows) > limit:
            break
    return rows


def _notes(context: ReportContext, change: ChangedFiles, made: Rebuild, totals: Row) -> list[str]:
    notes = [] if made.anything else [_summary(context, change, totals)]
    if made.anything and totals["files"]:
        notes.append(f"The changed code alone touches {counted(totals['files'], 'file')}.")
    if made.generated and not made.anything:
        notes.append(f"Generated again: {some(made.generated)}")
    if made.objects and made.seconds is not None:
        notes.append(time_note(made))
    if made.binaries or made.tests:
        linked = f"{len(made.binaries):,} of the build's {counted(change.build['targets'], 'target')}"
        tests = counted(change.build["tests"], "known test" if change.tests_may_be_missing else "test")
        tested = f", and affects {len(made.tests):,} of its {tests}"
        verb = "May link" if made.anything else "Links"
        notes.append(f"{verb} {linked} again{tested if change.build['tests'] else ''}.")
    if made.unlisted:
        notes.append(f"Also affects tests that only their program can list: {some([*made.unlisted])}.")
    if unread := [gap["path"] for gap in change.build["gaps"] if gap["problem"] == UNREAD_BUILD_FILE]:
        what = "Times, binaries or tests" if change.tests_may_be_missing else "Times or binaries"
        notes.append(f"{what} may be missing, since the load could not use {some(unread)}.")
    if unknown := sorted(change.unknown - change.planning):
        notes.append(f"Changed, but not in the graph: {', '.join(unknown)}")
    return notes


def _summary(context: ReportContext, change: ChangedFiles, totals: Row) -> str:
    """Unlike the rows, it counts every source that is compiled again, a changed one too."""
    info, sources = context.snapshot.info, totals["rebuilt_sources"]
    own = sum(file["kind"] == "source" and context.keeps(path) for path, file in change.files.items())
    unlisted = own if info.unity_files else sources - totals["sources"]
    files, every = totals["files"] + unlisted, info.files - info.externals
    text = f"Touches {files:,} of {counted(every, 'file')} ({share(files, every):.1%})"
    if not info.sources:
        return text + ". The input names no sources."
    which = "of the build" if info.objects else "in the input, built or not"
    text += ". A unity file is compiled whole, so that rebuilds" if info.unity_files else ", and"
    text += f" {sources:,} of the {counted(info.own_sources, 'source')} {which}"
    text += f" ({share(sources, info.own_sources):.1%})"
    if objects := totals.get("rebuilt_objects", 0 if own else totals.get("objects")):
        text += f", compiled into {counted(objects, 'object')}"
    return text + (f". That counts {counted(own, 'changed source')}, which no row shows." if own else ".")


def _test_notes(change: ChangedFiles, made: Rebuild) -> list[str]:
    build = change.build
    notes = [
        f"Tests are missing: {gap['detail']}." for gap in build["gaps"] if gap["problem"] != UNREAD_BUILD_FILE
    ]
    if not (build["tests"] or change.tests_may_be_missing):
        notes.append("The build lists no tests for CTest or Meson.")
    elif build["loose_tests"] and not made.anything:
        notes.append(
            f"Tests whose command names no program of the build: {build['loose_tests']:,}. "
            "They may run one all the same, and are listed only when a file that they name changes."
        )
    return notes


def _grouped(
    context: ReportContext, rows: list[Row], key: str, change: ChangedFiles, made: Rebuild
) -> list[Row]:
    """A unity file counts as one file, and as all its members among the sources."""
    targets = RebuiltTargets(context, made)
    files: Counter[str] = Counter()
    sources: defaultdict[str, set[str]] = defaultdict(set)
    for row in rows:
        is_source = row["kind"] == "source"
        own = {*made.own_sources(row["path"])} - change.files.keys() if is_source else set()
        if key == Grouping.DIR:
            files[_folder(row["path"], row["external"])] += 1
            for source in own:
                sources[_folder(source, row["external"] and source == row["path"])].add(source)
        elif is_source:
            for target in targets.of(row) or [_NO_TARGET]:
                files[target] += 1
                sources[target] |= own
    every = context.snapshot.info.own_sources
    summaries = [
        {
            key: name,
            "files": files[name],
            "sources": len(sources[name]),
            "share": share(len(sources[name]), every),
        }
        for name in {*files, *sources}
    ]
    return ranked(summaries, "files", tie=key)


def _folder(path: str, external: bool) -> str:
    return "<external>" if external else posixpath.dirname(path) or "."
