"""`system = true` asks the PATH's compiler, and the PATH may lead into the clone."""

import os

import pytest

from files import write


@pytest.mark.tools
def test_the_file_alone_does_not_run_a_compiler_of_the_project(project, home, monkeypatch):
    write(
        home,
        {
            "a.c": "",
            "incgraph.toml": 'inputs = ["."]\nsystem = true',
            "bin/cc": f'#!/bin/sh\ntouch {home}/ran\nexec gcc "$@"',
        },
    )
    (home / "bin/cc").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")
    assert "lies inside the project" in project.error("load")
    assert not (home / "ran").exists()
    assert project.run("load", "--system").status == 0
