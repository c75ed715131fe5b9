"""What git knows: which files a range changes, what they held, and how often each file changes."""

from collections import Counter
from datetime import datetime
from pathlib import Path

from incgraph.reports.git import ranges
from incgraph.reports.git.changes import Changes, _compare
from incgraph.reports.git.history import _commits
from incgraph.reports.git.repository import Checkout


class Repository:
    def __init__(self, root: str | None) -> None:
        self._checkout = Checkout.of(root)
        self.top = self._checkout.home

    def changed(self, revisions: str) -> list[Path]:
        changes = Changes(self._checkout, ranges.parse(self._checkout.repository, revisions))
        _compare(changes, self._checkout, changes.span, "")
        return [*changes.paths.values()]

    def commits(self, since: str | None) -> Counter[Path]:
        return _commits(self._checkout, since, [])

    def start_of(self, since: str) -> datetime:
        text = self._checkout.repository.text("rev-parse", f"--since={since}")
        return datetime.fromtimestamp(int(text.partition("=")[2]))
