"""Ranges in clones that lack commits or blobs, and the ranges of one commit."""

import pytest

from changes.branch import BASE, size
from repositories import commit, git

pytestmark = pytest.mark.tools

HEAVIER = {"app/alone.c": '#include "big.h"\n' + BASE["app/alone.c"]}
BASE_CODE = [path for path in BASE if path != ".gitignore"]
ADDED_LINE = ("added", "app/alone.c", 1, "big.h", size("big.h"))


@pytest.mark.parametrize(
    ("depth", "revisions"), [(1, "HEAD^!"), (1, "HEAD^-"), (1, "HEAD^@"), (2, "HEAD~^!")]
)
def test_a_commit_whose_parent_a_shallow_clone_lacks_is_refused(project, branch, clone, depth, revisions):
    branch.make(HEAVIER)
    commit(branch.folder, {"leaf.h": ""})
    clone(f"--depth={depth}")
    assert "fetch --unshallow" in project.error("review", revisions, "--max-growth", "2%")
    assert "fetch --unshallow" in project.error("impact", "--git", revisions)


def test_a_shallow_clone_that_has_the_parent_is_enough(branch, clone):
    branch.make(HEAVIER)
    clone("--depth=2")
    assert branch.review(revisions="HEAD^!")["lines"] == [ADDED_LINE]


def test_a_merge_is_compared_with_its_first_parent(project, branch):
    branch.make(HEAVIER)
    git(branch.folder, "checkout", "-q", "main")
    commit(branch.folder, {"app/tool.c": BASE["app/tool.c"] + "\n"})
    git(branch.folder, "merge", "-q", "--no-edit", "topic")
    branch.load()
    for revisions in ("HEAD^!", "HEAD^-", "HEAD^-1"):
        assert branch.review(revisions=revisions)["lines"] == [ADDED_LINE]
        assert project.json("impact", "--git", revisions) == project.json("impact", "--git", "HEAD^..HEAD")
    assert branch.review(revisions="HEAD^-2")["causes"] == [("edited", "app/tool.c", 1)]
    assert "no parent number 3" in project.error("review", "HEAD^-3")


@pytest.mark.parametrize("flags", [(), ("--exact",)])
def test_all_of_a_root_commit_is_new(project, branch, flags):
    answer = branch.make(HEAVIER, *flags).review(revisions="main^!")
    assert answer["sizes"] == (0, branch.size_of("main"))
    assert {cause[0] for cause in answer["causes"]} == {"new source"}
    assert project.run("review", "main^!", "--max-growth", "2%").status == 1
    assert project.json("impact", "--git", "main^!")["rows"] == project.json("impact", *BASE_CODE)["rows"]


def test_all_of_a_root_commit_is_new_in_a_bare_tree(project, branch):
    project.run("load", commit(branch.folder, {"a.c": '#include "a.h"\n', "a.h": "12345"}))
    assert branch.review(revisions="HEAD^!")["causes"] == [("new source", "a.c", 20)]


def test_a_warning_names_the_untracked_sources_and_modules(project, branch):
    commit(branch.folder, {"a.c": ""})
    for name in ("b.c", "m.cppm", "unread.h"):
        (branch.folder / name).write_text("")
    project.run("load", branch.folder)
    assert "git does not track: b.c, m.cppm." in str(branch.review(revisions="HEAD")["warnings"])


def test_a_submodule_bump_without_its_old_commit_passes_no_gate(project, branch):
    library = commit(branch.folder / "lib", {"x.h": "", "y.h": "y" * 500})
    git(commit(branch.folder, {"x.c": '#include "lib/x.h"'}), "tag", "old")
    (library / ".git").rename(project.folder / "old history")
    commit(library, {"x.h": '#include "y.h"'})
    project.run("load", commit(branch.folder, {}))
    assert "read as they are on disk: lib" in str(branch.review(revisions="old..HEAD")["warnings"])
    assert "version on disk of lib" in project.error("review", "old..HEAD", "--max-growth", "2%")


@pytest.mark.parametrize(("link", "status"), [("config.h", 2), ("unread.h", 0)])
def test_a_changed_link_passes_no_gate_if_a_source_reads_it(project, branch, link, status):
    (branch.folder / link).symlink_to("small.h")
    commit(
        branch.folder, {"x.c": '#if __has_include("config.h")\n#include "config.h"\n#endif\n', "small.h": ""}
    )
    (branch.folder / link).unlink()
    (branch.folder / link).symlink_to("large.h")
    project.run("load", commit(branch.folder, {"large.h": "y" * 500}))
    assert project.run("review", "HEAD^!", "--max-heavier", "2%").status == status


def test_a_merge_base_that_may_lie_behind_the_shallow_boundary_is_refused(project, branch, clone):
    """The topic starts at main's second commit. In the clone main leads only to the first."""
    folder = commit(branch.folder, BASE)
    git(folder, "branch", "side")
    commit(folder, {"leaf.h": ""})
    git(folder, "branch", "topic")
    for number in range(3):
        commit(folder, {"notes": str(number)})
    git(folder, "checkout", "-q", "side")
    commit(folder, {"other notes": ""})
    git(folder, "checkout", "-q", "main")
    git(folder, "merge", "-q", "--no-edit", "side")
    git(folder, "checkout", "-q", "topic")
    commit(folder, HEAVIER)
    branch.flags = ()
    clone("--depth=3", "--no-single-branch")
    assert git(branch.folder, "merge-base", "origin/main", "HEAD") == git(folder, "rev-parse", "topic~2")
    assert "is uncertain" in project.error("review", "origin/main...HEAD")


@pytest.mark.parametrize("moved", [False, True], ids=["edited", "renamed and edited"])
def test_a_partial_clone_needs_no_blob_that_no_source_reads(branch, clone, moved):
    data, unread = "0123456789\n" * 500, "int unread;\n" * 500
    change = {"data.bin": None, "more.bin": data + "1"} if moved else {"data.bin": data + "1"}
    base = BASE | {"data.bin": data, "unread.h": unread}
    expected = branch.make(HEAVIER | change | {"unread.h": ""}, "--exact", base=base).review()
    origin = clone("--filter=blob:limit=4k")
    origin.rename(origin.with_name("gone"))
    answer = branch.review(revisions="origin/main...HEAD")
    assert (answer["sizes"], answer["lines"]) == (expected["sizes"], [ADDED_LINE])
    assert "no source reads them: data.bin, unread.h." in str(answer["warnings"])


@pytest.mark.parametrize("name", ["big.h", "table.dat"])
def test_a_partial_clone_fetches_a_blob_that_a_source_reads_or_refuses(project, branch, clone, name):
    base = BASE | {"app/alone.c": f'#include "{name}"\n', name: "int big;\n" * 1000}
    expected = branch.make({name: "\n"}, "--exact", base=base).review()
    origin = clone("--filter=blob:limit=4k")
    away = origin.rename(origin.with_name("gone"))
    assert f"base of the range: git lacks the content of {name}" in project.error("review", "HEAD^!")
    away.rename(origin)
    assert branch.review(revisions="HEAD^!")["sizes"] == expected["sizes"]
