"""What `--git` and churn take from git."""

import shutil

import pytest

from files import write
from repositories import commit, git

pytestmark = pytest.mark.tools

FILES = {"a.c": '#include "a.h"\n', "b.c": '#include "b.h"\n', "a.h": "int a;\n" * 9, "b.h": "int b;\n" * 9}
CHURN = ("hotspots", "--by", "churn")


@pytest.fixture
def main(project, monkeypatch):
    folder = commit(project.folder / "main", FILES)
    monkeypatch.chdir(folder)
    assert project.run("load", folder).status == 0
    return folder


@pytest.fixture
def library(project, main):
    """A submodule of `main`, bumped over a change to its `x.h`."""
    origin = commit(project.folder / "library", {"x.h": "1", "y.h": "2"})
    git(main, "submodule", "add", origin, "lib")
    commit(main, {"x.c": '#include "lib/x.h"', "y.c": '#include "lib/y.h"'})
    commit(main / "lib", {"x.h": "3"})
    commit(main, {})
    project.run("load", main)
    return main / "lib"


@pytest.mark.parametrize(
    ("revisions", "touched"),
    [
        ("HEAD~1 HEAD", "a.c"),
        ("HEAD~1..", "a.c"),
        ("HEAD^!", "a.c"),
        ("HEAD~1^{/a change}  HEAD", "a.c"),
        ("side...HEAD", "a.c"),
        ("--merge-base side HEAD", "a.c"),
        ("--cached", "b.c"),
        ("--staged HEAD~1", "a.c b.c"),
        ("HEAD~1", "a.c b.c"),
        ("HEAD~1 -- b.h", "b.c"),
    ],
)
def test_a_range_is_what_git_diff_takes(project, main, revisions, touched):
    git(main, "checkout", "-qb", "side")
    commit(main, {"b.h": "side"})
    git(main, "checkout", "-q", "main")
    commit(main, {"a.h": "2"})
    git(write(main, {"b.h": "staged"}), "add", "b.h")
    assert project.rows("impact", f"--git={revisions}") == touched.split()


@pytest.mark.parametrize(
    "revisions", ["HEAD --output=written", "HEAD...--output=written", "--ext-diff HEAD", "", "HEAD HEAD HEAD"]
)
def test_no_other_option_reaches_git(project, main, revisions):
    project.error("impact", "a.h", f"--git={revisions}")
    assert not (main / "written").exists()


@pytest.mark.parametrize("kind", ["worktree", "nested worktree", "clone", "copy"])
def test_git_runs_in_the_checkout_that_the_user_stands_in(project, main, monkeypatch, kind):
    other = main / "inner" if kind == "nested worktree" else project.folder / "other"
    if kind == "copy":
        shutil.copytree(main, other)
    else:
        git(main, *(["clone", main] if kind == "clone" else ["worktree", "add"]), other)
    monkeypatch.chdir(commit(other, {"b.h": "2"}))
    answer = project.json("impact", "--git", "HEAD~1...HEAD")
    assert [row["path"] for row in answer["rows"]] == ["b.c"]
    assert any(f"Git ran in {other}" in note for note in answer["notes"])


def test_in_another_project_git_runs_in_the_graphs_and_says_so(project, main, monkeypatch):
    commit(main, {"a.h": "2"})
    monkeypatch.chdir(commit(project.folder / "other", {"z.c": ""}))
    answer = project.json("impact", "--git", "HEAD~1")
    assert [row["path"] for row in answer["rows"]] == ["a.c"]
    assert any("is not the graph's project" in note for note in answer["notes"])


def test_a_submodule_bump_is_looked_into(project, library):
    assert project.rows("impact", "--git", "HEAD~1..HEAD") == ["x.c"]
    write(library, {"y.h": "not committed"})
    assert project.rows("impact", "--git", "HEAD") == ["y.c"]


def test_all_files_of_a_submodule_count_if_its_commits_are_absent(project, library):
    (library / ".git").unlink()
    answer = project.json("impact", "--git", "HEAD~1..HEAD")
    assert [row["path"] for row in answer["rows"]] == ["x.c", "y.c"]
    assert any("all its files count" in note for note in answer["notes"])


def test_churn_counts_a_submodules_commits(project, library):
    assert {("lib/x.h", 2), ("lib/y.h", 1)} < set(project.rows(*CHURN, keys="path commits"))


def test_churn_follows_renames(project, main):
    commit(main, {"a.h": FILES["a.h"] + "//"})
    commit(main, {"a.h": None, "c.h": FILES["a.h"] + "//", "a.c": '#include "c.h"\n#include "a.h"'})
    commit(main, {"a.h": "a new file under the old name"})
    project.run("load", main)
    assert dict(project.rows(*CHURN, keys="path commits")) == {"c.h": 3, "a.h": 1, "b.h": 1}


def test_a_shallow_clone_is_named_as_the_cause(project, main, monkeypatch):
    commit(main, {"b.h": "2"})
    commit(main, {"a.h": "2"})
    git(main, "clone", "--depth=2", main.as_uri(), clone := project.folder / "clone")
    monkeypatch.chdir(clone)
    project.run("load", clone)
    answer = project.json(*CHURN)
    assert {row["path"]: row["commits"] for row in answer["rows"]} == {"a.h": 1, "b.h": 0}
    assert ("shallow" in str(answer["notes"]), "whole history" in str(answer["notes"])) == (True, False)
    assert "fetch --unshallow" in project.error("impact", "--git", "HEAD~2...HEAD")
