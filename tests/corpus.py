"""The small projects in tests/corpora, each with a compile database and the edges that it should give."""

import json
import shutil
from pathlib import Path

CORPORA = Path(__file__).with_name("corpora")


def cases(corpus):
    """The names of a corpus's cases. Finding none is an error, as pytest would skip their tests."""
    names = sorted(path.parent.name for path in (CORPORA / corpus).glob("*/expected.tsv"))
    assert names, f"{CORPORA / corpus} has no cases"
    return names


def copy_case(corpus, case, folder):
    """Copies a case into `folder`. Returns the copy's root, and the expected edges as "a.c -> a.h"."""
    root = shutil.copytree(CORPORA / corpus / case, folder / case, symlinks=True)
    database = root / "compile_commands.json"
    database.write_text(database.read_text().replace("@ROOT@", json.dumps(str(root))[1:-1]))
    rows = (root / "expected.tsv").read_text().splitlines()[1:]
    return root, {row.replace("\t", " -> ") for row in rows}
