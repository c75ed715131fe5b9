"""`review`, against full loads of both ends."""

import json
import random
import subprocess

import pytest

from changes.branch import BASE, LAYERS, RANGE, UPWARDS, size
from files import write
from incgraph import readers
from repositories import commit, git

pytestmark = pytest.mark.tools


@pytest.mark.parametrize("flags", [(), ("--exact",), ("--exact", "--system")])
def test_lines_have_their_bytes_and_totals_equal_two_loads(branch, flags):
    change = {"app/alone.c": '#include "big.h"\n', "ui/view.h": '#pragma once\n#include "big.h"\n'}
    answer = branch.make(change, *flags).review()
    assert answer["lines"] == [
        ("added", "app/alone.c", 1, "big.h", size("big.h")),
        # A scan takes main.c to reach big.h through core.h as well.
        ("added", "ui/view.h", 2, "big.h", size("big.h") if flags else 0),
        ("removed", "app/alone.c", 1, "leaf.h", size("leaf.h")),
    ]
    assert answer["totals"]["sources"] == 2
    assert answer["sizes"] == (branch.size_of("main"), branch.size_of("topic"))


@pytest.mark.parametrize("flags", [(), ("--exact",)])
def test_new_deleted_and_renamed_files(branch, flags):
    change = {
        "new/extra.h": '#include "../big.h"\n',
        "ui/view.h": None,
        "app/main.c": '#include "kernel.h"\n#include "new/extra.h"\n',
        "core.h": None,
        "kernel.h": BASE["core.h"],
        "app/tool.c": '#define TOOL\n#include "kernel.h"\n',
        "app/alone.c": None,
        "moved/single.c": BASE["app/alone.c"],
    }
    answer = branch.make(change, *flags).review()
    assert {line[:4] for line in answer["lines"]} == {
        ("added", "app/main.c", 2, "new/extra.h"),
        ("added", "new/extra.h", 1, "big.h"),
        ("removed", "app/main.c", 2, "ui/view.h"),
    }
    assert answer["complete"]
    assert answer["sizes"] == (branch.size_of("main"), branch.size_of("topic"))
    branch.size_of("main")
    assert (branch.review()["sizes"], branch.review()["lines"]) == (answer["sizes"], answer["lines"])


def test_only_the_sources_that_a_change_can_affect_are_read(branch, monkeypatch):
    asked, read = [], readers.read
    branch.make({"ui/view.h": '#include "big.h"\n'}, "--exact")
    with monkeypatch.context() as patch:
        patch.setattr(
            readers, "read", lambda paths, options: asked.append(options.sources) or read(paths, options)
        )
        sizes = branch.review()["sizes"]
    assert asked == [{str(branch.folder / "app/main.c")}] * 2
    assert sizes == (branch.size_of("main"), branch.size_of("topic"))


def test_seconds_binaries_and_tests_of_a_ninja_build(project, branch):
    plan = """cmake_minimum_required(VERSION 3.16)
        project(shop C)
        enable_testing()
        include_directories(.)
        add_library(tool app/tool.c)
        add_executable(shop main.c)
        target_link_libraries(shop tool)
        add_executable(other main.c)
        add_test(NAME smoke COMMAND shop)
        add_test(NAME unrelated COMMAND other)"""
    base = BASE | {"CMakeLists.txt": plan, "main.c": "int main(void) { return 0; }", "extra.h": " " * 5000}
    git(commit(branch.folder, base), "checkout", "-qb", "topic")
    commit(branch.folder, {"app/tool.c": BASE["app/tool.c"] + '#include "extra.h"\n'})
    for command in "cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "ninja -C build":
        subprocess.run(command.split(), check=True, capture_output=True)
    log = (branch.folder / "build/.ninja_log").read_text().splitlines()
    start, end = map(int, next(line for line in log if "tool.c.o" in line).split()[:2])
    project.run("load", "build", "--exact")
    answer = branch.review()
    totals, row = answer["totals"], answer["rows"][0]
    assert (totals["seconds"], totals["binaries"], totals["tests"]) == (
        (end - start) / 1000,
        ["shop", "tool"],
        ["smoke"],
    )
    share = 5000 / sum(
        len((branch.folder / name).read_bytes())
        for name in ["app/tool.c", "core.h", "leaf.h", "big.h", "extra.h"]
    )
    assert (row["seconds"], row["basis"]) == (pytest.approx(share * totals["seconds"], abs=1e-5), "estimated")
    commit(branch.folder, {"CMakeLists.txt": plan + "\n"})
    assert "anything may rebuild" in project.run("review", RANGE).out


def test_asking_whether_a_header_exists_adds_no_line_and_breaks_no_rule(branch):
    branch.compiler = "clang"
    change = {"leaf.h": '#if __has_include("app/about.h")\n#endif\n'}
    answer = branch.make(
        change, "--exact", base=BASE | {"incgraph.toml": LAYERS, "app/about.h": "12"}
    ).review()
    assert (answer["lines"], answer["totals"]["violations"]) == ([], 0)
    assert answer["sizes"] == (branch.size_of("main"), branch.size_of("topic"))


# Only a compiler knows the value of a character constant with several characters.
HANDED_OVER = "#if 'ab'\n#endif\n"
SYSTEM = "#include <stdio.h>\n"


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", [(), ("--ask-compiler",)])
def test_a_comment_in_a_unit_that_is_handed_over_grows_it_by_its_length(branch, compiler, flags):
    branch.compiler = compiler
    base = BASE | {"leaf.h": BASE["leaf.h"] + HANDED_OVER + SYSTEM}
    branch.make({"leaf.h": base["leaf.h"] + "// why\n"}, "--exact", "--system", *flags, base=base)
    assert flags or "Handed to the compiler: 3 of 3" in branch.summary
    answer = branch.review("--max-growth", "1%")
    before, after = answer["sizes"]
    assert (after - before, answer["complete"], answer["lines"]) == (3 * len("// why\n"), True, [])
    assert answer["sizes"] == (branch.size_of("main"), branch.size_of("topic"))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_unit_that_is_handed_over_at_one_end_has_the_sizes_of_two_loads(branch, compiler):
    branch.compiler = compiler
    change = {
        "app/main.c": HANDED_OVER + SYSTEM + '#include "core.h"\n#include "new/extra.h"\n',
        "new/extra.h": '#include "../big.h"\n',
        "ui/view.h": None,
    }
    from_head = branch.make(change, "--exact", "--system").review()
    base_size = branch.size_of("main")
    from_base = branch.review()
    assert from_base["complete"] and from_base["lines"] == from_head["lines"]
    assert from_base["sizes"] == from_head["sizes"] == (base_size, branch.size_of("topic"))


@pytest.mark.parametrize("loaded", ["main", "topic"])
@pytest.mark.parametrize("failing", ["base", "head"])
def test_a_unit_that_fails_at_one_end_is_left_out_of_both_and_passes_no_gate(
    branch, project, loaded, failing
):
    good, bad = {"app/alone.c": SYSTEM}, {"app/alone.c": SYSTEM + "#error not yet\n"}
    before, after = (bad, good) if failing == "base" else (good, bad)
    branch.make(after | {"ui/view.h": BASE["ui/view.h"] + "\n"}, "--exact", "--system", base=BASE | before)
    branch.size_of(loaded)
    answer = branch.review()
    assert (answer["sizes"][1] - answer["sizes"][0], answer["complete"]) == (1, False)
    cause = f"app/alone.c cannot be preprocessed in the {failing}"
    assert any(cause in warning for warning in answer["warnings"])
    assert cause in project.error("review", RANGE, "--max-growth", "50%")


def test_a_source_that_todays_build_lacks_is_named(branch):
    assert "app/alone.c" in branch.make({"app/alone.c": None}).review()["warnings"][-1]


def test_a_macro_that_turns_an_old_line_on_shows_that_line(branch):
    base = BASE | {"app/tool.c": '#include "core.h"\n'}
    answer = branch.make({"app/tool.c": BASE["app/tool.c"]}, "--exact", base=base).review()
    assert answer["lines"] == [("added", "core.h", 4, "big.h", size("big.h"))]
    assert answer["rows"][0]["marks"] == ["same line"]


@pytest.mark.parametrize("seed", range(4))
def test_totals_of_random_changes_equal_two_exact_loads(branch, seed):
    chance = random.Random(seed)

    def text(number):
        lines = [f"#define M{chance.randrange(3)}", "//" + "x" * chance.randrange(500)]
        for other in chance.sample(range(number + 1, 12), min(2, 11 - number)):
            lines.append(
                chance.choice(["{}", f"#ifdef M{chance.randrange(3)}\n{{}}\n#endif"]).format(
                    f'#include "{other}.h"'
                )
            )
        return "\n".join(["#pragma once", *chance.sample(lines, len(lines)), ""])

    base = {f"{number}.h": text(number) for number in range(12)} | {".gitignore": "build/"}
    base |= {f"{number}.c": text(chance.randrange(9)) for number in range(6)}
    change = {f"{number}.h": text(number) for number in chance.sample(range(6), 2)}
    answer = branch.make(change, "--exact", base=base).review()
    assert "other" not in [row["change"] for row in answer["rows"]]
    assert answer["sizes"] == (branch.size_of("main"), branch.size_of("topic"))


def test_neither_the_working_tree_nor_the_graph_counts_or_changes(project, branch):
    expected = branch.make(UPWARDS, "--exact").review()
    git(branch.folder, "checkout", "-q", "main")
    commit(branch.folder, {"big.h": "a later commit of main", "app/late.c": ""})
    write(branch.folder, {"core.h": '#include "big.h"'})
    (branch.folder / "ui/view.h").unlink()

    def state():
        nodes = project.cypher("MATCH (n {graph: $graph}) RETURN properties(n) AS n ORDER BY n.path, n.id")
        return nodes, {path: path.read_bytes() for path in branch.folder.rglob("*") if path.is_file()}

    before = state()
    answer = branch.review()
    assert (answer["sizes"], answer["lines"], state()) == (expected["sizes"], expected["lines"], before)


def test_a_worktree_is_reviewed_with_the_graph_of_the_main_checkout(project, branch, monkeypatch):
    expected = branch.make(UPWARDS).review()
    branch.size_of("main")
    git(branch.folder, "worktree", "add", project.folder / "linked", "topic")
    monkeypatch.chdir(project.folder / "linked")
    answer = branch.review(revisions="main...HEAD")
    assert (answer["sizes"], answer["lines"]) == (expected["sizes"], expected["lines"])


def test_uncommitted_work_in_a_bare_tree(project, branch):
    commit(branch.folder, BASE)
    project.run("load", branch.folder)
    git(write(branch.folder, UPWARDS), "add", "-A")
    write(branch.folder, {"big.h": '#include "leaf.h"'})
    assert [line[1] for line in branch.review(revisions="HEAD")["lines"]] == ["leaf.h", "big.h"]
    staged = project.run("review", "--format", "json", "--", "--cached")
    assert [row["from"] for row in json.loads(staged.out)["rows"] if row["line"]] == ["leaf.h"]


def test_a_checkout_with_crlf_gives_sizes_as_checked_out(branch):
    branch.make(UPWARDS, base=BASE | {".gitattributes": "*.h text eol=crlf\n"})
    for header in branch.folder.rglob("*.h"):
        header.unlink()
    git(branch.folder, "checkout", "--", ".")
    assert branch.load().review()["sizes"] == (branch.size_of("main"), branch.size_of("topic"))


def test_a_submodule_bump_is_read_from_its_objects(project, branch):
    origin = commit(project.folder / "library", {"x.h": "", "y.h": "12345"})
    git(commit(branch.folder, BASE | {"x.c": '#include "lib/x.h"'}), "submodule", "add", origin, "lib")
    commit(branch.folder, {})
    commit(branch.folder / "lib", {"x.h": '#include "y.h"'})
    commit(branch.folder, {})
    project.run("load", branch.folder)
    assert branch.review(revisions="HEAD~1..HEAD")["lines"] == [("added", "lib/x.h", 1, "lib/y.h", 5)]


def test_max_growth_gates_at_the_exact_bound(project, branch):
    base = {".gitignore": "build/", "a.c": " " * 1000}
    branch.make({"a.c": " " * 1020}, base=base)
    assert [project.run("review", RANGE, "--max-growth", bound).status for bound in ("2%", "1.99", "0")] == [
        0,
        1,
        1,
    ]
    assert project.run("review", "topic..main", "--max-growth", "0%").status == 0
    assert "not a percentage" in project.error("review", RANGE, "--max-growth", "nan")


def test_only_new_violations_are_shown_and_they_equal_those_of_check(project, branch):
    rules = LAYERS + '[[rule]]\nname = "loops"\ntype = "no-cycles"\n'
    rules += '[[rule]]\nname = "direct"\ntype = "forbidden"\nfrom = "*.h"\nto = "big.h"\ndirect_only = true\n'
    bounds = {"dependents": 4, "sources": 2, "direct": 2, "deps": 2, "expanded": 1800, "cost": 400}
    rules += '[[rule]]\nname = "light"\ntype = "budget"\nfiles = "*.h"\n'
    rules += "".join(f"max_{bound} = {most}\n" for bound, most in bounds.items())
    change = UPWARDS | {"ui/view.h": '#pragma once\n#include "../leaf.h"\n#include "../big.h"\n'}
    branch.make(change, "--exact", base=BASE | {"incgraph.toml": rules})
    found = branch.review()["totals"]["new_violations"]
    baseline = ("--baseline", project.folder / "baseline.json")
    branch.size_of("main")
    project.run("check", *baseline, "--update-baseline")
    branch.size_of("topic")
    assert found == json.loads(project.run("check", *baseline, "--format", "json").out)["rows"]
    assert {row["rule"] for row in found} == {"tiers, strict", "loops", "direct", "light"}


def test_findings_stand_on_their_lines_with_paths_from_the_top_of_the_repository(project, branch):
    def below(files):
        return {f"sub dir/{path}": text for path, text in files.items()}

    git(commit(branch.folder, below(BASE) | {"incgraph.toml": LAYERS}), "checkout", "-qb", "topic")
    commit(branch.folder, below(UPWARDS))
    project.run("load", branch.folder / "sub dir", "--root", branch.folder / "sub dir")
    annotation = "::error file=sub dir/leaf.h,line=1,title=tiers%2C strict::tiers, strict: "
    for command, rules in [
        (["check"], ["tiers, strict"]),
        (["review", RANGE, "--max-growth=0"], ["max-growth", "tiers, strict", "include-added"]),
    ]:
        outcome = project.run(*command, "--format", "github")
        lines = [line for line in outcome.out.splitlines() if " file=" in line]
        assert (outcome.status, len(lines)) == (1, len(rules))
        assert lines[rules.index("tiers, strict")].startswith(annotation)
        [run] = json.loads(project.run(*command, "--format", "sarif").out)["runs"]
        assert [result["ruleId"] for result in run["results"]] == rules
        place = {"artifactLocation": {"uri": "sub%20dir/leaf.h"}, "region": {"startLine": 1}}
        assert all(result["locations"] == [{"physicalLocation": place}] for result in run["results"])


def test_the_comment_fits_a_screen_with_the_worst_line_first(project, branch):
    headers = {f"h{number}.h": " " * (number + 1) for number in range(40)}
    branch.make(headers | {"app/alone.c": "".join(f'#include "{name}"\n' for name in headers)})
    lines = project.run("review", RANGE, "--format", "markdown").out.splitlines()
    assert len(lines) <= 25
    table = [line.strip("| ").split(" | ") for line in lines if line.startswith("|")][2:]
    assert table[0] == ["added", "app/alone.c:40", "h39.h", "40", "40"]
    before, after = branch.review()["sizes"]
    assert sum(int(row[-1].replace(",", "")) for row in table) == after - before
    assert project.run("review", RANGE, "--format", "markdown", "--limit", "0").out.count("| added") == 40


def test_a_system_header_that_was_not_read_is_not_passed_off_as_free(branch):
    answer = branch.make({"leaf.h": "#include <stdio.h>\n"}).review()
    assert "Counted as 0 bytes: stdio.h" in answer["warnings"][-1]
    assert branch.load("--exact", "--system").review()["lines"][0][4] > 10_000


def test_what_cannot_be_reviewed_says_why(project, branch, monkeypatch):
    branch.make(UPWARDS)
    git(
        branch.folder,
        "clone",
        "--depth=1",
        "--no-single-branch",
        branch.folder.as_uri(),
        project.folder / "clone",
    )
    monkeypatch.chdir(project.folder / "clone")
    assert "shallow" in project.error("review", "origin/main...HEAD")
    project.load("a.c -> a.h")
    assert "does not say how it was loaded" in project.error("review", "HEAD")


@pytest.mark.parametrize("changed", ["app/alone.c", "leaf.h"], ids=["few sources", "all sources"])
def test_a_graph_that_was_counted_in_another_way_is_no_end_of_the_range(branch, changed):
    sizes = branch.make({changed: BASE[changed] + "// A comment.\n"}, "--exact").review()["sizes"]
    branch.project.cypher(
        "MATCH (g:Graph {name: $graph}), (file:File {graph: $graph}) REMOVE g.counting "
        "SET file.bytes = 5 * file.bytes, file.expanded = 5 * file.expanded, g.expanded = 99999"
    )
    assert branch.review()["sizes"] == sizes


@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize("options", [[], ["--exact"]], ids=["scan", "exact"])
def test_the_object_of_a_universal_binary_keeps_its_whole_time(branch, options, traced):
    def event(name, length, **more):
        return {"ph": "X", "pid": 1, "tid": 1, "name": name, "ts": 0, "dur": length, **more}

    header = event("Source", 3_000_000, args={"detail": str(branch.folder / "big.h")})
    trace = {"traceEvents": [header, event("ExecuteCompiler", 4_000_000)]}
    log = "# ninja log v5\n0\t4000\t1\tbuild/a.c.o\t1\n"
    base = {".gitignore": "build/\n.ninja_log\n", "a.c": "", "big.h": BASE["big.h"]}
    write(branch.folder, {".ninja_log": log} | ({"build/a.c.json": json.dumps(trace)} if traced else {}))
    branch.compiler = "clang --target=arm64-apple-macos11 -arch arm64"
    thin, _edit = branch.make({"a.c": '#include "big.h"\n'}, *options, base=base).review()["rows"]
    branch.compiler += " -arch x86_64"
    universal, _edit = branch.load().review()["rows"]
    assert universal["bytes"] >= thin["bytes"]
    assert universal["seconds"] == thin["seconds"] > 2
