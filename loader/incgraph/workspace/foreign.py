"""Notices that the user stands in another checkout than the one that a graph was loaded from."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from incgraph.facts import storable
from incgraph.workspace import checkout, staleness

if TYPE_CHECKING:
    from incgraph.store.schema import GraphInfo


def warning(info: "GraphInfo") -> str | None:
    """What an answer should say if the current folder lies in another checkout than the graph's."""
    try:
        other = other_checkout(info, Path.cwd())
    except FileNotFoundError:  # The current folder was deleted.
        return None
    if other is None:
        return None
    return (
        f'Graph "{info.name}" is of {info.root}, but you are in another checkout, {storable(str(other))}. '
        "Load this one, or choose its graph with --graph."
    )


def other_checkout(info: "GraphInfo", folder: Path) -> Path | None:
    """The top of the C or C++ checkout that `folder` lies in, unless that is the graph's own.

    The result is also None if the graph's root does not exist on this machine. Such a graph came from CI or
    from a colleague, and the user can only ask it from a checkout of their own.
    """
    if not (info.root and os.path.isdir(info.root)) or folder == Path(info.root):
        return None
    inputs = [Path(os.path.realpath(path)) for path in info.inputs]
    code_files = [path for path in staleness.files_read(info) if path.endswith(checkout.CODE_ENDINGS)]
    return checkout.other_project(folder, Path(info.root), inputs, code_files)
