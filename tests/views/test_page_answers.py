"""The page's sheets and savings, against the commands that answer the same questions."""

import json
import random

import pytest
from playwright.sync_api import expect

import precompiled_oracle
import unit_oracle
from incgraph.facts import Compilation, File, Include, Known, Opened, Timing, external_key
from incgraph.facts.targets import Feeds, Input, Part, Target
from incgraph.facts.targets import Test as BuildTest
from report_page import column, follow, look_up, on_both_screens, rows, tiles
from store.test_released import old  # noqa: F401

pytestmark = pytest.mark.tools

CHAINS = """() => [...document.querySelectorAll("#file tr:has(button[aria-expanded])")].map((row) => {
    row.querySelector("button").click();
    const hops = [...row.nextSibling.querySelectorAll("li")];
    return [row.cells[0].textContent, hops.map((hop) => hop.textContent)];
})"""


def chain(graph, start, end):
    def text(hop):
        line, unknown = f":{hop['line']}" if hop["line"] else "", hop["evidence"] == "reaches"
        return f"{hop['from']}{line} includes {hop['to']}{'unknown route' * unknown}"

    return [*map(text, graph.why(start, end).rows)]


def shown(page, form, value):
    return page.evaluate(f"value => {form}(value)", value)


@pytest.mark.parametrize("seed", [0, 1, 2, 5])
def test_sheets_and_savings_are_those_of_impact_why_and_whatif_for_each_unit(project, visit, seed):
    build, graph, rng = unit_oracle.build(seed), project.graph, random.Random(seed)
    project.load(*build.facts())
    page = visit()
    for path in sorted(build.sizes):
        follow(page, file=path)
        expect(page.locator("#file h2")).to_contain_text(path)
        impact = graph.impact(path)
        for part, kind in (".rebuilds", "source"), (".dependents", "header"):
            expected = [(row["path"], str(row["distance"])) for row in impact.rows if row["kind"] == kind]
            assert [(row[0], row[-2]) for row in rows(page, part)] == expected
        time = tiles(page, "#file").get("Rebuild time", "0 ms")
        assert time.removeprefix("≥ ") == shown(page, "seconds", impact.totals["seconds"])
        chains = page.evaluate(CHAINS)
        assert {start for start, _ in chains} == build.dependents(path)
        for start, hops in rng.sample(chains, min(len(chains), 3)):
            assert hops == chain(graph, start, path)

    compare_savings(page, graph, build, rng)


@pytest.mark.parametrize("seed", [0, 1, 3, 5])
def test_savings_are_those_of_whatif_with_precompiled_headers_and_unity_files(project, visit, seed):
    build = precompiled_oracle.build(seed)
    project.load(*build.facts())
    compare_savings(visit(), project.graph, build, random.Random(seed))


def compare_savings(page, graph, build, rng):
    for _ in range(8):
        removed = rng.sample(sorted(build.edges), 4)
        whatif = graph.whatif(*removed)
        lost = page.evaluate(
            """names => lossesWithout(names.map(edgeNamed))
                .map((row) => [pathOf(row.file), row.bytes, row.seconds])""",
            [":".join(edge) for edge in removed],
        )
        assert {path: (size, pytest.approx(time, abs=1e-5)) for path, size, time in lost} == {
            row["path"]: (row["saved_bytes"], row["saved_seconds"] or 0) for row in whatif.rows
        }


def test_an_exact_load_gives_each_source_what_its_compiler_opens(project, visit):
    files = {
        "common.h": '#ifdef A\n#include "a.h"\n#endif\n',
        "a.h": "int a;\n",
        "x.c": '#include "common.h"\n',
        "y.c": '#include "common.h"\n',
    }
    entries = [
        {"directory": str(project.folder), "file": source, "command": f"gcc {flags} -c {source}"}
        for source, flags in [("x.c", "-DA"), ("y.c", "")]
    ]
    folder = project.write(files | {"compile_commands.json": json.dumps(entries)})
    project.database.load(folder / "compile_commands.json", graph=project.name, root=folder, exact=True)
    page = visit(at="#file=a.h&why=x.c")
    assert [row[0] for row in rows(page, ".rebuilds")] == ["x.c"]
    assert page.locator(".chain li").all_text_contents() == [
        "x.c:1 includes common.h",
        "common.h:2 includes a.hconditional",
    ]
    assert page.locator(".warning, .notice").count() == 0

    project.database.load(folder / "compile_commands.json", graph=project.name, root=folder)
    project.write({"y.c": '#include "a.h"\n'})
    page = visit(at="#file=a.h")
    assert [row[0] for row in rows(page, ".rebuilds")] == ["x.c", "y.c"]
    expect(page.locator(".notice")).to_contain_text("is a scan")
    expect(page.locator("#summary .warning")).to_contain_text("y.c")


@on_both_screens
def test_ticked_cuts_give_their_joint_saving(project, visit, screen):
    sizes = {"a.c": 1, "b.c": 2, "left.h": 10, "right.h": 20, "both.h": 300}
    includes = ["a.c left.h", "a.c right.h", "left.h both.h", "right.h both.h", "b.c left.h"]
    project.load(
        *(File(path, bytes=size) for path, size in sizes.items()),
        *(Include(*pair.split(), line) for line, pair in enumerate(includes, start=1233)),
    )
    page = visit(screen=screen)
    page.get_by_label("Cut the include of left.h in a.c").check()
    expect(page.locator("#joint")).to_contain_text("1 cut saves 10 B in 1 source.")
    page.get_by_label("Cut the include of right.h in a.c").check()
    assert project.graph.whatif("a.c:left.h", "a.c:right.h").totals["saved_bytes"] == 330
    expect(page.locator("#joint")).to_contain_text("2 cuts save 330 B in 1 source.")
    page.reload()
    page.locator("#joint a").click()
    assert rows(page, ".losses") == [["a.c", "330 B"]]
    assert rows(page, ".lines") == [["a.c:1233", "left.h"], ["a.c:1234", "right.h"]]
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Untick all").click()
    expect(page.locator("#cuts input:checked")).to_have_count(0)

    page.locator("#hotspots tr", has_text="left.h").get_by_text("320 B").click()
    assert rows(page, ".losses") == [["b.c", "310 B"], ["a.c", "10 B"]]
    page.get_by_role("button", name="Close").click()
    look_up(page, "right.h")
    assert rows(page, ".includers") == [["a.c", "1234"]]


@on_both_screens
def test_a_cell_of_the_matrix_opens_its_lines(weather, visit, screen):
    page = visit(screen=screen)
    page.get_by_label("4 includes from include/model into include/base").click()
    includes = weather.cypher(
        """MATCH (a:File {graph: $graph, dir: 'include/model'})-[hop:INCLUDES]->(b {dir: 'include/base'})
           RETURN a.path + ':' + hop.line AS place, b.path + 'matched by its ending' AS included
           ORDER BY a.path, hop.line"""
    )
    assert rows(page, ".lines") == [[*row.values()] for row in includes] != []
    page.reload()
    expect(page.locator("#file h2")).to_have_text("include/model → include/base")
    page.keyboard.press("Escape")
    page.locator("#cycles td.number a").click()
    [files] = weather.rows("cycles", keys="files")
    assert sorted(page.locator(".lines td:nth-child(2) a").all_text_contents()) == files


def test_a_sheet_has_the_seconds_binaries_and_tests_of_impact(project, visit):
    sources = {"lib.c": 2.0, "main.c": 0.5, "gen.c": 0.25, "user.c": 4.0, "extra.c": None}
    includes = [
        "lib.c lib.h",
        "main.c lib.h",
        "gen.c gen.h",
        "user.c made.h",
        "extra.c lib.h",
        "user.c plan.h",
    ]
    links = {"lib.c": "lib", "main.c": "app", "gen.c": "gen", "user.c": "user", "extra.c": "extra"}
    project.load(
        *(File(path, bytes=100) for path in {*" ".join(includes).split()}),
        *(Include(*pair.split(), 1) for pair in includes),
        *(Compilation(number, path, f"{path}.o") for number, path in enumerate(sources)),
        *(Timing(f"{path}.o", time) for path, time in sources.items() if time),
        *(Target(name, "executable", name, default=name != "extra") for name in [*links.values(), "check"]),
        *(Feeds(Part.UNIT, f"{path}.o", Part.TARGET, name) for path, name in links.items()),
        Feeds(Part.TARGET, "lib", Part.TARGET, "check"),
        Feeds(Part.TARGET, "gen", Part.FILE, "made.h"),
        BuildTest("<b>smoke", "ctest"),
        Feeds(Part.TARGET, "check", Part.TEST, "<b>smoke"),
        Input("plan.h", configures=True),
    )
    page = visit(at="#area=seconds")
    areas = page.evaluate("boxes.map((box) => [box.label, box.value])")
    assert dict(areas) == dict(project.rows("hotspots", "--by", "seconds", keys="path seconds"))
    assert "≈ 1.3 s" in page.locator("#treemap .slice").filter(has_text="lib.h").text_content()
    for path in "lib.h", "gen.h", "lib.c", "plan.h":
        follow(page, file=path)
        expect(page.locator("#file h2")).to_contain_text(path)
        binaries = project.rows("impact", path, "--by", "binary", keys="target type")
        assert column(page, ".binaries") == [*map("".join, binaries)] != []
        assert column(page, ".tests") == project.rows("impact", path, "--by", "test", keys="test")
    expect(page.locator("#file .warning")).to_contain_text("anything may rebuild")
    follow(page, file="lib.h")
    expect(page.locator(".binaries")).to_contain_text("Outside the default build: extra.")
    assert [row[:3] for row in rows(page, ".rebuilds")] == [
        ["extra.c", "extra", ""],
        ["lib.c", "lib", "2.0 s"],
        ["main.c", "app", "500 ms"],
    ]
    assert tiles(page, "#file")["Rebuild time"] == "≥ 2.5 s"
    follow(page, file="gen.h")
    expect(page.locator(".rebuilds")).to_contain_text("user.cthrough a generated file")
    assert project.json("impact", "gen.h")["totals"]["seconds"] == 4.25
    assert tiles(page, "#file")["Rebuild time"] == "4.3 s"


def test_an_object_takes_its_whole_time_if_one_of_its_architectures_opens_the_file(project, visit):
    project.load(
        File("m.c", source=True, bytes=100, objects=("m.o",)),
        Include("m.c", "neon.h", 1),
        *(Compilation(number, "m.c", "m.o", Known.FILES) for number in (0, 1)),
        Opened("neon.h", 1),
        Timing("m.o", 3.0),
    )
    page = visit(at="#file=neon.h")
    seconds = page.evaluate("files.path.map((_, file) => impactOf(file).seconds)")
    assert seconds == [project.json("impact", "neon.h")["totals"]["seconds"]] * 2 == [3.0, 3.0]


def test_a_chain_passes_through_files_that_the_filters_leave_out(project, visit):
    project.load(Include("secret/x.c", "secret/y.h", 3), "a.c ~> secret/y.h", Include("secret/y.h", "b.h", 4))
    page = visit("--exclude", "secret/", at="#file=b.h&why=a.c")
    assert page.locator(".chain li").all_text_contents() == [
        "a.c includes (left out by the filters)unknown route",
        "(left out by the filters):4 includes b.h",
    ]
    expect(page.locator(".rebuilds")).to_contain_text("The filters leave out 1 of them.")
    assert "secret/" not in page.locator("#data").text_content()


def test_a_source_outside_the_project_is_rebuilt_too(project, visit):
    generated = external_key("version.c")
    project.load(File(generated, source=True), Include(generated, "a.h", 1), "a.c -> a.h")
    page = visit(at="#file=a.h")
    assert (
        [row[0] for row in rows(page, ".rebuilds")] == project.rows("impact", "a.h") == ["a.c", "version.c"]
    )
    assert tiles(page, "#summary")["Headers"] == "1"


def test_a_graph_of_the_first_release_has_its_sheets(old, visit):  # noqa: F811
    [header] = old.rows("hotspots", "--limit", 1)
    page = visit(at=f"#file={header}")
    assert [row[0] for row in rows(page, ".rebuilds")] == old.rows("impact", header, "--sources") != []
    start, hops = page.evaluate(CHAINS)[0]
    assert [hop.removesuffix("conditional") for hop in hops] == chain(old.graph, start, header)
