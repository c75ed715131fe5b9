"""What `review` counts as growth, how it divides that among its rows, and when a bound fails."""

import pytest

from changes.branch import BASE, CMAKE_START, RANGE, size
from repositories import commit

pytestmark = pytest.mark.tools

BIG = '#include "big.h"\n'
NEW_TEST = {"tests/new.c": BIG}
BROKEN = "#error not yet\n#include <stdio.h>\n"
both_loads = pytest.mark.parametrize("flags", [(), ("--exact",)], ids=["scan", "exact"])


@both_loads
def test_a_header_that_is_renamed_to_a_source_is_a_new_source(branch, flags):
    base = BASE | {"spare.h": "int spare;\n" * 200}
    answer = branch.make({"spare.h": None, "spare.c": base["spare.h"]}, *flags, base=base).review()
    assert answer["causes"] == [("new source", "spare.c", 2200)]
    assert answer["sizes"] == (branch.size_of("main"), branch.size_of("topic"))
    assert branch.review(revisions="topic..main")["causes"] == [("deleted source", "spare.c", -2200)]


@both_loads
def test_a_source_that_is_renamed_to_a_header_is_a_deleted_source(branch, flags):
    change = {"app/alone.c": None, "app/alone.h": BASE["app/alone.c"]}
    assert (
        "no compile command, so not counted: app/alone.c"
        in branch.make(change, *flags).review()["warnings"][-1]
    )
    head_size, base_size = branch.size_of("topic"), branch.size_of("main")
    answer = branch.review()
    assert answer["causes"] == [("deleted source", "app/alone.c", -size("app/alone.c", "leaf.h"))]
    assert answer["sizes"] == (base_size, head_size)


@pytest.mark.parametrize(
    ("before", "after", "is_new"),
    [
        ("add_library(x a.c) # sub/a.c", "add_library(x a.c sub/a.c)", True),
        ("add_library(x a.c)", "add_library(x a.c ${PROJECT_SOURCE_DIR}/sub/a.c)", True),
        ("file(GLOB all sub/*.c)\nadd_library(x a.c ${all})", "add_library(x a.c sub/a.c)", False),
        ("add_library(x a.c sub/a.c)", "set(n a)\nadd_library(x a.c sub/${n}.c)", False),
        ("set(n a)\nadd_library(x a.c sub/${n}.c)", "add_library(x a.c sub/a.c)", False),
        ("add_subdirectory(sub)", "add_subdirectory(sub)\nset_property(SOURCE sub/a.c PROPERTY A 1)", False),
    ],
)
def test_a_source_that_the_base_has_but_does_not_list_is_new(branch, before, after, is_new):
    base = {"CMakeLists.txt": CMAKE_START + before, "a.c": " " * 100, "sub/a.c": " " * 300}
    if "add_subdirectory" in before:
        base["sub/CMakeLists.txt"] = "add_library(x a.c ../a.c)"
    answer = branch.make_with_cmake({"CMakeLists.txt": CMAKE_START + after}, base).review()
    assert answer["sizes"] == (100 if is_new else 400, 400)
    assert ("only the head's build files list them: sub/a.c" in str(answer["warnings"])) == is_new
    assert "Other flags or targets are not measured" in str(answer["warnings"])


def test_the_rows_add_up_with_new_sources_apart_from_heavier_ones(branch):
    """Two lines bring one header into main.c, so neither costs anything alone. And main.c is renamed."""
    base = BASE | {"extra.h": " " * 700}
    extra = '#include "extra.h"\n'
    change = NEW_TEST | {
        "app/main.c": None,
        "a.c": BASE["app/main.c"] + extra,
        "ui/view.h": BASE["ui/view.h"] + extra,
        "app/alone.c": "int alone;\nint more;\n",
    }
    answer = branch.make(change, "--exact", base=base).review()
    assert answer["causes"] == [
        ("added", "a.c", 700),
        ("removed", "app/alone.c", -size("leaf.h")),
        ("edited", "a.c", len(extra)),
        ("edited", "ui/view.h", len(extra)),
        ("edited", "app/alone.c", -len('#include "leaf.h"\n')),
        ("new source", "tests/new.c", len(BIG) + size("big.h")),
    ]
    totals = answer["totals"]
    assert totals["new_bytes"] == len(BIG) + size("big.h")
    assert totals["heavier_bytes"] == branch.size_of("topic") - branch.size_of("main") - totals["new_bytes"]


def test_the_bound_on_heavier_sources_ignores_new_and_deleted_ones(project, branch):
    base = {".gitignore": "build/", "a.c": " " * 1000, "old.c": "x" * 5000}
    branch.make({"a.c": " " * 1020, "new.c": "y" * 9000}, base=base)
    assert project.run("review", RANGE, "--max-growth", "2%").status == 1
    assert project.run("review", RANGE, "--max-heavier", "0.34%").status == 0
    commit(branch.folder, {"old.c": None, "new.c": None})
    branch.size_of("main")
    assert project.run("review", RANGE, "--max-growth", "0", "--max-heavier", "2%").status == 0
    outcome = project.run("review", RANGE, "--max-growth", "0", "--max-heavier", "1.99%")
    assert (outcome.status, "(+20, +2.00%): over the bound of 1.99%" in outcome.out) == (1, True)


@both_loads
def test_filters_take_sources_out_of_the_figures(project, branch, flags):
    before, after = branch.make(NEW_TEST | {"ui/view.h": BASE["ui/view.h"] + "\n"}, *flags).review()["sizes"]
    answer = branch.review("--exclude", "tests/", "--max-growth", "2%")
    assert (answer["sizes"], answer["causes"]) == ((before, before + 1), [("edited", "ui/view.h", 1)])
    assert branch.review("--only", "app/")["causes"] == [("other", None, 1)]
    assert branch.review("--only", "ui/")["sizes"] == (before, after)
    assert project.run("review", RANGE, "--only", "ui/", "--max-growth", "2%").status == 1
    answer = branch.load("--exclude", "tests/").review()
    assert (answer["sizes"], "tests/new.c" in str(answer.get("warnings"))) == ((before, before + 1), False)


def test_a_unity_file_and_a_precompiled_header_count_if_a_kept_source_needs_them(branch):
    plan = (
        CMAKE_START + "set(CMAKE_UNITY_BUILD ON)\nadd_library(x src/a.c src/b.c)\nadd_library(t tests/t.c)\n"
    )
    plan += "target_precompile_headers(x PRIVATE src/pch.h)\n"
    code = ["src/a.c", "src/b.c", "src/pch.h", "tests/t.c"]
    change = {"src/a.c": "\n", "src/pch.h": "\n" * 20, "tests/t.c": "\n" * 300}
    branch.make_with_cmake(change, dict.fromkeys(code, "") | {"CMakeLists.txt": plan})
    before, after = branch.review("--only", "src/")["sizes"]
    assert after - before == 21


@pytest.mark.parametrize("bound", ["--max-growth", "--max-heavier"])
@pytest.mark.parametrize("include", ['#include "leaf.h"\n', '#define H "leaf.h"\n#include H\n'])
def test_a_changed_unit_that_fails_at_both_ends_passes_no_gate(project, branch, bound, include):
    base = BASE | {"app/alone.c": BROKEN + include}
    branch.make({"leaf.h": BASE["leaf.h"] + "\n"}, "--exact", "--system", base=base)
    assert "app/alone.c cannot be preprocessed at either end" in project.error("review", RANGE, bound, "50%")
    before, after = branch.review(bound, "50%", "--exclude", "app/alone.c")["sizes"]
    assert after - before == 2


def test_the_scan_of_a_unit_that_fails_at_both_ends_does_not_dwarf_the_growth_of_others(project, branch):
    base = {".gitignore": "build/", "a.c": " " * 1000, "broken.c": '#error no\n#include "huge.h"\n'}
    branch.make({"a.c": " " * 1500}, "--exact", base=base | {"huge.h": " " * 100_000})
    outcome = project.run("review", RANGE, "--max-growth", "2%")
    assert (outcome.status, "+50.00%" in outcome.out, "Left out of both ends" in outcome.out) == (
        1,
        True,
        True,
    )


def test_the_size_of_an_incomplete_end_is_called_no_bound(branch):
    """Without the generated header, the base takes a branch that its build did not."""
    old = '#include "config.h"\n#ifndef SMALL\n' + BIG + "#endif\n"
    answer = branch.make({"app/alone.c": ""}, "--exact", base=BASE | {"app/alone.c": old}).review()
    [warning] = [warning for warning in answer["warnings"] if warning.startswith("The base is incomplete")]
    assert ("too low or too high" in warning, "bound" in warning) == (True, False)


def test_review_keeps_to_the_tolerance_of_the_baseline(project, branch):
    rules = 'baseline = "b.json"\n[[rule]]\nname = "b"\ntype = "budget"\nfiles = "big.h"\nmax_expanded = 9\n'
    branch.make({"big.h": BASE["big.h"] + "// Comment.\n"}, base=BASE | {"incgraph.toml": rules})
    branch.size_of("main")
    for tolerance, violations in (("1%", 0), ("0.5%", 1)):
        project.run("check", "--update-baseline", "--tolerance", tolerance)
        assert branch.review()["totals"]["violations"] == violations
