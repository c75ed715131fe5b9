"""Opens the build that a stored graph was loaded from, with the load options that the graph keeps."""

from dataclasses import replace
from pathlib import Path

from incgraph.errors import InputError
from incgraph.progress import Progress, silent
from incgraph.readers.builds import OpenBuild, open_build
from incgraph.readers.options import DOXYGEN_KINDS
from incgraph.store.schema import GraphInfo
from incgraph.workspace import staleness
from incgraph.workspace.load_options import LoadOptions

_HOW_TO_LOAD = "Load the build first, for example: incgraph load build/compile_commands.json"


class NoCodeError(InputError):
    """The code behind a graph cannot be read here. The message is a clause, for the caller to complete."""


def options_of_code(info: GraphInfo) -> LoadOptions:
    """The options with which the graph was loaded, if that was from code on this machine."""
    load_options = LoadOptions.of(info)
    if load_options is None:
        raise NoCodeError(f'graph "{info.name}" does not say how it was loaded')
    if load_options.kind in DOXYGEN_KINDS or not info.root or not Path(info.root).is_dir():
        raise NoCodeError(f'graph "{info.name}" is of no folder on this machine')
    return load_options


def open_stored_build(info: GraphInfo, *, exact: bool = False, progress: Progress = silent) -> OpenBuild:
    """The graph's build as it is on disk today, which may differ from what was loaded.

    A caller that will run the build's compiler must pass `exact`, even if the graph was only scanned. The
    commands that a settings file alone may not run are then refused.
    """
    load_options = options_of_code(info)
    assert info.root
    options = load_options.read_options(progress)
    options = replace(options, root=Path(info.root), exact=exact or options.exact)
    build = open_build([Path(path) for path in load_options.paths], options)
    if not build.code_inputs:
        raise NoCodeError(f'graph "{info.name}" holds only what a build recorded')
    return build


def open_fresh_build(info: GraphInfo, command: str) -> OpenBuild:
    """Opens the build from which a graph was loaded. A graph that is stale or has no commands is refused."""
    no_commands = InputError(
        f'the graph "{info.name}" has no compile commands, which `{command}` runs\n{_HOW_TO_LOAD}'
    )
    if not LoadOptions.of(info) or not info.root:
        raise no_commands
    staleness.require_fresh(info)
    try:
        opened = open_stored_build(info, exact=True)
    except NoCodeError as error:
        raise no_commands from error
    if not opened.units:
        raise no_commands
    return opened
