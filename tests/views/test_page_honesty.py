"""What the page says of figures that it cannot know, and of the verdicts that it is given."""

import json
import re

import pytest
from playwright.sync_api import expect

from incgraph.facts import Compilation, File, Include, Skipped, Timing, external_key
from report_page import look_up, on_both_screens, rows, tiles

TRIALS = [
    {"from": "a.c", "to": "a.h", "line": 1, "action": "declare", "verdict": "proved", "saved_bytes": 90},
    {"from": "a.c", "to": "b.h", "line": 2, "action": "remove", "verdict": "rejected", "reason": "<b>größe"},
]


def load_three_cuts(project):
    sizes = {"a.c": 1, "a.h": 100, "b.h": 20, "c.h": 3}
    includes = (Include("a.c", path, line) for line, path in enumerate(sizes) if line)
    project.load(*(File(path, bytes=size) for path, size in sizes.items()), *includes)


@pytest.mark.tools
@on_both_screens
def test_a_partial_graph_has_bounds_and_no_savings(project, visit, screen):
    project.load("x/a.c -> y/a.h", "x/a.c ~> y/b.h", "y/a.h -> y/c.h", Skipped("z", "unreadable"))
    page = visit(screen=screen)
    assert tiles(page, "#summary") == {
        "Sources": "≥ 1",
        "Headers": "≥ 3",
        "External files": "not known",
        "Includes": "≥ 2",
        "Unknown routes": "1",
        "Known cycles": "0",
        "Sources expand to": "≥ 4 files",
    }
    assert rows(page, "#hotspots") == [
        ["y/c.h", "≥ 2", "≥ 1", "≥ 1"],
        ["y/a.h", "≥ 1", "≥ 1", "≥ 1"],
        ["y/b.h", "≥ 1", "≥ 1", "≥ 1"],
    ]
    assert sorted(rows(page, "#cuts")) == [["x/a.c", "y/a.hown header"], ["y/a.h", "y/c.h"]]
    assert page.locator("#folders td a").all_text_contents() == ["≥1", "≥1"]
    assert page.locator("#treemap option").all_text_contents() == ["dependents"]
    look_up(page, "c.h")
    assert tiles(page, "#file") == {"Dependents": "≥ 2", "Sources reaching it": "≥ 1"}
    assert rows(page, ".rebuilds") == [["x/a.c", "≤ 2", "Why"]]
    page.keyboard.press("Escape")
    page.get_by_label("Estimate costs and savings").check()
    expect(page.locator("#cuts tbody tr").first).to_contain_text("≈ 1 file")


@pytest.mark.tools
def test_no_cost_without_a_size_and_no_cycle_of_the_system(project, visit):
    vector, bits, hook = map(external_key, ["vector", "bits/vector.h", "hook.h"])
    project.load(
        *(File(path, bytes=size) for path, size in [("a.c", 999_999), ("a.h", 99_960), ("b.h", 999)]),
        *(Include(*pair) for pair in [("a.c", vector), (vector, bits), (bits, vector)]),
        *(Include(*pair) for pair in [("a.c", "a.h"), ("a.h", hook), (hook, "a.h"), ("a.c", "b.h")]),
    )
    page = visit(at="#external&sort=header")
    assert {row[0]: row[-2:] for row in rows(page, "#hotspots")} == {
        "a.h": ["100 kB", "100 kB"],
        "b.h": ["999 B", "999 B"],
        **{path: ["", ""] for path in ("bits/vector.h", "hook.h", "vector")},
    }
    assert rows(page, "#cycles") == [["2", "a.h → hook.h → a.h"]]
    assert tiles(page, "#summary")["Cycles"] == "1"
    look_up(page, "vector")
    assert tiles(page, "#file") == {"Size": "not known", "Dependents": "2", "Sources reaching it": "1"}
    page.keyboard.press("Escape")
    look_up(page, "a.c")
    assert tiles(page, "#file")["Size"] == "1.0 MB"


@pytest.mark.tools
def test_a_time_that_the_build_did_not_record_is_blank(project, visit):
    facts = ["timed.c -> a.h", "untimed.c -> b.h", Timing("timed.c.o", 2)]
    facts += [File(name, bytes=100) for name in ("timed.c", "untimed.c", "a.h", "b.h")]
    facts += [Compilation(number, name, name + ".o") for number, name in enumerate(["timed.c", "untimed.c"])]
    project.load(*facts)
    page = visit()

    def times(table):
        return {row[0]: [cell for cell in row if re.search(r"\d m?s$", cell)] for row in rows(page, table)}

    assert times("#hotspots") == {"a.h": ["≈ 1.0 s"], "b.h": []}
    assert times("#cuts") == {"timed.c": ["≈ 1.0 s"], "untimed.c": []}
    look_up(page, "b.h")
    assert times(".rebuilds") == {"untimed.c": []}
    assert not re.search(r"\d m?s\b", " ".join(tiles(page, "#file").values()))


@pytest.mark.tools
@on_both_screens
def test_each_cut_has_its_verdict(project, visit, screen):
    load_three_cuts(project)
    project.write({"fix.json": json.dumps({"graph": project.name, "rows": TRIALS})})
    page = visit("--fixes", project.folder / "fix.json", screen=screen)
    assert {row[0]: row[-1] for row in rows(page, "#cuts")} == {
        "a.c:1": "proved declare, saves 90 B",
        "a.c:2": "rejected remove<b>größe",
        "a.c:3": "untried",
    }
    assert page.locator(".warning").count() == 0


def test_verdicts_on_other_code_are_doubted(project):
    load_three_cuts(project)
    trials = [TRIALS[0] | {"line": 7}, TRIALS[1] | {"to": "gone.h"}]
    project.write({"fix.json": json.dumps({"graph": "other", "stale": True, "rows": trials})})
    warnings = project.graph.report(project.folder / "a.html", fixes=project.folder / "fix.json")
    doubts = ['another graph, "other"', "stale", "Left out: 1 verdict", "on another line"]
    assert [doubt in warning for doubt, warning in zip(doubts, warnings, strict=True)] == [True] * 4


def test_a_verdict_on_a_system_header_finds_its_line(project):
    header = external_key("/usr/include/c++/12/sstream")
    project.load(File("a.c", bytes=1), File(header, bytes=9), Include("a.c", header, 1))
    project.write({"fix.json": json.dumps({"rows": [TRIALS[0] | {"to": "sstream"}]})})
    assert project.graph.report(project.folder / "a.html", fixes=project.folder / "fix.json") == []
    assert '"fixes":{"0":{"verdict":"proved"' in (project.folder / "a.html").read_text("utf-8")


def test_the_same_input_gives_the_same_page_however_the_verdicts_were_saved(project):
    pages = set()
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        load_three_cuts(project)
        text = json.dumps({"rows": TRIALS}, indent=1, ensure_ascii=False).replace("\n", "\r\n")
        (project.folder / "fix.json").write_bytes(text.encode(encoding))
        project.graph.report(project.folder / "a.html", fixes=project.folder / "fix.json")
        pages.add(re.sub(r'"loaded":"[^"]+"', "", (project.folder / "a.html").read_text("utf-8")))
    assert len(pages) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("from,to\n", "not JSON"),
        ("[]", "it is no object"),
        ('{"rows": [{"from": "a.c", "to": "a.h"}]}', "rows.0.verdict"),
    ],
)
def test_a_file_that_is_no_fix_run_is_refused_by_name(project, text, cause):
    load_three_cuts(project)
    project.write({"fix.json": text} if text else {})
    error = project.error("report", project.folder / "a.html", "--fixes", project.folder / "fix.json")
    assert "fix.json: " in error and cause in error
    assert not (project.folder / "a.html").exists()
