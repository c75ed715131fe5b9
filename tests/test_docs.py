"""What the manual shows is what the product does."""

import re
import shlex
import shutil

import pytest

from manual import Step, blocks, replay, steps
from repositories import git
from scenario import CHECKOUT, EXAMPLE, pick

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
PACKAGE = CHECKOUT / "loader/incgraph"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(linked), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", prose(PAGES[0]), re.MULTILINE)
    assert sorted(CHECKOUT / page for page in listed) == PAGES[1:]


@each_page
def test_the_paths_and_modules_that_a_page_names_exist(page):
    text = page.read_text("utf-8")
    paths = re.findall(r"(?<![\w/.-])(?:loader|queries|tests|bench|examples|\.ci)/[\w/.*-]*[\w/]", text)
    assert [path for path in paths if not any(CHECKOUT.glob(path.rstrip("/")))] == []
    for module in re.findall(r"python -m ([\w.]+)", text):
        file = module.replace(".", "/") + ".py"
        assert (CHECKOUT / file).exists() or (PACKAGE.parent / file).exists(), module


def test_the_files_that_the_architecture_names_exist():
    """That page gives a path from the folder under discussion, so it need only end a real one."""
    folders = [PACKAGE, *(CHECKOUT / name for name in ("queries", "tests", "bench"))]
    real = [path for folder in folders for path in folder.rglob("*")]
    # A folder that was moved may have left its bytecode behind.
    files = [str(path) for path in real if path.is_file() and path.suffix != ".pyc"]
    named = re.findall(r"`([\w/]+(?:/|\.py))`", prose(CHECKOUT / "docs/architecture.md"))
    assert named
    assert [name for name in named if not any(f"/{name}" in file for file in files)] == []


@pytest.fixture
def clone(project):
    """A folder that holds the example where a clone of incgraph does."""
    shutil.copytree(EXAMPLE, project.folder / "incgraph/examples/weather")
    return project.folder / "incgraph"


def test_the_readme_shows_real_output(project):
    project.run("load", EXAMPLE, "--root", EXAMPLE)
    session = steps(blocks("README.md", "console")[1])
    assert len(session) == 2
    for command, output in session:
        assert project.run(*shlex.split(command)[1:]).out.startswith(output.strip())


@pytest.mark.tools
def test_the_readme_shows_a_real_speedup(clone):
    git(clone, "init", "-q")
    replay(steps(blocks("README.md", "console")[0]), clone)


@pytest.mark.tools
@pytest.mark.parametrize("guide", ["guide-impact.md", "guide-faster.md", "guide-ci.md"])
def test_a_guide_shows_real_output(clone, guide):
    """A guide starts with the set-up that the first one shows, and adds its TOML to the settings file."""
    set_up = blocks("docs/guide-impact.md", "console")[0]
    settings = [
        Step(f"echo {shlex.quote(text)} >> incgraph.toml") for text in blocks(f"docs/{guide}", "toml")
    ]
    own = steps(*(block for block in blocks(f"docs/{guide}", "console") if block != set_up))
    assert own
    replay([*steps(set_up), *settings, *own], clone)


def test_the_example_rules_find_what_the_example_project_breaks(project):
    project.run("load", EXAMPLE, "--root", EXAMPLE)
    rules = project.write({"rules.toml": blocks("docs/rules.md", "toml")[0]}) / "rules.toml"
    broken = set(pick(project.graph.check(rules).rows, "rule"))
    assert broken == {"no sockets in the user interface", "light models"}


def test_the_python_example_runs(endpoint, monkeypatch, capsys):
    monkeypatch.chdir(CHECKOUT)
    exec(blocks("docs/python.md", "python")[0], {})
    assert capsys.readouterr().out.startswith(
        "32 files; without include/model/reading.h:2, 7038 bytes less\n"
    )
