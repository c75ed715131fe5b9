"""The report page for Boost's headers, in headless Chromium."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import timing
from bench.timing import Result
from playwright.sync_api import sync_playwright

BOOST = Path("/usr/include/boost")
RUNS = 5

# From the start of the navigation to the frame after the treemap, which is drawn last.
WATCH = """window.drawnAt = new Promise((resolve) => new MutationObserver((_, observer) => {
    if (!document.querySelector("#treemap .slice")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
}).observe(document, {childList: true, subtree: true}))"""
OPEN_SHEET = """async () => {
    const started = performance.now();
    document.querySelector("#hotspots a.path").click();
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - started;
}"""


def run(work: Path) -> Iterator[Result]:
    executable = shutil.which("chromium")
    if not (executable and BOOST.is_dir()):
        sys.exit("the benchmark needs Debian's chromium and libboost-dev packages")
    target = work / "boost.html"
    timing.measure(timing.incgraph("load", BOOST, "--graph", "page"))
    written = timing.measure(timing.incgraph("report", target, "--graph", "page"))
    timing.measure(timing.incgraph("drop", "page"))
    times = []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=executable) as browser:
        for _ in range(RUNS + 1):
            with browser.new_page(viewport={"width": 1400, "height": 900}) as page:
                page.add_init_script(WATCH)
                page.goto(target.as_uri())
                times.append((page.evaluate("drawnAt") / 1000, page.evaluate(OPEN_SHEET) / 1000))
    drawn, sheet = map(median, zip(*times[1:], strict=True))
    detail = (
        f"{drawn:.2f} s, and {times[0][0]:.2f} s in a browser just started; the most shared header's sheet "
        f"{sheet:.2f} s; `report` {written.seconds:.1f} s for {target.stat().st_size / 1e6:.1f} MB"
    )
    yield "Drawing the whole page for Boost's headers / one second", drawn, "≤ 1", detail
