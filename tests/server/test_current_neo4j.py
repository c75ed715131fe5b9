"""A current Neo4j under Cypher 25, started from `current.lock` as a new `neo4j.lock` would start it."""

import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import incgraph
from incgraph.server import ManagedServer, lockfile
from scenario import CHECKOUT

pytestmark = pytest.mark.tools
SUITES = ["tests/reports/test_queries.py", "tests/reports/test_answers.py", "tests/reports/test_check.py"]


def test_the_queries_and_the_reports_pass(tmp_path, monkeypatch):
    monkeypatch.setattr(lockfile, "LOCK", Path(__file__).with_name("current.lock"))
    server = ManagedServer(tmp_path / "home")
    try:
        with incgraph.connect(server.start()) as database:
            ask = database.connection().read
            assert ask("CALL dbms.components() YIELD versions RETURN versions")[0]["versions"][0].startswith(
                "2026."
            )
            assert ask("LET one = 1 RETURN one") == [{"one": 1}]  # Cypher 5 has no LET.
            assert not psutil.Process(server.status().pid).net_connections("udp")
        done = subprocess.run(
            [
                sys.executable,
                "-m",
                "pytest",
                "-q",
                "-p",
                "no:cacheprovider",
                f"--basetemp={tmp_path}/t",
                *SUITES,
            ],
            cwd=CHECKOUT,
            env=os.environ | {"INCGRAPH_TEST_HOME": str(tmp_path / "home")},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout[-5000:]
    finally:
        server.stop()
