"""`impact --select`: the tests to run after a change, as arguments for CTest or Meson.

A CI job trusts this answer unread, so in any doubt it is "all tests". It is never empty, not even for "no
test". An empty argument means no test to some versions of CTest, and all tests to others.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum

from incgraph.facts.targets import ctest_pattern
from incgraph.prose import counted, some
from incgraph.reports.impact.changed import ChangedFiles
from incgraph.reports.impact.rebuild import find_rebuild, with_fixture_users
from incgraph.reports.report import Report, ReportContext, warned


class Runner(StrEnum):
    """The program that runs the tests."""

    CTEST = "ctest"
    MESON = "meson"


ALL_TESTS = {Runner.CTEST: ".*", Runner.MESON: ":"}
_NO_TEST = {Runner.CTEST: "^$", Runner.MESON: "--suite=incgraph-selected-no-test"}

# CTest compiles a regular expression to at most 32,767 bytes, or twice that in later versions. Given a larger
# one it runs no test, and succeeds.
_CTEST_COMPILED_BYTES = 32_000
_BYTES_PER_ALTERNATIVE = 7
_BYTES_PER_OPERATOR = 9  # An escape or a wildcard, which splits the literal text around it.
_COMMAND_LINE_BYTES = 100_000  # With the command itself, this stays below the 128 KiB of `xargs`.
# Control characters, and the bytes that are not UTF-8, which the graph stores as `\xNN`.
_UNPRINTABLE = re.compile(r"(?:[\x00-\x1f\x7f]|\\x[0-9a-f]{2})+")


class _CannotNameError(Exception):
    """The runner cannot be given these tests by name. The message says why."""


def select_tests(
    context: ReportContext, change: ChangedFiles, runner: Runner, doubts: list[str], limit: int
) -> Report:
    """A report whose total `selection` is the text for the runner, and whose rows are the chosen tests.

    `doubts` are the caller's own reasons to run all tests. With any reason, there are no rows.
    """
    # The filters name the files that no test reads, such as `*.md`.
    ignored = {name for name in change.unknown if not context.keeps(name)}
    change = replace(change, unknown=change.unknown - ignored)
    rebuild = find_rebuild(context, change)
    reasons = [*doubts, *rebuild.doubts_about_tests, *_fallback_reasons(context, change, runner)]
    if not reasons:
        tests, notes = _chosen_tests(change, rebuild.tests)
        if ignored:
            notes.append(f"Left out by --only or --exclude: {some(sorted(ignored))}")
        try:
            selection = _arguments(runner, tests)
        except _CannotNameError as error:
            reasons.append(str(error))
        else:
            rows = [{"test": name} for name in tests]
            return context.report(("test",), rows, limit, notes, selection=selection, all_tests=False)
    report = context.report(("test",), [], limit, selection=ALL_TESTS[runner], all_tests=True)
    return warned(report, *(f"All tests are selected, since {reason}." for reason in reasons))


def _fallback_reasons(context: ReportContext, change: ChangedFiles, runner: Runner) -> Iterator[str]:
    from incgraph.workspace import foreign, staleness

    info, build = context.snapshot.info, change.build
    if not build["tests"]:
        yield "the graph knows no tests"
    elif build["runners"] != [runner]:
        yield f"the graph's tests are run by {' and '.join(sorted(build['runners']))}"
    elif not build["targets"]:
        yield "the graph knows no binaries"
    if change.build_files:
        yield f"the build system reads {some(sorted(change.build_files))}"
    if change.load_missed_tests:
        yield "the load could not list them all, as `incgraph doctor` explains"
    if not info.complete:
        yield "the graph is incomplete"
    if context.warnings or foreign.warning(info):
        yield "the graph is of another checkout"
    if not staleness.check(info, max_changes=1).is_current():
        yield "the graph is stale, or its files are not here to compare"


def _chosen_tests(change: ChangedFiles, affected: list[str]) -> tuple[list[str], list[str]]:
    """The tests to run, and the notes on them."""
    if not change.paths:
        return [], ["No file changed, so no test is selected."]
    # A script that names no program of the build may find one by itself.
    loose = sorted(set(change.build["loose_test_names"]).difference(affected))
    tests = sorted(with_fixture_users({*affected, *loose}, change.build))
    notes = [f"Selected {len(tests):,} of {counted(change.build['tests'], 'test')}."]
    if loose:
        notes.append(f"Selected for any change, since their program is not known: {some(loose)}")
    return tests, notes


def _arguments(runner: Runner, tests: list[str]) -> str:
    if not tests:
        return _NO_TEST[runner]
    return _ctest_regex(tests) if runner is Runner.CTEST else _meson_arguments(tests)


def _ctest_regex(tests: list[str]) -> str:
    """One regular expression, for `ctest -R`."""
    patterns = [ctest_pattern(name, unknown=_UNPRINTABLE) for name in tests]
    regex = f"^({'|'.join(patterns)})$"
    operators = regex.count("\\") + regex.count("*")
    compiled = len(regex.encode()) + _BYTES_PER_ALTERNATIVE * len(tests) + _BYTES_PER_OPERATOR * operators
    if compiled > _CTEST_COMPILED_BYTES:
        raise _CannotNameError(f"the names of {counted(len(tests), 'test')} are too long for `ctest -R`")
    return regex


def _meson_arguments(tests: list[str]) -> str:
    """An argument of `meson test` on each line, quoted for `xargs` or a shell.

    Each has the form `PROJECT:NAME` with no project, so that no name is taken for an option.
    """
    for name in tests:
        # Newer versions of Meson read a name as a glob and older ones do not, so no escape suits both.
        if "[" in name or not name.isprintable():
            raise _CannotNameError(f'not every version of Meson can be asked for the test "{name}"')
    arguments = "\n".join(shlex.quote(f":{name}") for name in tests)
    if len(arguments.encode()) > _COMMAND_LINE_BYTES:
        raise _CannotNameError(f"the names of {counted(len(tests), 'test')} are too long for a command line")
    return arguments
