"""A step from one version of the code to another, and what a follower does with it."""

from dataclasses import dataclass
from typing import Protocol

from incgraph.build.compiler import Overlay
from incgraph.changes.history.routes import SizedRoutes
from incgraph.changes.versions import content, exists
from incgraph.files.project import Project
from incgraph.readers.builds import Lenders


@dataclass(frozen=True)
class Step:
    """Mostly this leads from a commit's parent to the commit. All paths are absolute and real."""

    before: Overlay
    after: Overlay
    edited: set[str]  # The files that both versions have, with other contents.
    come_or_gone: set[str]
    lenders: Lenders  # The sources that `after` compiles.

    def contents(self, path: str) -> tuple[bytes, bytes]:
        """Those of an edited file, before and after."""
        return content(self.before, path) or b"", content(self.after, path) or b""

    def resized(self, sized: SizedRoutes, project: Project) -> SizedRoutes:
        """The result of a step that changes no include."""
        counted = (path for path in self.edited if project.key(path) in sized.sizes)
        new_sizes = {project.key(path): len(content(self.after, path) or b"") for path in counted}
        return SizedRoutes(sized.routes, sized.sizes | new_sizes)


class Follower(Protocol):
    """Follows the includes of a build from version to version."""

    def follow(self, step: Step) -> SizedRoutes:
        """The version after `step`, which must start where the last one ended."""


def sort_changes(paths: set[str], before: Overlay, after: Overlay) -> tuple[set[str], set[str]]:
    """Those of `paths` that were edited, and those that came or went."""
    in_before = {path for path in paths if exists(before, path)}
    in_after = {path for path in paths if exists(after, path)}
    return in_before & in_after, in_before ^ in_after
