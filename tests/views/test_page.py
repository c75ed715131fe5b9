"""The report page, in headless Chromium."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

import oracle
from incgraph.facts import File, Include, Skipped
from incgraph.views.text import printable
from report_page import click_box, column, look_up, matrix
from scenario import EXAMPLE


@pytest.mark.tools
def test_the_page_shows_what_the_reports_say(weather, visit):
    page = visit()
    assert page.locator("#summary dd").all_text_contents()[:5] == ["10", "13", "9", "46", "1"]
    assert page.locator(".warning, .badge").count() == 0
    assert column(page, "#hotspots") == weather.rows("hotspots", "--limit", 10)
    page.locator("#hotspots").get_by_role("button", name="Cost").click()
    page.locator("#hotspots").get_by_role("button", name="Show more").click()
    by_cost = weather.rows("hotspots", "--by", "cost")
    assert column(page, "#hotspots") == by_cost
    page.locator("#hotspots").get_by_role("button", name="Cost").click()
    assert column(page, "#hotspots") == by_cost[::-1]
    page.get_by_label("External headers").check()
    page.locator("#hotspots").get_by_role("button", name="Dependents").click()
    assert column(page, "#hotspots") == weather.rows("hotspots", "--external", "--limit", 10)
    cuts = weather.rows("cuts", "--limit", 10, keys="from line")
    assert column(page, "#cuts") == [f"{path}:{line}" for path, line in cuts]
    assert column(page, "#cycles", 2) == [" → ".join(chain) for chain in weather.rows("cycles", keys="chain")]

    areas = page.evaluate("boxes.map((box) => [box.label, box.value])")
    costs = weather.rows("hotspots", "--by", "cost", keys="path cost")
    assert {label: area for label, area in areas if label.endswith(".h")} == {
        path.rpartition("/")[2]: cost for path, cost in costs if cost
    }
    click_box(page, "base/")
    expect(page.locator("#treemap .crumbs")).to_contain_text("All folders / include / base")
    click_box(page, "json.h")
    expect(page.locator("#file h2")).to_contain_text("include/base/json.h")
    assert str(EXAMPLE) not in page.content()


@pytest.mark.tools
def test_search_and_the_matrix_match_the_includes(project, visit):
    sample = oracle.sample(5)
    project.load(*sample.facts())
    page = visit()
    folders = {}
    for edge in sample.edges:
        pair = tuple(path.rpartition("/")[0] for path in edge)
        folders[pair] = folders.get(pair, 0) + 1
    assert matrix(page) == folders

    for path in sample.headers[:3]:
        look_up(page, path.upper())
        assert set(column(page, ".includers")) == {tail for tail, head in sample.edges if head == path}
        assert set(column(page, ".includes")) == {head for tail, head in sample.edges if tail == path}
        page.keyboard.press("Escape")
    look_up(page, path)
    link = page.locator("#file a").first
    neighbour = link.text_content()
    link.click()
    expect(page.locator("#file h2")).to_contain_text(neighbour)
    page.go_back()
    expect(page.locator("#file h2")).to_contain_text(path)
    page.keyboard.press("Escape")
    page.locator("#search").fill("nothing like it")
    expect(page.locator("#matches")).to_have_text("No file matches.")


@pytest.mark.tools
def test_names_stay_text(project, awkward, visit):
    page = visit()
    page.locator("#hotspots").get_by_role("button", name="Show more").click()
    assert sorted(column(page, "#hotspots")) == sorted(map(printable, awkward))
    labels = " ".join(page.locator("#treemap .slicetext").all_text_contents())
    assert [name for name in awkward if printable(name).rpartition("/")[2] not in labels] == []
    look_up(page, "<script>alert")
    expect(page.locator("#file h2")).to_contain_text(awkward[0])


@pytest.mark.tools
def test_a_graph_with_gaps_and_no_sizes_or_sources_says_so(project, visit):
    project.load(
        "a.h -> b.h", "a.h ~> c.h", File("c.h", url="javascript:alert(1)"), Skipped("x", "unreadable")
    )
    page = visit()
    expect(page.locator(".badge")).to_have_text("Incomplete graph")
    expect(page.locator("#summary .warning")).to_contain_text("this page is partial")
    expect(page.locator("#summary .notes")).to_contain_text("no sizes")
    expect(page.locator("#cuts")).to_contain_text("Cuts need sources.")
    expect(page.locator("#cycles")).to_contain_text("No cycles among the known includes.")
    expect(page.locator("#treemap select")).to_have_value("dependents")
    look_up(page, "c.h")
    assert column(page, ".includers") == ["a.hunknown route"]
    expect(page.locator("#file .warning")).to_contain_text("lower bounds")
    assert page.get_by_text("Documentation").count() == 0


@pytest.mark.tools
def test_many_folders_are_joined_and_filtered_files_are_counted(project, visit):
    headers = [f"d{folder:02}/h{number}.h" for folder in range(30) for number in range(20)]
    headers += [f"flat/f{number}.h" for number in range(300)]
    project.load(*(Include("app/main.c", path) for path in headers), "secret/x.c -> d00/h0.h")
    page = visit("--exclude", "secret/")
    expect(page.locator("#summary .warning")).to_contain_text("The filters leave out 1 file.")
    assert "secret/" not in page.locator("#data").text_content()
    assert sum(matrix(page).values()) == len(headers)
    page.get_by_role("button", name="21 other folders").click()
    assert ("21 other folders", "d15") in matrix(page)
    roots = page.evaluate("boxes.filter((box) => !box.parent).map((box) => box.value)")
    assert sum(roots) == len(headers) + 1
    click_box(page, "300 smaller files")
    expect(page.locator("#treemap .crumbs")).to_contain_text("/ 300 smaller files")
    look_up(page, "d00/h0.h")
    expect(page.locator(".includers")).to_contain_text("Included by (2)")
    expect(page.locator(".includers")).to_contain_text("The filters leave out 1 of them.")


@pytest.mark.tools
def test_the_treemaps_boxes_fill_it_in_proportion_at_any_width(project, visit):
    sizes = {f"h{number}.h": size for number, size in enumerate([600, 600, 400, 300, 200, 200, 100])}
    project.load(*(File(path, bytes=size) for path, size in sizes.items()))
    page = visit()
    for width in 1400, 360:
        page.set_viewport_size({"width": width, "height": 900})
        whole = page.locator("#treemap .body").bounding_box()
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        places = [page.get_by_role("button", name=path).bounding_box() for path in sizes]
        shares = [place["width"] * place["height"] / whole["width"] / whole["height"] for place in places]
        assert shares == pytest.approx([size / 2400 for size in sizes.values()], rel=0.01)
        assert all(1 / 3 < place["width"] / place["height"] < 3.1 for place in places)
        for one, other in combinations(places, 2):
            assert any(
                min(one[at] + one[size], other[at] + other[size]) - max(one[at], other[at]) < 0.1
                for at, size in [("x", "width"), ("y", "height")]
            )


def test_the_graphs_name_stays_text_and_the_api_returns_the_warnings(project):
    name = f"</title><script>$data {project.name}"
    project.load("a.c ~> b.h", Skipped("x", "unreadable"), graph=name)
    [warning] = project.database.graph(name).report(project.folder / "a.html")
    project.database.drop(name)
    page = (project.folder / "a.html").read_text("utf-8")
    assert "incomplete" in warning and name not in page
    assert "<title>&lt;/title&gt;&lt;script&gt;$data" in page


def test_bad_usage_is_explained(project):
    assert "no graph named" in project.error("report", project.folder / "a.html")
    assert "must end in .html" in project.error("report", project.folder / "log.h")
    assert "no such folder" in project.error("report", project.folder / "no" / "a.html")
    assert [*project.folder.iterdir()] == []
