"""What an answer says when its graph is stale, or is another project's."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from incgraph.errors import InputError
from incgraph.facts import storable
from incgraph.prose import counted
from incgraph.workspace import checkout, settings
from incgraph.workspace.load_options import LoadFlags, LoadOptions
from incgraph.workspace.staleness.comparison import ChangedInputs
from incgraph.workspace.staleness.fingerprint import Fingerprint

if TYPE_CHECKING:
    from incgraph.store.schema import GraphInfo

_NAMED = 3


def staleness(info: "GraphInfo", changes: ChangedInputs) -> str | None:
    paths, whole = changes
    if not paths:
        unsure = "The graph may be stale: there was no time to compare all its files. Run `{}`."
        return None if whole else unsure.format(_mending(info))
    what = ", ".join(map(storable, paths[:_NAMED]))
    if not whole:
        what += " and perhaps more" if len(paths) <= _NAMED else " and more"
    elif len(paths) > _NAMED:
        what += f" and {counted(len(paths) - _NAMED, 'more file')}"
    return f"The graph is stale: {what} changed since the load. Run `{_mending(info)}`."


def foreignness(info: "GraphInfo") -> str | None:
    try:
        other = other_checkout(info, Path.cwd())
    except FileNotFoundError:
        return None
    if other is None:
        return None
    return (
        f'Graph "{info.name}" is of {info.root}, but you are in another checkout, {storable(str(other))}. '
        "Load this one, or choose its graph with --graph."
    )


def other_checkout(info: "GraphInfo", folder: Path) -> Path | None:
    """None where the root is absent: a graph from CI or a colleague is asked from one's own checkout."""
    if not (info.root and os.path.isdir(info.root)) or folder == Path(info.root):
        return None
    inputs = [Path(os.path.realpath(path)) for path in info.inputs]
    files = stamp.files if (stamp := Fingerprint.of(info.stamp)) else []
    code = [path for path in files if path.endswith(checkout.CODE_ENDINGS)]
    return checkout.foreign(folder, Path(info.root), inputs, code)


def _mending(info: "GraphInfo") -> str:
    """The shortest command that repeats the graph's load, from where the user stands."""
    try:
        found = settings.find()
        named = LoadOptions.asked([], LoadFlags(), found)
        plain = settings.graph_name(None) == info.name, named in (None, LoadOptions.of(info))
    except InputError:
        plain = False, False
    graph = [] if plain[0] else ["--graph", info.name]
    return shlex.join(["incgraph", "load", *([] if plain[1] else ["--again"]), *graph])
