"""Which ports a home gets."""

import socket

import pytest

from incgraph.server import default_home, ports
from incgraph.server.home import Home


@pytest.fixture
def usual(monkeypatch, tmp_path):
    """Two free ports in the role of 7687 and 7474, which the developer's own server may have."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.delenv("INCGRAPH_HOME", raising=False)
    free = ports.choose_ports(Home(tmp_path))
    monkeypatch.setattr(ports, "BOLT_PORT", free.bolt)
    monkeypatch.setattr(ports, "HTTP_PORT", free.http)
    return free


def test_only_the_users_own_home_takes_the_usual_ports(usual, tmp_path):
    assert default_home().is_relative_to(tmp_path)
    assert ports.choose_ports(Home(default_home())) == usual
    assert ports.choose_ports(Home(tmp_path / "other")) != usual


def test_a_taken_usual_port_is_left_to_its_owner(usual):
    with socket.create_server(("127.0.0.1", usual.bolt)):
        chosen = ports.choose_ports(Home(default_home()))
    assert chosen.bolt != usual.bolt
    assert chosen.http == usual.http


@pytest.mark.parametrize("record", [b"", b"7\n", b"\xff\xfe", b"99999 -1\n"])
def test_a_damaged_record_of_the_last_ports_is_ignored(tmp_path, record):
    home = Home(tmp_path)
    home.run.mkdir()
    home.ports_file.write_bytes(record)
    chosen = ports.choose_ports(home)
    assert 1024 <= min(chosen) < max(chosen) <= 65535
