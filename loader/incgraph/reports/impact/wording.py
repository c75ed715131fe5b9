"""The sentences that `impact` prints below its rows."""

from incgraph.facts.targets import UNREAD_BUILD_FILE
from incgraph.prose import counted, some
from incgraph.reports.impact.changed import ChangedFiles
from incgraph.reports.impact.rebuild import Rebuild
from incgraph.reports.impact.touched import Touched
from incgraph.reports.report import ReportContext, share


def notes(context: ReportContext, change: ChangedFiles, touched: Touched) -> list[str]:
    """What the change compiles, links and tests again, and what the answer may lack."""
    rebuild, found = touched.rebuild, []
    if not rebuild.anything:
        found.append(_summary(context, touched))
        if rebuild.generated:
            found.append(f"Generated again: {some(rebuild.generated)}")
    elif touched.totals["files"]:
        found.append(f"The changed code alone touches {counted(touched.totals['files'], 'file')}.")
    if rebuild.objects and rebuild.seconds is not None:
        found.append(_compile_time(rebuild))
    if rebuild.binaries or rebuild.tests:
        found.append(_links_and_tests(change, rebuild))
    if rebuild.unlisted:
        found.append(f"Also affects tests that only their program can list: {some([*rebuild.unlisted])}.")
    if unread := [gap["path"] for gap in change.build["gaps"] if gap["problem"] == UNREAD_BUILD_FILE]:
        what = "Times, binaries or tests" if change.load_missed_tests else "Times or binaries"
        found.append(f"{what} may be missing, since the load could not use {some(unread)}.")
    if change.test_data:
        found.append(f"Changed in a folder that a test names or runs in: {some(sorted(change.test_data))}")
    if unknown := sorted(change.unknown - change.build_files):
        found.append(f"Changed, but not in the graph: {', '.join(unknown)}")
    return found + rebuild.notes_on_tests()


def test_notes(change: ChangedFiles, rebuild: Rebuild) -> list[str]:
    """Why the rows of `impact --by test` may be too few."""
    build = change.build
    gaps = (gap for gap in build["gaps"] if gap["problem"] != UNREAD_BUILD_FILE)
    found = [f"Tests are missing: {gap['detail']}." for gap in gaps]
    if not (build["tests"] or rebuild.tests_may_be_missing):
        found.append("The build lists no tests for CTest or Meson.")
    elif build["loose_tests"] and not rebuild.anything:
        found.append(
            f"Tests whose command names no program of the build: {build['loose_tests']:,}. "
            "They may run one all the same, and are listed only for the files and folders that they name."
        )
    return found


def _summary(context: ReportContext, touched: Touched) -> str:
    """Unlike the rows, this sentence counts every source that is compiled again, a changed one too."""
    info, totals, changed_sources = context.snapshot.info, touched.totals, touched.changed_sources
    sources = totals["rebuilt_sources"]
    sources_without_row = changed_sources if info.unity_files else sources - totals["sources"]
    files, all_files = totals["files"] + sources_without_row, info.files - info.externals
    text = f"Touches {files:,} of {counted(all_files, 'file')} ({share(files, all_files):.1%})"
    if not info.sources:
        return text + ". The input names no sources."

    which = "of the build" if info.objects else "in the input, built or not"
    text += ". A unity file is compiled whole, so that rebuilds" if info.unity_files else ", and"
    text += f" {sources:,} of the {counted(info.own_sources, 'source')} {which}"
    text += f" ({share(sources, info.own_sources):.1%})"
    objects = totals.get("rebuilt_objects")
    if not objects and not changed_sources:  # The rows' objects are all of them only if no source changed.
        objects = totals.get("objects")
    if objects:
        text += f", compiled into {counted(objects, 'object')}"
    if changed_sources:
        text += f". That counts {counted(changed_sources, 'changed source')}, which no row shows"
    return text + "."


def _compile_time(rebuild: Rebuild) -> str:
    if rebuild.untimed == rebuild.objects:
        return f"The build recorded no time for {counted(rebuild.objects, 'object')} that it compiles again."
    lacking = f", without {counted(rebuild.untimed, 'object')} with no record" if rebuild.untimed else ""
    what = "The whole build" if rebuild.anything else "That"
    return f"{what} took {rebuild.seconds:,.2f} s to compile, as the build measured it{lacking}."


def _links_and_tests(change: ChangedFiles, rebuild: Rebuild) -> str:
    verb = "May link" if rebuild.anything else "Links"
    text = (
        f"{verb} {len(rebuild.binaries):,} of the build's {counted(change.build['targets'], 'target')} again"
    )
    if change.build["tests"]:
        tests = counted(change.build["tests"], "known test" if change.load_missed_tests else "test")
        text += f", and affects {len(rebuild.tests):,} of its {tests}"
    return text + "."
