"""docker-compose.yml, as Compose itself reads it. No container is started."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import neo4j
import pytest

from incgraph.server.lockfile import locked_jars

pytestmark = pytest.mark.tools

ROOT = Path(__file__).parents[2]


def compose_config(folder, password):
    """Follow the manual: copy .env.example to .env, and fill in the password."""
    shutil.copy(ROOT / "docker-compose.yml", folder)
    example = (ROOT / ".env.example").read_text()
    (folder / ".env").write_text(example.replace("NEO4J_PASSWORD=", f"NEO4J_PASSWORD={password}"))
    compose = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
    return subprocess.run(
        [*compose, "config", "--format", "json"],
        cwd=folder,
        env={name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")},
        capture_output=True,
        text=True,
    )


@pytest.fixture
def service(tmp_path):
    result = compose_config(tmp_path, "chosen4me")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]["neo4j"]


def test_the_service_is_the_locked_neo4j_on_loopback_with_a_volume(service):
    [version] = [jar.version for jar in locked_jars() if jar.artifact == "neo4j"]
    assert service["image"] == f"neo4j:{version}-community"
    assert {(port["host_ip"], int(port["published"]), port["target"]) for port in service["ports"]} == {
        ("127.0.0.1", 7474, 7474),
        ("127.0.0.1", 7687, 7687),
    }
    assert [(volume["type"], volume["target"]) for volume in service["volumes"]] == [("volume", "/data")]
    assert service["healthcheck"]["test"][:2] == ["CMD", "wget"]
    assert service["environment"]["NEO4J_AUTH"] == "neo4j/chosen4me"


def test_every_variable_names_a_setting_that_this_neo4j_has(service, endpoint):
    # The image's rule: "_" stands for "." and "__" for "_". An unknown setting stops the server.
    settings = {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_")
        for name in service["environment"]
        if name != "NEO4J_AUTH"
    }
    with neo4j.GraphDatabase.driver(endpoint.uri, auth=(endpoint.username, endpoint.password)) as driver:
        known = {record["name"] for record in driver.execute_query("SHOW SETTINGS YIELD name").records}
    assert "dbms.usage_report.enabled" in settings
    assert settings <= known


def test_there_is_no_default_password(tmp_path):
    result = compose_config(tmp_path, "")
    assert result.returncode != 0
    assert "choose a password" in result.stderr
