"""Ranges, and repositories that lack something or hold more than the project."""

import pytest

from changes.branch import BASE, CMAKE_START, size
from changes.history.past import HEAVIER
from files import write
from incgraph.changes import history
from repositories import commit, git
from scenario import pick

pytestmark = pytest.mark.tools

EDITS = [{"leaf.h": "int leaf;\n" * number} for number in range(1, 4)]


def test_ranges_and_dates_choose_the_commits(past, monkeypatch):
    hashes = []
    for year, change in enumerate([BASE, *EDITS], start=2020):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-06-01T14:00:00+02:00")
        hashes += past.commit(change)
    git(past.folder, "tag", "-am", "a release", "v1", hashes[1])
    past.load()
    assert past.rows("commit", "v1..main") == past.rows("commit", "--since", "2022-01-01") == hashes[2:]
    assert past.rows("commit", "v1") == hashes[:2]
    assert past.rows("commit date", "v1^!") == [(hashes[1], "2021-06-01T12:00:00Z")]
    assert past.rows("commit", "HEAD~", "--since", "2021-01-01") == hashes[1:3]
    assert "no commit to measure" in str(past.history("--since", "no date")["notes"])
    monkeypatch.setattr(history, "_USUAL_COMMITS", 3)
    assert past.rows("commit") == hashes[1:]
    assert past.rows("commit", "--since", "2001-01-01") == hashes


def test_uncommitted_edits_are_no_part_of_it_and_stay_as_they_are(past):
    hashes = past.of(HEAVIER)
    sizes = past.loaded_sizes(hashes)
    write(past.folder, {"leaf.h": "edited"})
    (past.folder / "big.h").unlink()
    status = git(past.folder, "status", "--short")
    assert past.rows("bytes") == sizes
    assert git(past.folder, "status", "--short") == status


def test_a_shallow_clone_starts_after_its_boundary(past, project, clone):
    hashes = past.of(*EDITS)
    whole = past.rows("commit bytes growth")
    clone("--depth=3")
    answer = past.history()
    assert pick(answer["rows"], "commit bytes growth") == whole[2:]
    assert f"starts after {hashes[1][:12]}" in answer["warnings"][0]
    assert "fetch --unshallow" in project.error("history", "HEAD~3..")


def test_a_missing_blob_is_an_error_only_if_a_source_reads_it(past, project, clone):
    large = "int large;\n" * 1000
    hashes = past.of({"data": large}, {"data": "", "big.h": large + "\n"}, {"big.h": ""}, *EDITS)
    origin = clone("--filter=blob:limit=4k")
    origin.rename(origin.with_name("gone"))
    assert f"lacks the content of big.h at commit {hashes[2][:12]}" in project.error("history")
    assert past.stored() == hashes[:2]
    assert past.rows("commit", "HEAD~3..") == hashes[4:]


def test_a_submodule_is_read_at_the_commit_that_was_recorded(past, project):
    library = commit(past.folder / "lib", {"x.h": "", "y.h": "y" * 500})
    past.commit(BASE | {"x.c": '#include "lib/x.h"'})
    commit(library, {"x.h": '#include "y.h"'})
    past.commit({})
    answer = past.load().history()
    assert pick(answer["rows"], "growth from to rebuilt")[1] == (514, "lib/x.h", "lib/y.h", 1)
    assert answer["complete"]

    (library / ".git").rename(project.folder / "old history")
    commit(library, {})
    past.commit({})
    project.run("drop", project.name)
    assert "submodule lib can only be read as it is on disk" in past.load().history()["warnings"][0]


def test_a_root_below_the_top_has_its_own_paths(past, project):
    def below(files):
        return {f"part/{path}": text for path, text in files.items()}

    past.commit(below(BASE), {"other/x.c": "int x;"}, below(HEAVIER) | {"other/x.c": None})
    past.folder /= "part"
    past.load("--root", past.folder)
    assert past.rows("from line_growth rebuilt")[1:] == [(None, None, 0), ("app/alone.c", size("big.h"), 1)]
    changed = "MATCH (:Commit {graph: $graph, position: 2})-[:CHANGED]->(file) RETURN file.path AS path"
    assert project.cypher(changed) == [{"path": "app/alone.c"}]


def test_a_unity_build_is_refused(past, project):
    script = f"{CMAKE_START}set(CMAKE_UNITY_BUILD ON)\nadd_library(x a.c b.c)\n"
    past.make_with_cmake({"a.c": "int a;"}, {"CMakeLists.txt": script, "a.c": "", "b.c": ""})
    assert "cannot follow a unity build" in project.error("history")
