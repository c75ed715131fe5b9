"""The result of comparing a stored graph with the disk, and the warning that tells the user of it."""

import shlex
from dataclasses import dataclass
from typing import TYPE_CHECKING

from incgraph.errors import InputError
from incgraph.facts import storable
from incgraph.prose import counted
from incgraph.workspace import settings
from incgraph.workspace.load_options import LoadFlags, LoadOptions
from incgraph.workspace.staleness.fingerprint import Fingerprint

if TYPE_CHECKING:
    from incgraph.store.schema import GraphInfo

_PATHS_NAMED = 3


@dataclass(frozen=True)
class Staleness:
    """What has changed on disk since a graph was loaded.

    An empty `changed` does not prove that the graph is current: there may have been nothing to compare, or
    no time. Whoever needs that proof asks `is_current`.
    """

    info: "GraphInfo"
    fingerprint: Fingerprint | None  # None if the graph has none, or its files are not on this machine.
    changed: list[str]  # Sorted paths. Those under the graph's root are relative to it.
    finished: bool  # False if the comparison stopped early, so that other files may have changed too.

    def is_current(self) -> bool:
        """Whether every file and every compiler is known to be as it was during the load."""
        if self.fingerprint is None or self.changed or not self.finished:
            return False
        return self.fingerprint.has_same_compilers()

    def warning(self) -> str | None:
        """What an answer from this graph should say, or None if there is no reason to think it stale."""
        if self.finished and not self.changed:
            return None
        advice = f"Run `{_reload_command(self.info)}`."
        if not self.changed:
            return f"The graph may be stale: there was no time to compare all its files. {advice}"
        return f"The graph is stale: {self._describe_changes()} changed since the load. {advice}"

    def _describe_changes(self) -> str:
        named = ", ".join(storable(path) for path in self.changed[:_PATHS_NAMED])
        unnamed = len(self.changed[_PATHS_NAMED:])
        if not self.finished:
            return f"{named} and more" if unnamed else f"{named} and perhaps more"
        return f"{named} and {counted(unnamed, 'more file')}" if unnamed else named


def _reload_command(info: "GraphInfo") -> str:
    """The shortest command that repeats the graph's load, when it is run in the current folder."""
    try:
        from_settings = LoadOptions.requested([], LoadFlags(), settings.find())
        # Where no settings file names an input, a bare `load` repeats the last one by itself.
        needs_again = from_settings not in (None, LoadOptions.of(info))
        needs_name = settings.graph_name(None) != info.name
    except InputError:  # The settings file is broken, so nothing can be left to it.
        needs_again = needs_name = True
    command = ["incgraph", "load"]
    if needs_again:
        command.append("--again")
    if needs_name:
        command += ["--graph", info.name]
    return shlex.join(command)
