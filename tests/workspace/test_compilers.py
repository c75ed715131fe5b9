"""A graph that a compiler helped to make is stale once another compiler answers to that name."""

import os
import shutil

import pytest

from files import write
from workspace import shop

pytestmark = pytest.mark.tools


def script(path, compiler="gcc"):
    write(path.parent, {path.name: f'#!/bin/sh\nexec {shutil.which(compiler)} "$@"\n'})
    path.chmod(0o755)


def link(path, target):
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)


@pytest.fixture
def tools(project, monkeypatch):
    """`cc` is a link in `bin`, and `first` comes before that on the PATH."""
    folder = project.folder / "tools"
    script(folder / "one")
    script(folder / "two", "clang")
    link(folder / "bin/cc", folder / "one")
    monkeypatch.setenv("PATH", f"{folder}/first:{folder}/bin", prepend=os.pathsep)
    return folder


SWAPS = {
    "replaced": lambda tools: script(tools / "one", "clang"),
    "retargeted": lambda tools: link(tools / "bin/cc", tools / "two"),
    "shadowed": lambda tools: link(tools / "first/cc", tools / "two"),
}


@pytest.mark.parametrize("swap", SWAPS)
@pytest.mark.parametrize("how", ["--exact", "--system"])
def test_a_swapped_compiler(project, home, tools, swap, how):
    shop.make(home, more={"inc/later.h": ""})
    project.run("load", "build", how)
    assert "stale" not in project.json("hotspots")
    SWAPS[swap](tools)
    answer = project.json("hotspots")
    assert answer["stale"] is True
    assert "cc is not the one that the load ran. Run `incgraph load`." in answer["notes"][0]
    assert not project.database.load().unchanged
    assert "stale" not in project.json("hotspots")


def test_the_compiler_behind_ccache_counts(project, home, tools):
    script(tools / "ccache")
    link(tools / "links/cc", tools / "ccache")
    shop.make(home, compiler=tools / "links/cc", more={"inc/later.h": ""})
    project.run("load", "build", "--exact")
    SWAPS["retargeted"](tools)
    assert project.json("hotspots")["stale"] is True


def test_the_path_does_not_matter_to_a_compiler_named_in_full_nor_any_compiler_to_a_scan(
    project, home, tools
):
    shop.make(home, compiler=tools / "bin/cc", more={"inc/later.h": ""})
    project.run("load", "build", "--exact")
    SWAPS["shadowed"](tools)
    assert "stale" not in project.json("hotspots")
    project.run("load", "build")
    SWAPS["replaced"](tools)
    assert "stale" not in project.json("hotspots")


def test_a_shell_without_the_compiler_may_ask(project, home, tools, monkeypatch):
    shop.make(home, more={"inc/later.h": ""})
    project.run("load", "build", "--exact")
    monkeypatch.setenv("PATH", str(tools / "first"))
    assert "stale" not in project.json("hotspots")
    (tools / "one").unlink()
    assert project.json("hotspots")["stale"] is True
