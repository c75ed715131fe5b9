"""An option's value that cannot be used gets an error that names it, and no traceback."""

import pytest


@pytest.mark.parametrize("option", ["--only", "--exclude"])
@pytest.mark.parametrize("command", ["hotspots", "draw", "fix"])
def test_a_malformed_glob_is_named(project, command, option):
    project.load("a.c -> a.h")
    assert "bad path glob among [z-a]" in project.error(command, option, "[z-a]")


def test_a_load_refuses_a_malformed_glob_but_passes_over_one_in_gitignore(project):
    folder = project.write({".gitignore": "[z-a]\nb.c\n", "a.c": '#include "a.h"\n', "a.h": "", "b.c": ""})
    assert "[z-a]" in project.error("load", folder, "--exclude", "[z-a]")
    assert project.run("load", folder).status == 0
    assert project.rows("impact", "a.h") == ["a.c"]
    assert 'matches "b.c"' in project.error("deps", "b.c")


@pytest.mark.parametrize(
    "arguments",
    [
        ("hotspots", "--timeout"),
        ("draw", "--timeout"),
        ("cypher", "RETURN 1", "--timeout"),
        ("queries", "hotspots", "--run", "--timeout"),
        ("fix", "--budget"),
        ("pch", "--min-share"),
    ],
)
def test_nan_is_no_number(project, arguments):
    project.load("a.c -> a.h")
    assert arguments[-1].split("-")[-1] in project.error(*arguments, "nan")
