"""Which checkout a folder belongs to."""

import os
from pathlib import Path


def git_top(folder: Path) -> Path | None:
    return next((above for above in (folder, *folder.parents) if os.path.lexists(above / ".git")), None)
