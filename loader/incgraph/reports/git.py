"""What git knows: which files a range changes, and how often each file changes."""

import os
import subprocess
from collections import Counter
from datetime import datetime
from pathlib import Path

from incgraph.errors import InputError


class Repository:
    """The repository that holds a graph's root or, if that is not on this machine, the working folder."""

    def __init__(self, root: str | None) -> None:
        self.top = Path(root) if root and Path(root).is_dir() else Path.cwd()
        self.top = Path(self._git("rev-parse", "--show-toplevel").removesuffix("\n"))

    def changed(self, revisions: str) -> list[Path]:
        """A renamed file counts under both of its names."""
        return self._paths("diff", "--no-ext-diff", "--no-relative", "--end-of-options", revisions, "--")

    def commits(self, since: str | None) -> Counter[Path]:
        period = [f"--since={since}"] if since else []
        return Counter(self._paths("log", "--format=", "--no-show-signature", *period))

    def start_of(self, since: str) -> datetime:
        """How git reads the date. It refuses none, and takes what it cannot read as now."""
        return datetime.fromtimestamp(int(self._git("rev-parse", f"--since={since}").partition("=")[2]))

    def _paths(self, command: str, *arguments: str) -> list[Path]:
        names = self._git(command, "--name-only", "--no-renames", "-z", *arguments).split("\0")
        paths = {name: self.top / name for name in set(names)}
        return [paths[name] for name in names if name]

    def _git(self, *arguments: str) -> str:
        try:
            done = subprocess.run(
                ["git", *arguments], cwd=self.top, capture_output=True, stdin=subprocess.DEVNULL
            )
        except OSError as error:
            raise InputError(f"cannot run git: {error.strerror}") from error
        if done.returncode:
            cause = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
            raise InputError(f"git {arguments[0]} in {self.top}: {cause}")
        return os.fsdecode(done.stdout)
