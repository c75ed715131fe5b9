"""Driving headless Chromium, and Neo4j Browser in it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from incgraph.server import Endpoint

PATIENCE_MS = 90_000  # only bounds a failure, on a busy machine too
NAMES = ("chromium", "chromium-browser", "google-chrome")

_running: list[Browser] = []


@contextmanager
def running() -> Iterator[Browser]:
    """The Chromium on PATH, which can reach this machine only. A process has one at a time."""
    if _running:
        yield _running[0]
        return
    executable = next(filter(None, map(shutil.which, NAMES)), None)
    assert executable, f"this test needs one of {', '.join(NAMES)} on PATH"
    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
        "--no-proxy-server",
    ]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=executable, args=flags) as browser,
    ):
        expect.set_options(timeout=PATIENCE_MS)
        _running.append(browser)
        try:
            yield browser
        finally:
            _running.clear()


@contextmanager
def open_page(width: int = 1400, height: int = 900, **options: Any) -> Iterator[Page]:
    with (
        running() as browser,
        browser.new_context(viewport={"width": width, "height": height}, **options) as context,
    ):
        context.set_default_timeout(PATIENCE_MS)
        yield context.new_page()


def log_in(page: Page, endpoint: Endpoint, url: str | None = None) -> None:
    """Open Browser, or a link into it, and fill in its form. The Bolt address is left as Browser found it."""
    assert endpoint.browser_url and endpoint.password
    page.goto(url or endpoint.browser_url)
    expect(page.get_by_test_id("boltaddress")).to_have_value(endpoint.uri.partition("://")[2])
    page.get_by_test_id("username").fill(endpoint.username)
    page.get_by_test_id("password").fill(endpoint.password)
    page.get_by_test_id("connect").click()
    expect(page.get_by_text("You are connected as user")).to_be_visible()


def run_query(page: Page, text: str) -> Locator:
    """Paste `text` into the editor and run it. Returns the topmost frame, which shows its result."""
    editor = page.get_by_test_id("activeEditor").locator("textarea")
    editor.focus()
    editor.evaluate(
        """(area, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            area.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
        }""",
        text,
    )
    return run_editor(page)


def run_editor(page: Page) -> Locator:
    """Run what the editor holds. Returns the topmost frame, once there is a new one."""
    frames = page.get_by_test_id("frame")
    before = frames.count()
    page.get_by_test_id("editor-Run").click()
    expect(frames.nth(before)).to_be_attached()
    return frames.first
