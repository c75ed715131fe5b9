import json
import os
import socket
import subprocess
import sys
import tomllib

import pytest
import typer

from incgraph.cli import app
from scenario import CHECKOUT, EXAMPLE, INCGRAPH

COMMANDS = sorted(typer.main.get_command(app).commands)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_and_is_documented(project, command):
    assert f"incgraph {command}" in project.run(command, "--help").out.partition("Example")[2]
    assert f"`{command}" in (CHECKOUT / "docs/commands.md").read_text("utf-8")


def test_help_lists_each_command_once_in_one_whole_line():
    text = subprocess.run([*INCGRAPH, "--help"], capture_output=True, text=True, check=True).stdout
    lines = [line for line in text.partition("\nLoad:\n")[2].splitlines() if line.startswith(" ")]
    assert sorted(line.split()[0] for line in lines) == COMMANDS
    assert all(line.endswith(".") and not line.endswith("...") for line in lines)
    assert "Start with `incgraph init`" in text


def test_the_version_is_the_packages():
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    assert subprocess.check_output([*INCGRAPH, "--version"], text=True) == f"incgraph {version}\n"


def test_help_imports_nothing_heavy():
    script = """import sys, incgraph.cli
try: incgraph.cli.main(['--help'])
finally: print(*sys.modules, file=sys.stderr)"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stderr
    assert not {"neo4j", "numpy", "pydantic", "rich", "lxml", "plotly", "rustworkx"} & set(loaded.split())


def test_the_shell_completes_commands():
    asking = {"_INCGRAPH_COMPLETE": "complete_bash", "COMP_WORDS": "incgraph hot", "COMP_CWORD": "1"}
    assert (
        subprocess.run(INCGRAPH, env=os.environ | asking, capture_output=True, text=True).stdout
        == "hotspots\n"
    )


def test_load_sums_up_and_graphs_stand_side_by_side_until_dropped(project):
    summary = project.run("load", EXAMPLE, "--root", EXAMPLE).out
    assert "32 files (10 sources, 13 headers, 9 external), 46 includes (46 stated, 0 derived)" in summary
    other = "a \"b' `c` $d"
    loaded = project.run(
        "load", EXAMPLE / "include", "--root", EXAMPLE / "include", "--graph", other, "--json"
    )
    assert json.loads(loaded.out)["sources"] == 0
    assert {(project.name, 32, 46)} < set(project.rows("graphs", keys="name files includes"))
    assert project.run("drop", other).status == 0
    assert other not in project.rows("graphs", keys="name")
    assert project.rows("hotspots")[0] == "include/base/time.h"
    assert project.name in project.error("drop", other) + project.error("hotspots", "--graph", other)


def test_bad_input_gets_one_message_and_leaves_the_graph(project):
    project.load("a.c -> a.h")
    (project.folder / "empty").mkdir()
    (project.folder / "binary").write_bytes(bytes(range(256)) * 9)
    for name in ("missing", "empty", "binary"):
        assert project.error("load", project.folder / name).startswith(f"error: {project.folder / name}")
    assert project.rows("impact", "a.h") == ["a.c"]


def test_a_server_that_is_down_or_silent_gives_status_3(project, monkeypatch):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{listener.getsockname()[1]}")
        assert "does not answer" in project.error("load", EXAMPLE, status=3)
        listener.listen()
        assert "does not answer" in project.error("hotspots", status=3)


def test_a_wrong_password_gives_status_3_and_is_not_shown(project, endpoint, monkeypatch):
    project.load("a.c -> a.h")
    monkeypatch.setenv("NEO4J_URI", endpoint.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-secret")
    message = project.error("hotspots", status=3)
    assert ("refused the password" in message, "not-the-secret" in message) == (True, False)
    monkeypatch.setenv("NEO4J_PASSWORD", endpoint.password)
    assert project.rows("hotspots") == ["a.h"]
    assert endpoint.password not in project.run("db", "status").out


def test_db_status_shows_the_address_but_not_the_password(project, endpoint):
    for command in ("start", "status"):
        outcome = project.run("db", command)
        assert (outcome.status, endpoint.browser_url in outcome.out) == (0, True)
        assert endpoint.password not in outcome.out + outcome.err


def test_a_reader_that_stops_early_causes_no_traceback(project):
    command = [*INCGRAPH, "cypher", "UNWIND range(1, 50000) AS n RETURN n"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_load_of_code_points_out_documentation_that_it_left(project):
    root = project.write(
        {
            "a.c": "",
            "docs/html/a_8c__incl.map": '<map id="a.c" name="a.c">\n<area shape="rect" id="node1"/>\n</map>',
        }
    )
    assert f"not the Doxygen output in {root / 'docs/html'}" in project.run("load", root).out
