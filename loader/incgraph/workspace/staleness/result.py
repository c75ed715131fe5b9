"""The result of comparing a stored graph with the disk, and the warning that tells the user of it."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from incgraph.errors import InputError
from incgraph.facts import storable
from incgraph.prose import counted
from incgraph.workspace import settings
from incgraph.workspace.load_options import LoadFlags, LoadOptions
from incgraph.workspace.staleness.build_files import OutdatedBuild
from incgraph.workspace.staleness.fingerprint import Fingerprint

if TYPE_CHECKING:
    from incgraph.store.schema import GraphInfo

_PATHS_NAMED = 3


@dataclass(frozen=True)
class Staleness:
    """What has changed on disk since a graph was loaded, or since its build was generated.

    An empty `changed` does not prove that the graph is current: there may have been nothing to compare, or
    no time. Whoever needs that proof asks `is_current`.
    """

    info: "GraphInfo"
    fingerprint: Fingerprint | None  # None if the graph has none, or its files are not on this machine.
    files: Sequence[str]  # The absolute paths of the files that differ from what the load saw.
    finished: bool  # False if the comparison stopped early, so that other files may have changed too.
    compilers: Sequence[str] = ()  # Those that have been swapped since the load.
    outdated: OutdatedBuild | None = None

    @property
    def changed(self) -> list[str]:
        """All the files, build files and compilers that make the graph stale."""
        build_files = self.outdated.build_files if self.outdated else []
        return self._shown([*self.files, *build_files, *self.compilers])

    def is_current(self) -> bool:
        """Whether every file, build file and compiler is known to be as the graph has it."""
        return self.fingerprint is not None and self.finished and not self.changed

    def warning(self) -> str | None:
        """What an answer from this graph should say, or None if there is no reason to think it stale."""
        if self.changed:
            return f"The graph is stale: {self.cause()}. {self.remedy()}"
        if not self.finished:
            return f"The graph may be stale: there was no time to compare all its files. {self.remedy()}"
        return None

    def cause(self) -> str:
        """A clause that says why the graph is stale."""
        causes = []
        if self.outdated:
            build_files = self._listed(self.outdated.build_files, are_all=True)
            causes.append(f"the compile database is older than the build files ({build_files})")
        if self.compilers:
            causes.append(f"the compiler {storable(self.compilers[0])} is not the one that the load ran")
        if self.files:
            causes.append(f"{self._listed(self.files, are_all=self.finished)} changed since the load")
        return ", and ".join(causes)

    def remedy(self) -> str:
        """A sentence with the commands that make the graph fresh."""
        reload = _reload_command(self.info)
        if not self.outdated:
            return f"Run `{reload}`."
        if self.outdated.commands is None:
            return f"Generate the database again in the way that it was made, and then run `{reload}`."
        return f"Run `{storable(' && '.join(self.outdated.commands))}`, and then `{reload}`."

    def _listed(self, paths: Sequence[str], *, are_all: bool) -> str:
        shown = self._shown(paths)
        named = ", ".join(map(storable, shown[:_PATHS_NAMED]))
        unnamed = len(shown[_PATHS_NAMED:])
        if not are_all:
            return f"{named} and more" if unnamed else f"{named} and perhaps more"
        return f"{named} and {counted(unnamed, 'more file')}" if unnamed else named

    def _shown(self, paths: Sequence[str]) -> list[str]:
        """The paths in order, with those under the graph's root relative to it."""
        root_prefix = os.path.join(self.info.root or "", "")
        return sorted({path.removeprefix(root_prefix) for path in paths})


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
