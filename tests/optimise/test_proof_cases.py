"""The programs of tests/corpora/proof-cases, each of which a plausible cut breaks or changes in silence."""

import os
import subprocess

import pytest

import corpus

pytestmark = pytest.mark.tools

CASES = corpus.cases("proof-cases", "fix-*/expected.txt")


@pytest.mark.parametrize("case", CASES)
def test_the_patch_leaves_the_program_the_same_and_still_cuts(project, own_cache, tmp_path, case):
    root = corpus.copy_project("proof-cases", case, tmp_path)
    patch, out = tmp_path / "cuts.patch", tmp_path / "out"
    out.mkdir()
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    assert project.run("load", root / "compile_commands.json", "--root", root).status == 0

    project.json("fix", "--limit", 0, "--jobs", 2, "--patch", patch)
    subprocess.run(["git", "apply", patch], cwd=root, check=True)

    assert not [path for path in root.glob("src/*.*") if 'include "spare.h"' in path.read_text()]
    variables = os.environ | {"OUT": str(out)}
    checked = subprocess.run(["sh", "check.sh"], cwd=root, env=variables, capture_output=True, text=True)
    assert checked.stdout == (root / "expected.txt").read_text()
