"""The page's chart of the history, in Chromium."""

import pytest
from playwright.sync_api import expect

from changes.branch import BASE
from changes.history.past import HEAVIER, Past
from report_page import address, column, follow, on_both_screens, tiles
from repositories import git

pytestmark = pytest.mark.tools

SUBJECT = "<img src=x onerror=alert(1)> heavier"


@pytest.fixture
def past(project, monkeypatch):
    made = Past(project)
    made.commit(BASE, {"notes": ""}, HEAVIER)
    monkeypatch.chdir(made.folder)
    git(made.folder, "commit", "-q", "--amend", "-m", SUBJECT)
    made.commit({"leaf.h": BASE["leaf.h"] + "\n"})
    return made.load()


@on_both_screens
def test_a_step_of_the_chart_opens_its_commit(past, visit, screen):
    heavier = past.rows("commit", "HEAD~3..")[1]
    page = visit(at="#history", screen=screen)
    assert column(page, "#history", 3) == ["+1.6 kB", "+3 B", "0 B"]
    box = page.locator("#history .chart line").last.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator("#sheet-title")).to_have_text(SUBJECT)
    assert address(page) == f"#history&commit={heavier}"
    assert tiles(page, "#file")["Units rebuilt"] == "1"
    expect(page.locator("#file .blame")).to_have_text("app/alone.c:2 → big.h brought in 1.6 kB.")
    assert column(page, "#file") == ["app/alone.c"]
    assert page.evaluate("document.documentElement.scrollWidth") <= screen[0]
    follow(page, commit="0000")
    expect(page.locator("#sheet-title")).to_have_text("Not on this page")


def test_the_section_appears_with_the_commits_and_says_when_they_may_be_out_of_date(past, visit):
    expect(visit().locator("#history")).to_be_hidden()
    past.history()
    expect(visit().locator("#history .notes")).not_to_contain_text("loaded again")
    past.load("--force")
    expect(visit().locator("#history .notes")).to_contain_text("loaded again")
