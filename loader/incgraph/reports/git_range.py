"""The files that a git range changes, placed where the graph has them, for `impact --git` and `review`."""

from collections.abc import Iterator
from pathlib import Path

from incgraph.reports.report import ReportContext
from incgraph.vcs.diff import RangeChanges, diff
from incgraph.workspace.graph_repository import choose_checkout


def changed_in_range(context: ReportContext, revisions: str) -> tuple[RangeChanges, list[str]]:
    """The changes of the range `revisions`, and the notes that a report of them must carry.

    Git cannot say what changed in a submodule whose commits are not here. So that the answer is never too
    small, every file that the graph has in such a submodule counts as changed.
    """
    checkout, notes = choose_checkout(context.snapshot.info.root)
    changes = diff(checkout, revisions)
    for submodule in changes.unfetched_submodules:
        folder = checkout.home / submodule
        for name in _graph_files_in(context, folder):
            changes.paths[f"{submodule}/{name}"] = folder / name
        notes.append(
            f"The submodule {submodule} changed, and its commits are not here, so all its files count as "
            "changed. `git submodule update --init` fetches them."
        )
    return changes, notes


def _graph_files_in(context: ReportContext, folder: Path) -> Iterator[str]:
    """The graph's files that lie in `folder`, by their paths within it."""
    paths = [file["path"] for file in context.snapshot.ask("paths") if not file["external"]]
    root = context.snapshot.info.root
    if root and Path(root).is_dir():
        candidates = [Path(root, path) for path in paths]
    else:
        # The graph has no folder here, so its paths may start from `folder` or from any folder above. Taken
        # from `folder` itself every path would fit, so there it must also exist.
        candidates = []
        for path in paths:
            if (folder / path).exists():
                candidates.append(folder / path)
            candidates += [above / path for above in folder.parents]
    for candidate in candidates:
        if candidate.is_relative_to(folder):
            yield candidate.relative_to(folder).as_posix()
