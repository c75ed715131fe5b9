"""Reading and working the report page in Chromium."""

from urllib.parse import quote, unquote

import pytest
from playwright.sync_api import expect

DESKTOP, PHONE = (1400, 900), (360, 740)
ZOOMED = (640, 400)  # A window of 1280 by 800 at 200%.

on_both_screens = pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])


def drawn(page):
    page.wait_for_selector("#treemap .slice, #treemap .empty", state="attached")
    return page


def address(page):
    return unquote(page.evaluate("location.hash"))


def follow(page, **keys):
    """As if the reader had typed this address."""
    fragment = "&".join(f"{key}={quote(value)}" for key, value in keys.items())
    page.evaluate("fragment => location.hash = fragment", fragment)


def tiles(page, within):
    labels, values = (page.locator(f"{within} {tag}").all_text_contents() for tag in ("dt", "dd"))
    return dict(zip(labels, values, strict=True))


def rows(page, within):
    """The texts of all the rows of a table, after any "Show more"."""
    return page.evaluate(
        """within => {
            const more = () => document.querySelector(`${within} .more button:not([hidden])`);
            while (more()) more().click();
            const rows = document.querySelectorAll(`${within} tbody tr:not(.below)`);
            return [...rows].map((row) => [...row.cells].map((cell) => cell.textContent));
        }""",
        within,
    )


def column(page, section, number=1):
    return page.locator(f"{section} tbody td:nth-child({number})").all_text_contents()


def look_up(page, text):
    page.locator("#search").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("#file")).to_be_visible()


def click_box(page, label):
    page.locator("#treemap .slicetext").get_by_text(label, exact=True).first.click()


def matrix(page):
    names = [heading.get_attribute("title") for heading in page.locator("#folders th[scope=row]").all()]
    cells = iter(page.locator("#folders td").all_text_contents())
    return {(row, other): int(text) for row in names for other in names if (text := next(cells))}
