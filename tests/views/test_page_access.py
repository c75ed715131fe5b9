"""The page on small screens, in the dark, and by keyboard alone."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from incgraph.facts import File, Include, Skipped
from report_page import DESKTOP, PHONE, ZOOMED, address, follow, look_up, on_both_screens

pytestmark = pytest.mark.tools

LONG = "a_library_with_a_long_name/include/detail"


@pytest.fixture
def crowd(project):
    """More rows than any list shows at first, with long paths, a cycle and a gap."""
    headers = [f"{LONG}/part{number % 3}/some_header_of_many_{number}.h" for number in range(24)]
    project.load(
        *(File(path, bytes=1000 + 300 * number) for number, path in enumerate(headers)),
        *(Include("app/main.c", path, line) for line, path in enumerate(headers, start=1)),
        *(Include(f"app/s{number}.c", path, 1) for number in range(12) for path in headers[:3]),
        Include(headers[0], headers[1], 1),
        Include(headers[1], headers[0], 1),
        Skipped("x", "unreadable"),
    )
    return headers


def faults(page):
    found = Axe().run(page).response["violations"]
    return [
        (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
    ]


def spills(page):
    return page.evaluate("[document.documentElement, sheet].some((box) => box.scrollWidth > box.clientWidth)")


@pytest.mark.parametrize(("screen", "scheme"), [(DESKTOP, "light"), (PHONE, "dark"), (ZOOMED, "light")])
def test_axe_finds_nothing_serious_and_nothing_spills(crowd, visit, screen, scheme):
    page = visit(at="#estimates", screen=screen, color_scheme=scheme)
    red, *_ = page.evaluate("getComputedStyle(document.documentElement).backgroundColor.match(/\\d+/g)")
    assert (int(red) < 128) == (scheme == "dark")
    page.locator("#cuts td input").first.check()
    assert (faults(page), spills(page)) == ([], False)
    page.locator("#search").fill("many")
    assert (faults(page), spills(page)) == ([], False)
    follow(page, estimates="", file=crowd[0], why="app/s1.c")
    expect(page.locator(".chain")).to_be_visible()
    assert (faults(page), spills(page)) == ([], False)


def test_every_result_and_heading_can_be_seen_at_any_width(crowd, visit):
    page = visit()
    for width, height in [PHONE, ZOOMED, (640, 800), (800, 600), (1024, 768), DESKTOP]:
        page.set_viewport_size({"width": width, "height": height})
        page.locator("#search").fill("many")
        expect(page.get_by_role("option").filter(has_text="many").first).to_be_in_viewport(ratio=0.99)
        page.keyboard.press("ArrowUp")
        expect(page.locator("#results a").last).to_be_in_viewport(ratio=0.95)
        page.keyboard.press("Escape")
        for name in "Cuts", "Hotspots":
            page.get_by_role("link", name=name).click()
            bar, heading = (page.locator(each).bounding_box() for each in ("header", f"#{name.lower()} h2"))
            assert max(bar["y"] + bar["height"], 0) <= heading["y"] < height / 2


@on_both_screens
def test_the_keyboard_reaches_everything_and_keeps_its_place(crowd, visit, screen):
    page = visit(screen=screen)
    press, search = page.keyboard.press, page.locator("#search")
    press("/")
    page.keyboard.type("many")
    expect(page.locator("#matches")).to_be_visible()
    press("Tab")
    expect(page.locator("#matches")).to_be_hidden()
    look_up(page, "many_0")
    expect(search).to_have_value("")
    page.locator(".dependents a").last.focus()
    assert page.evaluate("sheet.scrollTop") > 0
    press("Enter")
    expect(page.locator("#file h2")).to_contain_text(crowd[1])
    expect(page.locator("#file h2")).to_be_focused()
    assert page.evaluate("sheet.scrollTop") == 0
    page.locator(".rebuilds").get_by_role("button", name="Why").first.press("Enter")
    expect(page.locator(".chain")).to_be_visible()
    press("Escape")

    page.locator("#hotspots").get_by_role("button", name="Show more").press("Enter")
    expect(page.locator("#hotspots a.path").nth(10)).to_be_focused()
    sort = page.locator("#hotspots").get_by_role("button", name="Size")
    sort.press("Enter")
    expect(sort).to_be_focused()

    page.locator("#treemap select").focus()
    press("Tab")
    expect(page.locator(".slice").first).to_be_focused()
    page.get_by_role("button", name=f"{LONG}/part2/", exact=True).press("Enter")
    expect(page.locator("#treemap .crumbs")).to_contain_text("part2")
    expect(page.locator(".slice").first).to_be_focused()
    press("Enter")
    assert address(page).endswith(f"file={crowd[2]}")
    heights = page.locator(".slicetext").evaluate_all(
        "all => all.map((each) => parseFloat(getComputedStyle(each).fontSize))"
    )
    assert min(heights) >= 12
