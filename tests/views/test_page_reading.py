"""Finding a file on the page, and reading its name and its area."""

import pytest
from playwright.sync_api import expect

from incgraph.facts import Compilation, File, Include, Timing, external_key
from report_page import address, rows

pytestmark = pytest.mark.tools

LINES_OF = """(elements) => elements.map((element) => {
    const range = document.createRange();
    range.selectNodeContents(element);
    return new Set([...range.getClientRects()].map((box) => Math.round(box.bottom / 8))).size;
})"""


def test_names_are_not_broken_and_the_tables_stack_where_they_do_not_fit(project, visit):
    headers = [f"third_party/a_library/include/detail/string_piece{number}.h" for number in range(12)]
    source = "src/graph_test.cc"
    project.load(
        *(File(path, bytes=50_000) for path in [source, *headers]),
        *(Include(source, path, 100 + line) for line, path in enumerate(headers)),
        Compilation(0, source, "m.o"),
        Timing("m.o", 3.0),
    )
    page = visit()
    for width, is_stacked in (1120, True), (1280, True), (1680, False):
        page.set_viewport_size({"width": width, "height": 900})
        expect(page.locator("#cuts.wide")).to_have_count(int(is_stacked))
        assert set(page.locator("td .name").evaluate_all(LINES_OF)) == {1}
        assert max(row.bounding_box()["height"] for row in page.locator(".rows tr").all()) < 36
        assert page.evaluate("rankingBodies.every((body) => body.scrollWidth <= body.clientWidth)")
    assert (
        page.locator("#hotspots .dir").first.get_attribute("title") == "third_party/a_library/include/detail/"
    )


def test_a_file_deep_in_single_folders_keeps_its_area(project, visit):
    sizes = {"a/b/c/d/deep.h": 100, "flat.h": 100, "rest.h": 1000}
    project.load(*(File(path, bytes=size) for path, size in sizes.items()))
    page = visit(at="#area=bytes")
    deep, flat = (
        page.locator(f"#treemap .slice[title*='{name}']").bounding_box() for name in ("deep", "flat")
    )
    assert deep["width"] * deep["height"] > 0.8 * flat["width"] * flat["height"]
    page.locator("#treemap").get_by_text("a/b/c/d/").click()
    assert address(page) == "#area=bytes&folder=a/b/c/d"


def test_a_filter_finds_a_row_far_down_a_list(project, visit):
    project.load(*(f"src/s{number:03}.c -> a.h" for number in range(570)))
    page = visit(at="#file=a.h")
    box = page.locator(".rebuilds").get_by_role("searchbox")
    box.press_sequentially("SRC/ 569")
    assert [row[0] for row in rows(page, ".rebuilds")] == ["src/s569.c"]
    expect(page.locator(".rebuilds .more")).to_contain_text("1 of 1 that match, among 570.")
    box.fill("nothing")
    expect(page.locator(".rebuilds .more")).to_contain_text("No row matches.")


def test_search_puts_the_projects_file_first_and_takes_a_line_number(project, visit):
    utility = external_key("bits/utility.h")
    project.load(
        *(Include(source, utility) for source in ("a.c", "b.c")), "a.c -> src/util.h", "a.c -> src/test.h"
    )
    page = visit()
    for text, first in (
        ("util", "src/util.h"),
        ("uti", "src/util.h"),
        ("utility", "bits/utility.h"),
        ("src/test.h:18", "src/test.h"),
        ("../src/test.h:18:3: error: no", "src/test.h"),
    ):
        page.locator("#search").fill(text)
        expect(page.locator("#results a").first).to_have_text(first)


def test_only_a_plain_click_beside_a_sheet_closes_it(weather, visit):
    page = visit()
    page.locator("#hotspots a.path").first.dblclick()
    title = page.locator("#file h2")
    expect(title).to_contain_text("time.h")
    expect(title).to_be_visible()
    title.hover()
    page.mouse.down()
    page.mouse.move(5, 300)
    page.mouse.up()
    expect(title).to_be_visible()
    page.mouse.click(5, 300)
    expect(title).to_be_hidden()
