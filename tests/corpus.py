"""The small projects in tests/corpora, each with a compile database and what it should give."""

import json
import shutil
from pathlib import Path

CORPORA = Path(__file__).with_name("corpora")


def cases(corpus, pattern="*/expected.tsv"):
    """The names of a corpus's cases. Finding none is an error, as pytest would skip their tests."""
    names = sorted(path.parent.name for path in (CORPORA / corpus).glob(pattern))
    assert names, f"{CORPORA / corpus} has no cases"
    return names


def copy_project(corpus, case, folder):
    """Copies a case into `folder`, with a compile database for that place. Returns the copy's root."""
    root = shutil.copytree(CORPORA / corpus / case, folder / case, symlinks=True)
    database = root / "compile_commands.json"
    database.write_text(database.read_text().replace("@ROOT@", json.dumps(str(root))[1:-1]))
    return root


def copy_case(corpus, case, folder):
    """Copies a case into `folder`. Returns the copy's root, and the expected edges as "a.c -> a.h"."""
    root = copy_project(corpus, case, folder)
    rows = (root / "expected.tsv").read_text().splitlines()[1:]
    return root, {row.replace("\t", " -> ") for row in rows}
