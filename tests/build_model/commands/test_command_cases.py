"""The corpus of forms that build tools write into a compile database."""

import pytest

from corpus import cases, copy_case
from workshop import load

CASES = cases("command-cases")


def loaded_and_expected(case, tmp_path, **options):
    root, expected = copy_case("command-cases", case, tmp_path)
    return load(root / "compile_commands.json", root=root, **options), expected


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
