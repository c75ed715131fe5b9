"""Runs git, in the repository that the user means."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from incgraph.errors import InputError
from incgraph.vcs.top_level import git_top_level
from incgraph.workspace.checkout import CODE_ENDINGS

SUBMODULE = "160000"  # The mode of its entry in a tree.

_SAMPLE = 200
# A hook's environment names its own repository, and would make git ignore the folder that it is run in.
_PLACING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


@dataclass(frozen=True)
class Repository:
    top: Path
    users: bool = False  # The user stands in it, so git's variables in the environment are about it.

    @classmethod
    def around(cls, folder: Path, *, users: bool = False) -> Self:
        return cls(Path(cls(folder, users).text("rev-parse", "--show-toplevel")), users)

    @classmethod
    def at(cls, folder: Path) -> Self | None:
        """None unless `folder` is the top of one, as a submodule's is once it is checked out."""
        return cls(folder) if (folder / ".git").exists() else None

    def output(self, *arguments: str, given: bytes = b"") -> bytes:
        environment = {
            name: value for name, value in os.environ.items() if self.users or name not in _PLACING
        }
        command = ["git", "-c", "core.fsmonitor=false", *arguments]
        try:
            done = subprocess.run(command, cwd=self.top, env=environment, capture_output=True, input=given)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot run git: {getattr(error, 'strerror', error)}") from error
        if done.returncode:
            cause = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
            raise InputError(f"git {arguments[0]} in {self.top}: {cause or 'found nothing'}")
        return done.stdout

    def text(self, *arguments: str) -> str:
        return os.fsdecode(self.output(*arguments)).removesuffix("\n")

    def fields(self, command: str, *arguments: str) -> list[str]:
        return [field for field in self.text(command, "-z", *arguments).split("\0") if field]

    def succeeds(self, *arguments: str) -> bool:
        try:
            self.output(*arguments)
        except InputError:
            return False
        return True

    @property
    def shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"


@dataclass(frozen=True)
class Checkout:
    """Where git runs, and where the same files lie for the graph."""

    repository: Repository
    home: Path  # What the repository's top is to the graph. It differs in another checkout of the project.
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, root: str | None) -> Self:
        """The repository that the user stands in or, if that is not the graph's project, the graph's own."""
        folder = Path(root) if root and Path(root).is_dir() else None
        try:
            here = Repository.around(Path.cwd(), users=True)
        except InputError:
            if folder is None or git_top_level(Path.cwd()):  # It is there, but git refuses it.
                raise
            own = Repository.around(folder)
            return cls(own, own.top)
        if folder is None or git_top_level(folder) == here.top:
            return cls(here, here.top)
        if home := _counterpart(here, folder):
            return cls(here, home, [f"Git ran in {here.top}; the graph is of another checkout, {home}."])
        if here.top.is_relative_to(folder) or _is_submodule(here, git_top_level(folder) or folder):
            return cls(here, here.top, [f"Git ran in {here.top}; the graph's root is {folder}."])
        own = Repository.around(folder)
        return cls(own, own.top, [f"Git ran in {own.top}, since {here.top} is not the graph's project."])

    def submodules(self, name: str) -> list[Repository]:
        """The copies of a submodule. A linked worktree seldom has one of its own."""
        folders = dict.fromkeys([self.repository.top / name, self.home / name])
        return [*filter(None, map(Repository.at, folders))]

    def inside(self, name: str, *commits: str) -> Self | None:
        """The submodule of that name, if a copy of it has these commits."""
        for copy in self.submodules(name):
            if all(copy.succeeds("cat-file", "-e", f"{commit}^{{tree}}") for commit in commits):
                return type(self)(copy, self.home / name)
        return None


def _is_submodule(outer: Repository, folder: Path) -> bool:
    return outer.succeeds("ls-files", "--error-unmatch", "--", f":(literal){folder}")


def _counterpart(here: Repository, root: Path) -> Path | None:
    """The folder at or above `root` that is another checkout of `here`: a worktree, a clone or a copy."""
    top = git_top_level(root) or root
    own = Repository.at(top)
    if own and _objects(own) == _objects(here):
        return top
    if own and _mostly_in(here.top, _code(own)):
        return top
    names = _code(here)
    return next(
        (above for above in [root, *root.parents] if above != here.top and _mostly_in(above, names)), None
    )


def _objects(repository: Repository) -> Path:
    return (repository.top / repository.text("rev-parse", "--git-common-dir")).resolve()


def _code(repository: Repository) -> list[str]:
    names = [name for name in repository.fields("ls-files") if name.lower().endswith(CODE_ENDINGS)]
    return names[:: 1 + len(names) // _SAMPLE]


def _mostly_in(folder: Path, names: list[str]) -> bool:
    return 2 * sum(os.path.lexists(folder / name) for name in names) > len(names)
