import pytest

import chromium
from incgraph.facts import File, Include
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


@pytest.fixture(scope="module")
def tab():
    with chromium.open_page() as page:
        yield page
