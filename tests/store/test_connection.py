"""Slow, broken and mistaken connections: the real server behind a relay on loopback."""

import socket
import threading
import time
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import pytest

import incgraph
from incgraph.facts import Include
from scenario import pick

COMMIT = b"\x00\x02\xb0\x12\x00\x00"


class Relay:
    def __init__(self, endpoint):
        self.delay = 0
        self.commits_left = None  # After so many the connection breaks, and the last one's answer is lost.
        self._port = urlsplit(endpoint.uri).port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.endpoint = replace(endpoint, uri=f"bolt://127.0.0.1:{self.listener.getsockname()[1]}")
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, server = (
                    self.listener.accept()[0],
                    socket.create_connection(("127.0.0.1", self._port)),
                )
                threading.Thread(target=self._pass, args=(client, server, False), daemon=True).start()
                threading.Thread(target=self._pass, args=(server, client, True), daemon=True).start()

    def _pass(self, source, sink, is_reply):
        with suppress(OSError), source:
            while data := source.recv(1 << 16):
                time.sleep(self.delay * is_reply)
                if not is_reply and self.commits_left and COMMIT in data:
                    self.commits_left -= 1
                    if not self.commits_left:
                        source.shutdown(socket.SHUT_RDWR)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


@pytest.fixture
def relay(endpoint):
    relay = Relay(endpoint)
    with relay.listener:
        yield relay


def ping(endpoint):
    with incgraph.connect(endpoint) as database:
        return database.connection().read("RETURN 1 AS one")


def test_a_server_that_takes_a_second_for_each_reply_answers(relay, monkeypatch):
    relay.delay = 1
    monkeypatch.setenv("INCGRAPH_CONNECT_TIMEOUT", "0.5")
    with pytest.raises(incgraph.DatabaseError, match=r"INCGRAPH_CONNECT_TIMEOUT to more than 0\.5"):
        ping(relay.endpoint)
    monkeypatch.setenv("INCGRAPH_CONNECT_TIMEOUT", "60")
    assert ping(relay.endpoint) == [{"one": 1}]


@pytest.mark.parametrize("value", ["soon", "0", "nan"])
def test_a_timeout_that_is_no_number_of_seconds_is_refused(endpoint, monkeypatch, value):
    monkeypatch.setenv("INCGRAPH_CONNECT_TIMEOUT", value)
    with pytest.raises(incgraph.DatabaseError, match="not a number of seconds"):
        ping(endpoint)


def test_tls_to_a_plain_server_is_named_as_the_likely_cause(endpoint):
    with pytest.raises(incgraph.DatabaseError, match="asks for TLS"):
        ping(replace(endpoint, uri=endpoint.uri.replace("bolt", "bolt+s")))


def test_a_load_outlives_the_loss_of_any_commits_answer_and_writes_nothing_twice(project, relay):
    for commits in range(1, 100):
        relay.commits_left = commits
        with incgraph.connect(relay.endpoint) as database:
            database.load_facts([Include(f"{commits}.c", "a.h")], graph=project.name)
        edges = project.cypher("MATCH (file {graph: $graph})-[:INCLUDES]->() RETURN file.path AS path")
        assert pick(edges, "path") == [f"{commits}.c"]
        if relay.commits_left:
            break
    assert 5 < commits < 99
