"""Finds which of a file's present lines each of its past commits has edited.

It goes back through the diffs, and keeps for each line of the older version the present line that it became.
A line that was replaced or deleted counts as the line that stands in its place.
"""

import re
from pathlib import Path

from incgraph.errors import InputError
from incgraph.vcs.repository import Repository

_HUNK = re.compile(r"^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.M)
# The options after -U0 overrule settings that would change the diff, or run a program to make it.
_DIFF_OPTIONS = ("-U0", "--inter-hunk-context=0", "--no-ext-diff", "--no-textconv", "--no-color")
_LOG_OPTIONS = ("--first-parent", "-m", "--follow", "-p", "--format=%x00", "--no-show-signature")


def edited_lines(path: Path, line_count: int, most_commits: int) -> list[set[int]]:
    """For each recent commit that edits the file, the lines. It is empty if git knows nothing of the file."""
    name = f":(literal){path}"
    try:
        repository = Repository.around(path.parent)
        uncommitted = repository.text("diff", *_DIFF_OPTIONS, "HEAD", "--", name)
        log = repository.text("log", *_LOG_OPTIONS, *_DIFF_OPTIONS, f"-{most_commits}", "--", name)
    except InputError:
        return []
    present_lines = list(range(1, line_count + 1))
    _undo(uncommitted, present_lines)
    edits = []
    for diff in log.split("\0"):
        if "\n--- /dev/null\n" in diff:  # This commit adds the file, or a shallow clone starts with it.
            break
        if lines := _undo(diff, present_lines):
            edits.append(lines)
    return edits


def _undo(diff: str, present_lines: list[int]) -> set[int]:
    """Makes `present_lines` those of the version before `diff`, and returns the ones that it edits."""
    edited = set()
    for old_count, start, new_count in reversed(_HUNK.findall(diff)):
        before, after = int(old_count or 1), int(new_count or 1)
        index = int(start) - 1 if after else int(start)  # For a deletion, git names the line before it.
        lines = (
            present_lines[index : index + after] or present_lines[max(index - 1, 0) : index + 1][:1] or [1]
        )
        edited.update(lines)
        present_lines[index : index + after] = [lines[min(at, len(lines) - 1)] for at in range(before)]
    return edited
