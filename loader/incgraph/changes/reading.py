"""Reads another version of a stored graph's code, with today's compile commands, into a graph in memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

from incgraph.build.compiler import Overlay
from incgraph.errors import InputError
from incgraph.facts import Fact, File, Skipped
from incgraph.graph.builder import build
from incgraph.graph.model import IncludeGraph
from incgraph.prose import some
from incgraph.readers.builds import Lenders, OpenBuild
from incgraph.readers.options import ReadOptions
from incgraph.reports.report import ReportContext
from incgraph.workspace.stored_build import NoCodeError, open_stored_build, options_of_code

# A graph needs a file. This one stands in a version that compiles nothing, such as the base of a root commit.
_NO_FILE = File(".", source=False, bytes=0)


def require_code(context: ReportContext, command: str) -> ReadOptions:
    """How the graph's code is read. `command` is named in the error if that is not on this machine."""
    with _needing_code(command):
        return options_of_code(context.snapshot.info).read_options()


def open_code(context: ReportContext, command: str) -> OpenBuild:
    """The build that the graph was loaded from. Unlike `require_code`, this reads the compile commands."""
    with _needing_code(command):
        return open_stored_build(context.snapshot.info, progress=context.progress)


@contextmanager
def _needing_code(command: str) -> Iterator[None]:
    try:
        yield
    except NoCodeError as error:
        raise InputError(
            f"{command} reads the code, and {error}\nLoad the build folder or the source tree first."
        ) from error


def read_version(
    code: OpenBuild, overlay: Overlay, lenders: Lenders, more_facts: Iterable[Fact] = ()
) -> IncludeGraph:
    """The graph that a load would give under `overlay`. `lenders` has the sources to compile."""
    if not (lenders or code.has_source_inputs):
        return build([_NO_FILE])
    return build(chain(_with_some_file(code.facts(overlay, lenders)), more_facts))


def lacking_content(files: list[str], where: str = "") -> InputError:
    """The error for a version in which sources read files whose content git lacks."""
    return InputError(
        f"git lacks the content of {some(files)}{where}\n"
        "A partial clone must be able to reach its remote. In any other, run `git fsck`."
    )


def _with_some_file(facts: Iterable[Fact]) -> Iterator[Fact]:
    """`facts`, and `_NO_FILE` if they are of a source tree that has no code yet."""
    has_code = False
    for fact in facts:
        has_code = has_code or isinstance(fact, (File, Skipped))
        yield fact
    if not has_code:
        yield _NO_FILE
