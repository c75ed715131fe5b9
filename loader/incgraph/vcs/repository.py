"""Runs git in a repository, and finds the repositories of its submodules."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from incgraph.errors import InputError
from incgraph.vcs.top_level import is_top_level

# The modes by which git tells the entries of a tree apart.
FILE_MODE = "100644"
LINK_MODE = "120000"
SUBMODULE_MODE = "160000"
ABSENT_MODE = "000000"  # In a diff, for the side that lacks the entry.

# A git hook runs with these set to its own repository. They make git ignore the folder that it is run in.
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


@dataclass(frozen=True)
class Repository:
    """A git repository with a working tree. A git command that fails is raised as an `InputError`."""

    top: Path
    # The user's current folder lies in it, so git's variables in the environment are meant for it.
    is_current: bool = False

    @classmethod
    def around(cls, folder: Path, *, is_current: bool = False) -> Self:
        """The repository that git uses when it is run in `folder`.

        This asks git, where `git_top_level` only looks for `.git`. Git alone knows whether `GIT_DIR` or
        `core.worktree` moves the top, and whether it refuses the repository, as it does another user's.
        """
        top = cls(folder, is_current).text("rev-parse", "--show-toplevel")
        return cls(Path(top), is_current)

    @classmethod
    def at(cls, folder: Path) -> Self | None:
        """The repository whose top is `folder`. None if there is none, as in a submodule not checked out."""
        return cls(folder) if is_top_level(folder) else None

    def output(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """Runs git with these arguments, and returns what it printed."""
        environment = dict(os.environ)
        if not self.is_current:
            for name in _LOCATION_VARIABLES:
                environment.pop(name, None)
        # The repository's settings could otherwise name a program for git to run as its file monitor.
        command = ["git", "-c", "core.fsmonitor=false", *arguments]
        try:
            done = subprocess.run(command, cwd=self.top, env=environment, capture_output=True, input=stdin)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot run git: {getattr(error, 'strerror', error)}") from error
        if done.returncode:
            cause = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
            raise InputError(f"git {arguments[0]} in {self.top}: {cause or 'found nothing'}")
        return done.stdout

    def text(self, *arguments: str) -> str:
        """The output of a git command as text, without its last line break."""
        return os.fsdecode(self.output(*arguments)).removesuffix("\n")

    def fields(self, command: str, *arguments: str) -> list[str]:
        """The fields that a git command prints with `-z`, the only form in which any file name is safe."""
        return [field for field in self.text(command, "-z", *arguments).split("\0") if field]

    def succeeds(self, *arguments: str) -> bool:
        try:
            self.output(*arguments)
        except InputError:
            return False
        return True

    def is_shallow(self) -> bool:
        return self.text("rev-parse", "--is-shallow-repository") == "true"

    def is_partial(self) -> bool:
        """Whether it was cloned with `--filter`, and so fetches some objects only when they are needed."""
        return self.succeeds("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$")

    def parents(self, commit: str) -> list[str]:
        """The ids of the parents that a commit records, also those that a shallow clone lacks."""
        headers, _, _message = self.text("cat-file", "commit", commit).partition("\n\n")
        return [line.removeprefix("parent ") for line in headers.split("\n") if line.startswith("parent ")]

    def empty_tree(self) -> str:
        """The id of the version that has no files. It depends on the repository's hash function."""
        return self.text("hash-object", "-t", "tree", "--stdin")

    def common_folder(self) -> Path:
        """The `.git` folder that holds the objects. All worktrees of one repository share it."""
        return (self.top / self.text("rev-parse", "--git-common-dir")).resolve()

    def tracked_names(self) -> list[str]:
        """The files in the index, by their paths from the top."""
        return self.fields("ls-files")

    def tracks(self, path: Path) -> bool:
        """Whether the index has an entry at or below `path`. A submodule is one entry."""
        return self.succeeds("ls-files", "--error-unmatch", "--", f":(literal){path}")


@dataclass(frozen=True)
class Checkout:
    """A repository to ask, and the folder in which the caller wants its files placed.

    Mostly `home` is the repository's own top. They differ when the user works in a second worktree or clone:
    git is asked in that one, but its `src/a.h` is reported as `home/src/a.h`, the file that was analysed.
    """

    repository: Repository
    home: Path

    def submodule(self, name: str, *commits: str) -> Self | None:
        """The submodule at the path `name`. None unless a checked-out copy of it has all these commits."""
        # A linked worktree seldom has its submodules checked out, so the copy in `home` may have to serve.
        for folder in dict.fromkeys([self.repository.top / name, self.home / name]):
            copy = Repository.at(folder)
            if copy and all(copy.succeeds("cat-file", "-e", f"{commit}^{{tree}}") for commit in commits):
                return type(self)(copy, self.home / name)
        return None
