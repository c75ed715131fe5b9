"""The shared corpus of forms that build tools write into a compile database."""

import json
import shutil
from pathlib import Path

import pytest

from code_base.workshop import load

CORPUS = Path(__file__).parents[4] / "shared/corpora/command-cases"
CASES = sorted(path.parent.name for path in CORPUS.glob("*/expected.tsv"))

pytestmark = pytest.mark.skipif(not CASES, reason="needs ../shared")


def loaded_and_expected(case, tmp_path, **options):
    root = shutil.copytree(CORPUS / case, tmp_path / case, copy_function=shutil.copyfile)
    database = root / "compile_commands.json"
    database.write_text(database.read_text().replace("@ROOT@", json.dumps(str(root))[1:-1]))
    rows = (root / "expected.tsv").read_text().splitlines()[1:]
    return load(database, root=root, **options), {row.replace("\t", " -> ") for row in rows}


@pytest.mark.parametrize("case", CASES)
def test_scanned(case, tmp_path):
    loaded, expected = loaded_and_expected(case, tmp_path)
    assert loaded.certain == expected
    assert loaded.complete


@pytest.mark.tools
@pytest.mark.parametrize("case", [case for case in CASES if case != "ninja-msvc-wrapper"])
def test_exact(case, tmp_path):
    loaded, expected = loaded_and_expected(case, tmp_path, exact=True)
    assert loaded.edges == expected
    assert loaded.complete == (case not in ("iar-preinclude", "nvcc-lists"))
