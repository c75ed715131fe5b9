"""Ctrl-C ends a command without a traceback, however early it comes."""

import subprocess
import sys

import pytest

# Sends the signal at the moment that a module is first imported.
SCRIPT = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
wanted = sys.argv[1]
stop = lambda: os.kill(os.getpid(), signal.SIGINT)
sys.addaudithook(lambda event, what: event == "import" and what[0] == wanted and stop())
from incgraph.cli import main
main(sys.argv[2:])
"""


@pytest.mark.parametrize(
    "module", ["incgraph.errors", "typer", "incgraph.cli.common", "incgraph.api", "numpy._core", "neo4j"]
)
def test_ctrl_c_during_an_import(project, home, module):
    (home / "a.c").touch()
    done = subprocess.run([sys.executable, "-c", SCRIPT, module, "load", "."], capture_output=True, text=True)
    assert done.returncode == 130
    assert "Traceback" not in done.stderr
