import os
from pathlib import Path

from incgraph.readers.code.project import CODE_SUFFIXES, suffix


def holds_code(path: Path) -> bool:
    return suffix(path.name) in CODE_SUFFIXES or any(
        suffix(name) in CODE_SUFFIXES for _, _, names in os.walk(path) for name in names
    )
