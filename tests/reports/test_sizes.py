"""What size reports say of themselves: scans, partial graphs, and measured or estimated seconds."""

import json
import subprocess

import pytest

from incgraph.facts import Compilation, Effect, File, Include, Known, Opened, Problem, Timing
from scenario import pick

GAP = Problem("missing-include", "a.c", "", "", Effect.HIDES)
SIZES = [File("a.c", bytes=100), File("b.c", bytes=100), File("m.h", bytes=100), File("arm.h", bytes=800)]
SCAN = [
    *SIZES,
    Include("a.c", "m.h", 1, conditional=False),
    Include("m.h", "arm.h", 2, conditional=True),
    Include("b.c", "x.h", 1, conditional=False),
    File("x.h", bytes=7),
]
BUILD = [
    *SIZES,
    "a.c -> m.h",
    "b.c -> m.h",
    "m.h -> arm.h",
    Compilation(0, "a.c", "a.o"),
    Compilation(1, "b.c", "b.o"),
]
SIZE_REPORTS = [("cuts",), ("hotspots", "--by", "cost"), ("whatif", "--remove", "a.c:m.h")]


@pytest.mark.parametrize("command", SIZE_REPORTS)
def test_a_scans_sizes_open_with_a_warning_and_are_no_lower_bound(project, command):
    project.load(*SCAN, GAP)
    notes = project.json(*command)["notes"]
    assert "--exact" in notes[0]
    assert "incomplete" in notes[-1]
    assert "lower bound" not in " ".join(notes)
    shown = project.run(*command)
    assert "--exact" in shown.err or shown.out.index("--exact") < shown.out.index(
        "m.h" if len(command) < 2 else "path"
    )


def test_only_sources_that_were_scanned_bring_the_warning(project):
    a_known = [Compilation(0, "a.c", "a.o", Known.FILES), Opened("m.h", 1)]
    project.load(*SCAN, *a_known, Compilation(1, "b.c", "b.o"))
    assert project.graph.cuts().warnings[0].startswith("For 1 of 2 sources")
    project.load(*SCAN, *a_known, Compilation(1, "b.c", "b.o", Known.FILES), Opened("x.h", 2))
    report = project.graph.cuts()
    assert (report.warnings, pick(report.rows, "to saved_bytes marks")) == (
        [],
        [("m.h", 100, []), ("x.h", 7, [])],
    )


@pytest.mark.parametrize("at_load", [True, False])
def test_a_saving_that_hangs_on_a_conditional_include_is_marked(project, at_load, monkeypatch):
    monkeypatch.setattr("incgraph.graph.costs._CHEAP", 0)
    project.load(
        *SCAN, Include("arm.h", "deep.h", 1, conditional=False), File("deep.h", bytes=50), costs=at_load
    )
    assert project.rows("cuts", keys="to saved_bytes unconditional_bytes marks") == [
        ("m.h", 950, 100, ["hangs on a conditional"]),
        ("arm.h", 850, 0, ["conditional"]),
        ("deep.h", 50, 0, ["hangs on a conditional"]),
        ("x.h", 7, None, []),
    ]


@pytest.mark.parametrize(
    ("gap", "mark"), [(GAP, "upper bound on known files"), ("b.c ~> x.h", "no bound: routes unknown")]
)
def test_a_partial_graphs_cuts_are_marked_and_keep_their_keys(project, gap, mark):
    project.load("a.c -> m.h", gap)
    assert project.rows("cuts", keys="from to line saved_bytes sources marks") == [
        ("a.c", "m.h", None, 1, 1, [mark])
    ]


@pytest.mark.parametrize(
    ("timings", "seconds", "basis"),
    [
        ([Timing("a.o", 2.0)], 1.6, "estimated"),
        ([Timing("a.o", 1.9, {"m.h": 0.5, "arm.h": 0.25, "no node.h": 1})], 0.25, "measured"),
        ([Timing("a.o", 2.0), Timing("b.o", 1.9, {"arm.h": 0.25})], 1.85, "partly estimated"),
    ],
)
def test_seconds_say_how_they_are_known(project, timings, seconds, basis):
    project.load(*BUILD, *timings)
    assert ("arm.h", seconds, basis) in project.rows("hotspots", keys="path seconds basis")
    assert ("arm.h", seconds, basis) in project.rows("cuts", "--by", "seconds", keys="to saved_seconds basis")
    answer = project.json("whatif", "--remove", "m.h:arm.h")
    assert (answer["totals"]["saved_seconds"], answer["totals"]["untimed_units"]) == (
        seconds,
        2 - len(timings),
    )
    assert f"{seconds:.2f} s ({basis})" in answer["notes"][0]
    assert any("no recorded time" in note for note in answer["notes"]) == (len(timings) == 1)


def test_seconds_rank_otherwise_than_bytes(project):
    files = [File("big.h", bytes=900), File("slow.h", bytes=9), Compilation(0, "a.c", "a.o")]
    project.load(
        "a.c -> big.h", "a.c -> slow.h", *files, Timing("a.o", 5, {"big.h": 1, "slow.h": 3}), Timing("a.o", 6)
    )
    assert project.rows("hotspots", "--by", "cost") == project.rows("cuts", keys="to") == ["big.h", "slow.h"]
    assert project.rows("hotspots", "--by", "seconds", keys="path own_seconds") == [
        ("slow.h", 3),
        ("big.h", 1),
    ]
    assert project.rows("cuts", "--by", "seconds", keys="to") == ["slow.h", "big.h"]
    assert pick(project.graph.query("units", {"paths": ["big.h"]}).rows, "object seconds") == [("a.o", 6)]


def test_with_no_times_the_error_says_how_to_get_them(project):
    project.load(*BUILD)
    for command in "hotspots", "cuts":
        error = project.error(command, "--by", "seconds")
        assert "ninja" in error
        assert "-ftime-trace" in error
        assert not [key for key in project.json(command)["rows"][0] if "seconds" in key]
    assert "No times" in project.graph.query("seconds").rows[0]["path"]


@pytest.mark.tools
def test_deleting_the_best_cut_saves_what_was_predicted_where_units_differ_in_flags(project):
    entries = [("x.c", "-DA"), ("y.c", "-DB"), ("z.c", "-DC"), ("z.c", "-DB")]
    root = project.write(
        {
            **{source: '#include "common.h"\n' for source, _ in entries},
            "common.h": '#include "core.h"\n#ifdef B\n#include "b.h"\n#endif\n',
            "core.h": '#ifdef A\n#include "a.h"\n#endif\n#include "heavy.h"\n',
            "a.h": "int a;\n" * 300,
            "b.h": '#include "heavy.h"\n',
            "heavy.h": "#pragma once\n" + "int heavy;\n" * 100,
        }
    )
    commands = [
        {"directory": str(root), "file": source, "arguments": ["gcc", flag, "-c", source, "-o", f"{at}.o"]}
        for at, (source, flag) in enumerate(entries)
    ]
    project.write({"compile_commands.json": json.dumps(commands)})

    def cuts():
        project.database.load(root / "compile_commands.json", root=root, exact=True, graph=project.name)
        return project.graph.cuts()

    def compilers_total():
        opened = {source: set() for source, _ in entries}
        for source, flag in entries:
            opened[source] |= {
                *subprocess.check_output(["gcc", flag, "-MM", source], cwd=root, text=True).split()[1:]
            }
        return sum((root / path).stat().st_size for paths in opened.values() for path in paths)

    for _ in range(3):
        before, size = cuts(), compilers_total()
        best = before.rows[0]
        lines = (root / best["from"]).read_text().splitlines(keepends=True)
        lines[best["line"] - 1] = " " * (len(lines[best["line"] - 1]) - 1) + "\n"  # The file keeps its size.
        (root / best["from"]).write_text("".join(lines))
        assert (before.totals["expanded"], best["saved_bytes"]) == (size, size - compilers_total())


def test_a_row_that_no_timed_unit_reads_has_no_seconds(project):
    facts = ["timed.c -> a.h", "x.c -> b.h", "y.c -> b.h", Timing("timed.c.o", 2)]
    facts += [File(name, bytes=100) for name in ("timed.c", "x.c", "y.c", "a.h", "b.h")]
    facts += [Compilation(number, name, name + ".o") for number, name in enumerate(["timed.c", "x.c", "y.c"])]
    project.load(*facts)
    for by in ("dependents", "cost", "seconds"):
        assert dict(project.rows("hotspots", "--by", by, keys="path seconds")) == {"a.h": 1, "b.h": None}
    assert dict(project.rows("cuts", keys="from saved_seconds")) == {"timed.c": 1, "x.c": None, "y.c": None}
    for report in (["whatif", "--remove", "x.c:b.h"], ["pch", "--by", "bytes"]):
        answer = project.json(*report)
        assert (answer["rows"][0]["saved_seconds"], answer["totals"]["saved_seconds"]) == (None, None)
    assert project.graph.whatif("x.c:b.h", "timed.c:a.h").totals["saved_seconds"] == 1
    assert "0.00" not in project.run("hotspots").out
