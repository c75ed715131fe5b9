"""Scenarios that generated graphs do not reach."""

import shutil
import subprocess

import pytest

from incgraph.facts import Effect, File, Include, Problem, external_key
from scenario import EXAMPLE, pick

VECTOR = external_key("vector")
REPORTS = [
    ["impact", "b.h"],
    ["deps", "a.c"],
    ["why", "a.c", "b.h"],
    ["whatif", "--remove", "a.c:b.h"],
    ["cypher", "RETURN 1"],
    *([name] for name in ("hotspots", "cycles", "cuts", "pch", "unused", "folders", "doctor")),
]


@pytest.mark.parametrize("command", REPORTS, ids=lambda command: command[0])
def test_only_an_incomplete_graph_calls_its_answers_lower_bounds(project, command):
    project.load("a.c -> b.h")
    assert project.json(*command)["complete"] is True
    assert "lower bound" not in project.run(*command).out
    project.load("a.c -> b.h", Problem("truncated", "b.h", "", "", Effect.HIDES))
    assert project.json(*command)["complete"] is False
    for format in ("table", "json", "markdown"):
        assert "lower bound" in project.run(*command, "--format", format).out
    assert "lower bound" in project.run(*command, "--format", "csv").err


def test_a_line_with_two_meanings_makes_answers_upper_bounds(project):
    project.load("a.c -> b.h", Problem("two-meanings", "a.c", "", "", Effect.OVERSTATES, line=3))
    assert "upper bound" in project.run("impact", "b.h").out
    assert project.rows("doctor", keys="problem path line") == [("two-meanings", "a.c", 3)]


def test_a_diff_is_incomplete_if_the_older_graph_is(project):
    project.load("a.c ~> b.h", graph="partial")
    project.load("a.c -> b.h")
    assert project.json("diff", "partial", project.name)["complete"] is False


def test_why_prefers_direct_includes_and_marks_an_unknown_route(project):
    project.load("a.c -> b.h", "b.h ~> c.h")
    assert project.rows("why", "a.c", "c.h", keys="to evidence") == [("b.h", "stated"), ("c.h", "reaches")]
    assert project.rows("why", "a.c", "a.c") == project.rows("why", "c.h", "a.c") == []


def test_a_depth_leaves_out_files_at_an_unknown_distance(project):
    project.load("a.h -> b.h", "c.c ~> b.h")
    assert project.rows("impact", "b.h", keys="path distance") == [("a.h", 1), ("c.c", None)]
    assert project.rows("impact", "b.h", "--depth", 5) == ["a.h"]


def test_hotspots_are_the_projects_own_unless_asked(project):
    project.load("a.c -> a.h", f"a.h -> {VECTOR}")
    assert project.rows("hotspots") == project.rows("hotspots", "--by", "cost") == ["a.h"]
    assert project.rows("hotspots", "--external") == ["vector", "a.h"]


def test_rankings_default_to_20_rows_and_lists_to_all(project):
    project.load(*(f"h{number}.h -> base.h" for number in range(30)))
    assert len(project.rows("hotspots")) == 20
    assert len(project.rows("hotspots", "--limit", 0)) == 31
    assert len(project.rows("impact", "base.h")) == 30


def test_filters_apply_before_the_limit(project):
    project.load("app/a.c -> lib/x.h", "app/b.c -> lib/x.h", "test/t.c -> lib/x.h", "test/t.c -> test/t.h")
    assert project.rows("hotspots", "--only", "test/", "--limit", 1) == ["test/t.h"]
    assert project.rows("impact", "x.h", "--exclude", "app/**") == ["test/t.c"]
    assert project.rows("cuts", "--only", "b.*", keys="from") == ["app/b.c"]
    assert project.rows("folders", "--exclude", "app/", keys="from to") == [("test", "lib")]


def test_impact_by_target_counts_sources_and_their_share(project):
    project.load(
        File("a.c", targets=("app", "tests"), objects=("app/a.o", "tests/a.o")),
        File("b.c", targets=("app",), objects=("app/b.o",)),
        *("a.c -> x.h", "b.c -> x.h", "c.c -> x.h", "d.c -> y.h"),
    )
    answer = project.json("impact", "x.h", "--by", "target")
    assert pick(answer["rows"], "target sources share") == [
        ("app", 2, 0.5),
        ("(no target)", 1, 0.25),
        ("tests", 1, 0.25),
    ]
    assert (answer["totals"]["objects"], answer["totals"]["sources_share"]) == (3, 0.75)


def test_cuts_marks_its_lines_and_ranks_an_own_header_last(project):
    project.load(
        *(File(path, bytes=size) for path, size in [("inc/a.h", 900), ("b.h", 50), ("c.h", 40), ("d.h", 30)]),
        Include("a.cpp", "inc/a.h", 1, conditional=False),
        Include("a.cpp", "b.h", 7, conditional=True),
        Include("a.cpp", "c.h", forced=True),
        Include("a.cpp", "d.h", 9, conditional=True),
        Include("a.cpp", "d.h", 4, conditional=False),
    )
    assert project.rows("cuts", keys="to lines marks") == [
        ("b.h", [7], ["conditional"]),
        ("c.h", [], ["forced"]),
        ("d.h", [4, 9], ["on lines 4 and 9"]),
        ("inc/a.h", [1], ["own header"]),
    ]
    assert project.rows("cuts", "--own-headers", keys="to")[0] == "inc/a.h"
    assert "Files with no size, counted as 0: 1" in project.run("cuts").out


def test_cuts_leaves_out_lines_that_are_not_the_projects_to_delete(project):
    project.load(f"a.c -> {VECTOR}", f"{VECTOR} -> {external_key('bits/stl.h')}")
    assert project.rows("cuts", keys="from") == ["a.c"]
    assert project.rows("cuts", "--external", keys="from") == ["a.c", "vector"]


def test_without_sizes_costs_count_files_and_say_so(project):
    project.load("a.c -> x.h", "x.h -> y.h")
    answer = project.json("hotspots", "--by", "cost")
    assert pick(answer["rows"], "path cost") == [("x.h", 2), ("y.h", 1)]
    assert "count files instead of bytes" in answer["notes"][0]


def test_deleting_the_top_cut_saves_exactly_what_was_predicted(project):
    root = shutil.copytree(EXAMPLE, project.folder / "weather")
    project.run("load", root, "--root", root)
    before = project.json("cuts")
    top = before["rows"][0]
    lines = (root / top["from"]).read_text().split("\n")
    lines[top["line"] - 1] = " " * len(lines[top["line"] - 1])  # The includer keeps its own size.
    (root / top["from"]).write_text("\n".join(lines))
    project.run("load", root, "--root", root)
    assert before["totals"]["expanded"] - project.json("cuts")["totals"]["expanded"] == top["saved_bytes"] > 0


def test_whatif_takes_paths_with_colons_and_refuses_an_include_that_is_not_there(project):
    project.load("a:1.c -> x:y.h", "x:y.h -> z.h")
    assert project.rows("whatif", "--remove", "a:1.c:x:y.h", keys="path saved_bytes") == [("a:1.c", 2)]
    assert "does not include z.h directly" in project.error("whatif", "--remove", "a:1.c:z.h")
    assert "FROM:TO" in project.error("whatif", "--remove", "z.h")


def test_pch_leaves_out_conditional_headers_and_overwrites_only_its_own_file(project):
    header = project.folder / "pch.h"
    windows = Include("x.h", external_key("windows.h"), conditional=True)
    project.load("a.c -> x.h", "b.c -> x.h", f"x.h -> {VECTOR}", windows)
    for _ in range(2):
        assert project.rows("pch", "--write", header) == ["vector", "x.h"]
    assert header.read_text().splitlines()[1:] == ["#include <vector>", '#include "x.h"']
    header.write_text("// mine")
    assert "incgraph did not write it" in project.error("pch", "--write", header)
    assert header.read_text() == "// mine"


@pytest.mark.tools
def test_the_written_pch_compiles(project):
    project.run("load", EXAMPLE, "--root", EXAMPLE)
    project.run("pch", "--write", project.folder / "pch.h")
    command = [
        "c++",
        "-std=c++17",
        "-fsyntax-only",
        "-xc++",
        "-I",
        EXAMPLE / "include",
        project.folder / "pch.h",
    ]
    assert "reading.h" in (project.folder / "pch.h").read_text()
    assert subprocess.run(command).returncode == 0
