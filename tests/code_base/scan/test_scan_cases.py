"""The shared corpus of small projects, each built around one way to get the graph wrong."""

import json
import shutil
from pathlib import Path

import pytest

from code_base.workshop import load

CORPUS = Path(__file__).parents[4] / "shared/corpora/scan-cases"
CASES = sorted(path.parent.name for path in CORPUS.glob("*/expected.tsv"))

pytestmark = pytest.mark.skipif(not CASES, reason="needs ../shared")


def copied(case, tmp_path):
    root = shutil.copytree(CORPUS / case, tmp_path / case, symlinks=True, copy_function=shutil.copyfile)
    database = root / "compile_commands.json"
    database.write_text(database.read_text().replace("@ROOT@", json.dumps(str(root))[1:-1]))
    rows = (root / "expected.tsv").read_text().splitlines()[1:]
    return root, {row.replace("\t", " -> ") for row in rows}


@pytest.mark.parametrize("case", CASES)
def test_scanning_misses_nothing_and_adds_only_conditional_edges(case, tmp_path):
    root, expected = copied(case, tmp_path)
    loaded = load(root / "compile_commands.json", root=root)
    assert loaded.certain <= expected <= loaded.edges


@pytest.mark.tools
@pytest.mark.parametrize("case", [case for case in CASES if case != "msvc-paths"])
def test_exact_gives_the_compilers_edges(case, tmp_path):
    root, expected = copied(case, tmp_path)
    loaded = load(root / "compile_commands.json", root=root, exact=True)
    assert (loaded.edges, loaded.skipped) == (expected, [])


def test_a_depfile_alone_reaches_the_same_headers(tmp_path):
    root, expected = copied("depfile-escapes", tmp_path)
    assert load(root / "build/main.d").reaches == expected
