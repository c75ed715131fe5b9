"""What the manual shows is what the product does."""

import re
import shlex
import shutil
import subprocess

import pytest

from scenario import CHECKOUT, EXAMPLE, pick

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def shown(block):
    return re.findall(r"^\$ (.*)\n((?:(?!\$).*\n)*)", blocks("README.md", "console")[block], re.MULTILINE)


def test_the_readme_shows_real_output(project):
    project.run("load", EXAMPLE, "--root", EXAMPLE)
    assert len(shown(1)) == 2
    for command, output in shown(1):
        assert project.run(*shlex.split(command)[1:]).out.startswith(output.strip())


@pytest.mark.tools
def test_the_readme_shows_a_real_fix(project, monkeypatch):
    """Bytes depend on the machine's standard library, and seconds on the run."""
    shutil.copytree(EXAMPLE, project.folder / "examples/weather")
    monkeypatch.chdir(project.folder)
    subprocess.run(["git", "init", "-q"], check=True)
    configure, load, fix = (shlex.split(command.partition(">")[0]) for command, _ in shown(0))
    subprocess.run(configure, check=True, capture_output=True)
    project.run(*load[1:])
    printed, promised = (
        re.sub(r"\d[\d,.]{2,}|-+", "N", text).split() for text in (project.run(*fix[1:]).out, shown(0)[2][1])
    )
    assert printed[: len(promised)] == promised


def test_the_example_rules_find_what_the_example_project_breaks(project):
    project.run("load", EXAMPLE, "--root", EXAMPLE)
    rules = project.write({"rules.toml": blocks("docs/rules.md", "toml")[0]}) / "rules.toml"
    broken = set(pick(project.graph.check(rules).rows, "rule"))
    assert broken == {"no sockets in the user interface", "no cycles", "light models"}


def test_the_python_example_runs(endpoint, monkeypatch, capsys):
    monkeypatch.chdir(CHECKOUT)
    exec(blocks("docs/python.md", "python")[0], {})
    assert capsys.readouterr().out.startswith(
        "32 files; without include/model/reading.h:2, 7038 bytes less\n"
    )
