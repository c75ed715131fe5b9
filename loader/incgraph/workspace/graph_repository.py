"""Chooses the git repository in which to answer a question about a graph.

The user may stand in the checkout that the graph was loaded from, in another worktree or clone of it, or in
an unrelated project. A range such as `main...HEAD` means something else in each. So the current repository
is asked if it is the graph's project, and otherwise the repository around the graph's root.
"""

import os
from pathlib import Path
from typing import NamedTuple

from incgraph.errors import InputError
from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.vcs.repository import Checkout, Repository
from incgraph.vcs.top_level import git_top_level

# Two folders are compared by about this many of their files.
_SAMPLE_SIZE = 200


class ChosenCheckout(NamedTuple):
    """Where git is to run, and where its files lie for the graph."""

    checkout: Checkout
    notes: list[str]  # Where git ran, for the user, unless that is the obvious place.


def choose_checkout(graph_root: str | None) -> ChosenCheckout:
    """The checkout for a graph with this root. For a graph of no folder here, that is the current one."""
    root = Path(graph_root) if graph_root and Path(graph_root).is_dir() else None
    try:
        current = Repository.around(Path.cwd(), is_current=True)
    except InputError:
        # If there is a repository here and git refuses it, the user must hear why.
        if root is None or git_top_level(Path.cwd()):
            raise
        return _in_place(Repository.around(root))
    if root is None or git_top_level(root) == current.top:
        return _in_place(current)
    if home := _other_checkout(current, root):
        note = f"Git ran in {current.top}; the graph is of another checkout, {home}."
        return ChosenCheckout(Checkout(current, home), [note])
    # The current repository lies inside the graph's root, or has the graph's project as a submodule.
    if current.top.is_relative_to(root) or current.tracks(git_top_level(root) or root):
        return _in_place(current, f"Git ran in {current.top}; the graph's root is {root}.")
    own = Repository.around(root)
    return _in_place(own, f"Git ran in {own.top}, since {current.top} is not the graph's project.")


def _in_place(repository: Repository, *notes: str) -> ChosenCheckout:
    return ChosenCheckout(Checkout(repository, home=repository.top), list(notes))


def _other_checkout(current: Repository, root: Path) -> Path | None:
    """The folder at or above `root` that is a worktree, a clone or a plain copy of `current`, if any."""
    top = git_top_level(root) or root
    if own := Repository.at(top):
        is_worktree = own.common_folder() == current.common_folder()
        if is_worktree or _holds_most(current.top, _sample_of_code(own)):
            return top
    sample = _sample_of_code(current)
    for folder in (root, *root.parents):
        if folder != current.top and _holds_most(folder, sample):
            return folder
    return None


def _sample_of_code(repository: Repository) -> list[str]:
    """The names of some of a repository's C and C++ files, spread evenly over all of them."""
    suffixes = tuple(CODE_SUFFIXES)
    names = [name for name in repository.tracked_names() if name.lower().endswith(suffixes)]
    return names[:: 1 + len(names) // _SAMPLE_SIZE]


def _holds_most(folder: Path, names: list[str]) -> bool:
    present = sum(os.path.lexists(folder / name) for name in names)
    return 2 * present > len(names)
