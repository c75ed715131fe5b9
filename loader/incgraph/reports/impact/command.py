"""The `impact` report."""

from collections.abc import Sequence
from enum import StrEnum

from incgraph.errors import InputError
from incgraph.prose import some
from incgraph.reports.impact import groups, wording
from incgraph.reports.impact.changed import ChangedFiles, classify_changed, classify_range
from incgraph.reports.impact.selection import Runner, select_tests
from incgraph.reports.impact.touched import Touched, find_touched
from incgraph.reports.report import Report, ReportContext, Row, warned

_COLUMNS = ("path", "kind", "distance")
_GROUP_COLUMNS = ("files", "sources", "share")
_HOW_TO_GET_TARGETS = (
    "Load the compile_commands.json of a build folder that ninja builds. For CMake's other generators, first "
    "create the empty file .cmake/api/v1/query/codemodel-v2 in that folder, and run cmake again."
)
_NO_TARGET_KNOWN = "No target is known for these sources. Load the build's compile_commands.json to get them."
_SCAN_OVERSTATES = (
    "A scan follows every #if branch, so this may be more than the build does. Load with --exact."
)


class Grouping(StrEnum):
    """What the rows of `impact --by` are."""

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
    select: Runner | str | None = None,
    limit: int = 0,
) -> Report:
    """The files that include the changed ones, directly or transitively, nearest first.

    Each of `files` must be in the graph. Those of `changed`, and those that the range `git` changes, are
    named in the notes if they are not.

    With `select`, the answer is the tests to run, and its total `selection` says so to that runner.
    """
    grouping = None if by is None else Grouping(by)
    if select is not None:
        if grouping not in (None, Grouping.TEST):
            raise InputError(f"--select gives tests, and cannot be combined with --by {grouping}")
        # A file that the graph does not know is no error here, but a reason to run all tests.
        change, _ = _find_change(context, (), [*files, *changed], git)
        doubts = []
        if git is None and not change.paths:
            doubts.append("the list of changed files is empty, as after a failed `git diff`")
        return select_tests(context, change, Runner(select), doubts, limit)

    change, git_notes = _find_change(context, files, changed, git)
    needs_targets = grouping in (Grouping.BINARY, Grouping.TEST)
    if needs_targets and not change.build["targets"]:
        raise _no_targets(change)

    touched = find_touched(context, change, sources, depth, limit=0 if grouping else limit)
    notes = [*wording.notes(context, change, touched), *git_notes]
    if depth and change.build["targets"]:
        notes.append("The binaries and tests are those of the whole change, whatever the depth.")
    if needs_targets and context.snapshot.info.scanned:
        notes.append(_SCAN_OVERSTATES)
    columns, rows, table_notes = _table(context, grouping, change, touched)
    report = context.report(columns, rows, limit, [*notes, *table_notes], **touched.totals)
    if build_files := touched.rebuild.anything:
        report = warned(report, f"Anything may rebuild, since the build system reads {some(build_files)}.")
    return warned(report, *change.warnings)


def _find_change(
    context: ReportContext, named: Sequence[str], listed: Sequence[str], git: str | None
) -> tuple[ChangedFiles, list[str]]:
    """The changed files, and the notes on the git range."""
    if git is None:
        return classify_changed(context, named, listed), []
    from incgraph.reports.git_range import changed_in_range

    in_git, notes = changed_in_range(context, git)
    return classify_range(context, in_git, named, listed), notes


def _no_targets(change: ChangedFiles) -> InputError:
    message = "the graph knows no binaries or tests"
    if gaps := change.build["gaps"]:
        message += f"\n{gaps[0]['path']}: {gaps[0]['detail']}"
    return InputError(f"{message}\n{_HOW_TO_GET_TARGETS}")


def _table(
    context: ReportContext, grouping: Grouping | None, change: ChangedFiles, touched: Touched
) -> tuple[Sequence[str], list[Row], list[str]]:
    """The columns and rows for that grouping, and the notes that go only with them."""
    rebuild, notes = touched.rebuild, []
    match grouping:
        case None:
            return _COLUMNS, [{key: row[key] for key in _COLUMNS} for row in touched.rows], []
        case Grouping.DIR:
            return ("dir", *_GROUP_COLUMNS), groups.by_folder(context, change, touched), []
        case Grouping.TARGET:
            if touched.rows and not any(row["targets"] for row in touched.rows):
                notes.append(_NO_TARGET_KNOWN)
            return ("target", *_GROUP_COLUMNS), groups.by_target(context, change, touched), notes
        case Grouping.BINARY:
            if rebuild.optional:
                names = some(rebuild.optional)
                notes.append(f"Outside the default build, and linked again when asked for: {names}")
            return ("target", "type"), rebuild.binaries, notes
        case Grouping.TEST:
            return ("test",), [{"test": name} for name in rebuild.tests], wording.test_notes(change, rebuild)
