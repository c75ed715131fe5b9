"""The corpus of small projects, each built around one way to get the graph wrong."""

import pytest

from corpus import cases, copy_case
from workshop import load

CASES = cases("scan-cases")


@pytest.mark.parametrize("case", CASES)
def test_scanning_misses_nothing_and_adds_only_conditional_edges(case, tmp_path):
    root, expected = copy_case("scan-cases", case, tmp_path)
    loaded = load(root / "compile_commands.json", root=root)
    assert loaded.certain <= expected <= loaded.edges


@pytest.mark.tools
@pytest.mark.parametrize("case", [case for case in CASES if case != "msvc-paths"])
def test_exact_gives_the_compilers_edges(case, tmp_path):
    root, expected = copy_case("scan-cases", case, tmp_path)
    loaded = load(root / "compile_commands.json", root=root, exact=True)
    assert (loaded.edges, loaded.skipped) == (expected, [])


def test_a_depfile_alone_reaches_the_same_headers(tmp_path):
    root, expected = copy_case("scan-cases", "depfile-escapes", tmp_path)
    assert load(root / "build/main.d").reaches == expected
