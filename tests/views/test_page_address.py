"""The page's links, and what Back does."""

import pytest
from playwright.sync_api import expect

from incgraph.views.text import printable
from report_page import address, click_box, column, drawn, follow, look_up, on_both_screens

pytestmark = pytest.mark.tools


def test_a_link_outlasts_the_page_and_an_old_one_still_opens(project, visit):
    project.load("m.c -> m.h", "m.c -> z.h")
    page = visit(at="#file-2")
    expect(page.locator("#file h2")).to_contain_text("z.h")
    assert address(page) == "#file=z.h"
    project.load("a.c -> a.h", "m.c -> m.h", "m.c -> z.h")
    page = visit(at=address(page))
    expect(page.locator("#file h2")).to_contain_text("z.h")
    page.keyboard.press("Escape")
    assert address(page) == ""
    follow(page, file="gone.h")
    expect(page.locator("#file")).to_contain_text("gone.h is not here.")
    for keys in [{"from": "x/"}, {"saves": "a.c:z.h"}, {"cost": ""}, {"cycle": "a.h"}]:
        follow(page, sort="nothing", folder="no/where", smaller="x", skip="-1", area="constructor", **keys)
        expect(page.locator("#file h2")).to_have_text("Not on this page")


def test_any_name_has_a_link(awkward, visit):
    page = visit()
    page.locator("#hotspots").get_by_role("button", name="Show more").click()
    links = page.locator("#hotspots a.path").evaluate_all(
        "links => links.map((a) => [a.hash, a.textContent])"
    )
    assert len({link for link, _ in links}) == len(awkward)
    titles = []
    for link, _ in links:
        page.evaluate("link => location.hash = link", link)
        titles.append(page.locator("#file h2").text_content())
    assert titles == [f"{text}header" for _, text in links]
    assert sorted(text for _, text in links) == sorted(map(printable, awkward))


@on_both_screens
def test_the_view_is_in_the_address_and_back_undoes_each_step(weather, visit, screen):
    page = visit(screen=screen)

    def view():
        crumbs = page.locator(".crumbs").all_text_contents()
        return column(page, "#hotspots"), column(page, "#cuts"), crumbs, page.input_value("#treemap select")

    def open_folder():
        click_box(page, "base/")
        expect(page.locator("#treemap .crumbs")).to_contain_text("/ base")

    steps = [
        page.locator("#hotspots").get_by_role("button", name="Size").click,
        page.locator("#cuts").get_by_role("button", name="In", exact=True).click,
        lambda: page.select_option("#treemap select", "dependents"),
        open_folder,
        page.get_by_label("External headers").check,
    ]
    views = [view()]
    for step in steps:
        step()
        views.append(view())
    assert address(page) == "#sort=size&cutsort=in&area=dependents&folder=include/base&external"
    assert len({repr(each) for each in views}) == 5, "only the toggle changes nothing, as it keeps the sort"
    page.reload()
    drawn(page)
    for earlier in views[:0:-1]:
        assert view() == earlier
        page.go_back()
    assert (view(), address(page)) == (views[0], "")


@on_both_screens
def test_back_does_not_reopen_a_closed_sheet(weather, visit, screen):
    page = visit(screen=screen)
    page.get_by_role("link", name="Hotspots").click()
    page.locator("#hotspots").get_by_role("button", name="Cost").click()
    opener = page.locator("#hotspots").get_by_role("link", name="reading.h")
    opener.click()
    page.locator(".includes").get_by_role("link", name="json.h").click()
    assert address(page) == "#hotspots&sort=cost&file=include/base/json.h"
    page.keyboard.press("Escape")
    expect(page).to_have_url(page.url.partition("#")[0] + "#hotspots&sort=cost")
    expect(opener).to_be_focused()
    page.go_back()
    assert address(page) == "#hotspots"
    expect(page.locator("#file")).to_be_hidden()
    look_up(page, "json.h")
    page.go_back()
    expect(page.locator("#file")).to_be_hidden()
