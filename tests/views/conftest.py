from contextlib import ExitStack

import pytest

import chromium
from incgraph.facts import File, Include
from report_page import DESKTOP, drawn
from scenario import EXAMPLE

AWKWARD = [
    "<script>alert(1)</script>.h",
    "<!--<script>.h",
    "<b>x&amp;&foo;#35;.h",
    "=1+1",
    'a"b.h',
    "it's; $graph => 1 // %41.h",
    "[red]",
    "`tick`.h",
    "__init__*x*.h",
    "back\\slash\\N\\u0027\\",
    "line\nbreak.h",
    "line\\nbreak.h",
    "esc\x1b[31m.h",
    "%{label} größe 😀.h",
]


@pytest.fixture
def awkward(project):
    """Loads a source that includes files with names that some format would obey. Returns those names."""
    project.load(
        *(File(name, bytes=100) for name in ["main.c", *AWKWARD]),
        *(Include("main.c", name, line) for line, name in enumerate(AWKWARD, start=1)),
    )
    return AWKWARD


@pytest.fixture
def weather(project):
    project.database.load(EXAMPLE, graph=project.name, root=EXAMPLE, kind="sources", costs=True)
    return project


@pytest.fixture(scope="session")
def browser():
    """Keeps one Chromium for all the tests."""
    with chromium.running() as started:
        yield started


@pytest.fixture(scope="module")
def tab(browser):
    with chromium.open_page() as page:
        yield page


@pytest.fixture
def visit(project, browser):
    """Writes the page and opens it. The test fails on any error, alert or request for something else."""
    trouble, target = [], project.folder / "report.html"

    def open_report(*options, at="", screen=DESKTOP, **emulated):
        outcome = project.run("report", target, *options)
        assert outcome.status == 0, outcome.err
        page = pages.enter_context(chromium.open_page(*screen, **emulated))
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
        page.on("request", lambda request: request.url == target.as_uri() or trouble.append(request.url))
        page.goto(target.as_uri() + at)
        return drawn(page)

    with ExitStack() as pages:
        yield open_report
    assert trouble == []
