"""Finding a checkout's top without git gives git's own answer."""

import subprocess
from pathlib import Path

import pytest

from incgraph.vcs.repository import Repository
from incgraph.vcs.top_level import enclosing_checkouts, git_top_level

pytestmark = pytest.mark.tools


def test_the_innermost_checkout_is_the_one_that_git_uses(tmp_path):
    inner = tmp_path / "libs/inner"
    for top in (tmp_path, inner):
        subprocess.run(["git", "init", "-q", top], check=True)
    source = inner / "src"
    source.mkdir()
    (source / ".git").symlink_to("nowhere")

    assert git_top_level(source) == Repository.around(source).top == inner
    assert git_top_level(str(tmp_path / "libs")) == str(tmp_path)
    assert [Path(top) for top in enclosing_checkouts(str(source))][:2] == [inner, tmp_path]
