"""The commits in Neo4j, and the queries on them."""

import pytest

import incgraph
from changes.branch import BASE
from changes.history.past import HEAVIER
from files import write
from incgraph.changes.history.measuring import Measurer
from repositories import git
from scenario import pick

pytestmark = pytest.mark.tools

CHANGES = """MATCH (c:Commit {graph: $graph})-[:CHANGED]->(f) WHERE c.position > 0
             RETURN c.position AS position, f.path AS path ORDER BY position, path"""


@pytest.fixture
def measured(monkeypatch):
    """A function that gives the hashes which were measured since it was last called."""
    hashes, measure = [], Measurer.measure

    def listening(self, commits):
        hashes.extend(commit.hash for commit in commits)
        return measure(self, commits)

    monkeypatch.setattr(Measurer, "measure", listening)
    return lambda: [hashes.pop(0) for _ in range(len(hashes))]


def test_commits_outlive_a_reload_and_go_with_drop(past, project):
    hashes = past.of(HEAVIER, {"leaf.h": ""})
    rows = past.rows("commit date author subject bytes growth")
    nodes = project.cypher("MATCH (c:Commit {graph: $graph}) RETURN c {.*} AS c ORDER BY c.position")
    assert pick(pick(nodes, "c"), "hash date author subject bytes growth") == rows
    past.load("--force")
    assert past.stored() == hashes
    assert pick(project.cypher(CHANGES), "position path") == [(1, "app/alone.c"), (2, "leaf.h")]
    project.run("drop", project.name)
    assert project.cypher("MATCH (node {graph: $graph}) RETURN node") == []


def test_commits_go_when_another_folder_is_loaded(past, project):
    past.of(HEAVIER)
    past.history()
    project.run("load", project.write({"other/app/alone.c": ""}) / "other")
    assert past.stored() == []


def test_a_second_run_measures_only_what_is_new(past, project, measured):
    hashes = past.of(HEAVIER, {"leaf.h": ""})
    past.history("HEAD~..")
    assert measured() == hashes[2:]
    first = past.history()
    assert (measured(), first["totals"]["added"]) == (hashes[:2], 2)
    assert (past.history()["rows"], measured()) == (first["rows"], [])

    hashes += past.commit({"app/new.c": '#include "core.h"'})
    assert past.load().history()["totals"]["added"] == 1
    assert measured() == hashes[2:]  # The first of them shows that the stored figures still hold.
    assert pick(project.graph.query("trend").rows, "commit earlier_load") == [
        (each, False) for each in hashes
    ]


def test_figures_of_other_flags_are_measured_again(past, project):
    hashes = past.of(HEAVIER, {"leaf.h": ""})
    before = past.rows("bytes")
    past.compiler = "cc -DTOOL="
    past.load()
    assert pick(project.graph.query("trend").rows, "earlier_load") == [True] * 3
    answer = past.history("HEAD~2..")
    assert "were measured again" in str(answer["notes"])
    assert pick(project.graph.query("trend").rows, "earlier_load") == [True, False, False]
    assert before != past.rows("bytes") == past.loaded_sizes(hashes)


def test_flags_that_matter_only_to_an_old_commit_are_noticed(past):
    hashes = past.of({"app/alone.c": '#ifdef OLD\n#include "big.h"\n#endif\n'}, {"app/alone.c": ""})
    before = past.rows("bytes")
    past.compiler = "cc -DOLD"
    assert before != past.load().rows("bytes") == past.loaded_sizes(hashes)


def test_a_changed_generated_file_is_noticed_and_a_gap_is_tried_again(past):
    old = {"app/alone.c": '#include "build/old.h"\n', "leaf.h": '#include "build/config.h"\n'}
    write(past.folder, {"build/config.h": ""})
    hashes = past.of(old, {"app/alone.c": ""}, {"notes": ""}, {"notes": "more"})
    assert not past.history()["complete"]
    for generated in ("build/old.h", "build/config.h"):
        write(past.folder, {generated: "int generated;"})
        answer = past.load("--force").history()
        assert (answer["complete"], pick(answer["rows"], "bytes")) == (True, past.loaded_sizes(hashes))


def test_no_commit_is_lost_to_an_empty_range_a_detached_head_or_dates_out_of_order(past, monkeypatch):
    hashes = past.commit(BASE)
    git(past.folder, "checkout", "-q", "--detach")
    for year in (2024, 2022, 2021):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-01-01T00:00:00Z")
        hashes += past.commit({"notes": str(year)})
    past.load().history()
    past.history("HEAD~2")
    past.history(git(past.folder, "commit-tree", "-m", "unrelated", "HEAD^{tree}"), "--since", "2099-01-01")
    assert past.stored() == hashes


def test_an_interrupted_run_keeps_what_it_had(past, project, endpoint, measured):
    def interrupt(step, done, total):
        if (step, done) == ("Reading commits", 2):
            raise KeyboardInterrupt

    hashes = past.of(HEAVIER, {"leaf.h": ""}, {"big.h": ""})
    with incgraph.connect(endpoint, progress=interrupt) as database, pytest.raises(KeyboardInterrupt):
        database.graph(project.name).history()
    assert past.stored() == hashes[:2]
    assert pick(project.cypher(CHANGES), "path") == ["app/alone.c"]
    measured()
    assert (past.rows("commit"), measured()) == (hashes, hashes[2:])


def test_a_run_stores_nothing_in_a_graph_that_was_dropped_meanwhile(past, project, endpoint):
    def drop(step, done, total):
        if (step, done) == ("Reading commits", 1):
            project.database.drop(project.name)

    past.of(HEAVIER)
    with (
        incgraph.connect(endpoint, progress=drop) as database,
        pytest.raises(incgraph.InputError, match="dropped"),
    ):
        database.graph(project.name).history()
    assert past.stored() == []


def test_a_rewritten_branch_loses_its_old_commits_but_a_shorter_range_loses_none(past):
    hashes = past.of(HEAVIER, {"leaf.h": ""})
    past.history()
    past.history("HEAD~")
    assert past.stored() == hashes
    git(past.folder, "reset", "-q", "--hard", "HEAD~")
    assert "Removed 1 stored commit" in str(past.history()["notes"])
    git(past.folder, "commit", "-q", "--amend", "-m", "reworded")
    assert past.rows("commit") == past.stored() == [hashes[0], git(past.folder, "rev-parse", "HEAD")]


def test_a_renamed_file_has_its_earlier_commits(past, project):
    view = BASE["ui/view.h"] + "int more;\n"
    renamed = {"ui/view.h": None, "ui/scene.h": view, "app/main.c": '#include "ui/scene.h"\n'}
    past.of({"ui/view.h": view}, renamed)
    past.history()
    expected = [(1, "ui/scene.h"), (2, "app/main.c"), (2, "ui/scene.h")]
    assert pick(project.cypher(CHANGES), "position path") == expected
    past.load("--force")
    assert pick(project.cypher(CHANGES), "position path") == expected


def test_the_canned_queries_answer_from_the_stored_commits(past, project):
    past.of(*({name: BASE[name] + "\n" * n for name in ("core.h", "leaf.h", "ui/view.h")} for n in (1, 2)))
    assert "Run: incgraph history" in str(project.json("queries", "churn", "--run")["notes"])
    past.history()
    keys = "path commits churn"
    assert project.rows("queries", "churn", "--run", keys=keys) == project.rows(
        "hotspots", "--by", "churn", keys=keys
    )
    assert project.rows("queries", "together", "--run", keys="path other commits share") == [
        ("core.h", "ui/view.h", 3, 1.0),
        ("leaf.h", "ui/view.h", 3, 1.0),
    ]
