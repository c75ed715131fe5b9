"""The page is a function of its address: a link shows what the clicks did that made it, or says why not."""

import pytest
from playwright.sync_api import expect

from incgraph.facts import File, Include, Skipped
from report_page import address, column, drawn, follow, tiles

pytestmark = pytest.mark.tools


def load_cuts(project, *more):
    """`hN.h` has N kB, and is the cut of rank 30 - N."""
    project.load(
        File("m.c", bytes=1),
        *(File(f"h{number}.h", bytes=1000 * number) for number in range(1, 31)),
        *(Include("m.c", f"h{number}.h", number) for number in range(1, 31)),
        *more,
    )


def test_a_cell_of_other_folders_opens_the_same_lines_in_a_new_tab(project, visit):
    project.load(
        *(f"top/d{number:02}/s{each}.c -> top/d00/a.h" for number in range(23) for each in range(24 - number))
    )
    page = visit()
    page.locator("#folders").get_by_role("button", name="12 other folders").click()
    cell = page.locator("#folders tr").last.locator("td a").last
    count, link = cell.text_content(), cell.get_attribute("href")
    assert (count, tiles(visit(at=link), "#file")) == ("209", {"Includes": "209"})


def test_a_link_says_which_of_its_cuts_are_gone(project, visit):
    load_cuts(project)
    page = visit(at="#joint&cut=m.c:h2.h&cut=m.c:gone.h")
    for place in "#file", "#joint":
        expect(page.locator(f"{place} .warning")).to_contain_text("m.c:gone.h")
    assert tiles(page, "#file")["Saves"] == "2.0 kB"
    follow(page, joint="", cut="m.c:h7.h")
    expect(page.locator("#file dd").first).to_have_text("7.0 kB")
    expect(page.locator("#file .warning, #joint .warning")).to_have_count(0)
    follow(page, joint="", cut="m.c:gone.h")
    expect(page.locator("#file h2")).to_have_text("Not on this page")


def test_a_chain_follows_the_address_and_one_that_is_not_there_gets_a_message(project, visit):
    project.load(*(f"s{number:02}.c -> a.h" for number in range(30)), "other.c -> b.h")
    page = visit(at="#file=a.h")
    follow(page, file="a.h", why="s25.c")
    expect(page.locator(".chain")).to_have_text("s25.c includes a.h")
    page.get_by_label("Why s01.c").click()
    assert address(page) == "#file=a.h&why=s25.c&why=s01.c"
    expect(page.locator(".chain")).to_have_count(2)
    for path, message in [
        ("other.c", "No chain of includes leads from other.c to a.h."),
        ("x.c", "x.c is not on this page."),
    ]:
        follow(page, file="a.h", why=path)
        expect(page.locator("#unexplained")).to_have_text(message)
        expect(page.locator(".chain")).to_have_count(0)


def test_back_undoes_a_tick_and_a_reload_shows_the_ticked_rows(project, visit):
    load_cuts(project)
    page = visit()
    page.locator("#cuts").get_by_role("button", name="Show more").click()
    for header in "h30.h", "h3.h":
        page.get_by_label(f"Cut the include of {header}").check()
    page.reload()
    expect(drawn(page).locator("#cuts td input:checked")).to_have_count(2)
    page.go_back()
    expect(page.locator("#cuts td input:checked")).to_have_count(1)
    assert address(page) == "#cut=m.c:h30.h"


def test_a_filter_keeps_the_ticks_in_view_and_gives_way_to_a_new_one(project, visit):
    load_cuts(project)
    page = visit(at="#cut=m.c:h3.h")
    box, ticked = page.locator("#cuts .filter"), page.locator("#cuts td input:checked")
    box.fill("h30")
    box.fill("")
    expect(ticked).to_have_count(1)
    box.fill("nothing")
    page.get_by_role("button", name="Untick all").click()
    expect(box).to_be_focused()
    page.go_back()
    expect(ticked).to_have_count(1)


def test_closing_a_chain_keeps_the_place(project, visit):
    project.load(*(f"s{number:02}.c -> a.h" for number in range(99)))
    page = visit(at="#file=a.h&why=s01.c&why=s90.c")
    page.get_by_label("Why s90.c").click()
    expect(page.locator(".chain")).to_have_count(1)
    expect(page.get_by_label("Why s90.c")).to_be_in_viewport()


def test_back_from_a_source_returns_to_its_place_in_the_list(project, visit):
    project.load(*(f"s{number:03}.c -> a.h" for number in range(300)))
    page = visit(at="#file=a.h")
    sources = page.locator(".rebuilds")
    sources.get_by_role("searchbox").fill("s1")
    sources.get_by_role("button", name="File").click()
    sources.get_by_role("button", name="File").click()
    sources.get_by_role("button", name="Show more").click()
    before = column(page, ".rebuilds")
    link = sources.get_by_role("link", name="s120.c")
    link.click()
    expect(page.locator("#file h2")).to_contain_text("s120.c")
    page.go_back()
    expect(link).to_be_in_viewport()
    expect(link).to_be_focused()
    assert (column(page, ".rebuilds"), before[0]) == (before, "s199.c")


def test_the_warnings_tell_estimates_from_bounds(project, visit):
    load_cuts(project, Skipped("x", "unreadable"))
    page = visit()
    expect(page.locator("#summary").get_by_text("withheld")).to_be_visible()
    follow(page, estimates="", cost="h2.h")
    expect(page.locator("#file .warning")).to_have_text(
        "The graph is incomplete. Costs and savings are estimates, which may be off either way."
    )
    expect(page.locator("#summary").get_by_text("withheld")).to_be_hidden()
    follow(page, file="h2.h")
    expect(page.locator("#file .warning")).to_have_text(
        "The graph is incomplete. These lists and counts are lower bounds."
    )
