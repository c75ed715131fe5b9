"""Path globs, as in `.gitignore`, for `--exclude`, report filters and rules."""

import re
from collections.abc import Callable, Sequence

from incgraph.errors import InputError


def matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    """A test for whether a `/`-separated relative path matches any of `globs`."""
    if not globs:  # Most commands have none, and need not pay for the import.
        return lambda path: False
    from pathspec import PathSpec

    try:
        return PathSpec.from_lines("gitignore", globs).match_file
    except (ValueError, re.error) as error:
        raise InputError(f"bad path glob among {', '.join(globs)}: {error}") from error
