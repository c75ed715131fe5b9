"""Loads that are killed, raced and interrupted, against the real server."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

import incgraph
from incgraph.facts import Include
from incgraph.server import ManagedServer
from incgraph.store import lease, schema
from scenario import INCGRAPH, pick

# A load that signals itself, or VICTIM, just before its Nth statement inside a transaction.
DYING_LOAD = """
import os, signal, sys, neo4j
from incgraph.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it as ignored.
number, left = map(int, sys.argv[1:3])
def counting(method):
    def counted(*arguments, **options):
        global left
        left -= 1
        if left == 0:
            os.kill(int(os.environ.get("VICTIM", os.getpid())), number)
        return method(*arguments, **options)
    return counted
neo4j.Transaction.run = counting(neo4j.Transaction.run)
main(sys.argv[3:])
"""


def version(name, files=3):
    return [Include(f"{name}{number}.c", "base.h") for number in range(files)]


def stored(project):
    """The includers of base.h, once the nodes, the edges, the counts and the reports agree on them."""
    files = pick(project.cypher("MATCH (f:File {graph: $graph}) RETURN f.path AS path"), "path")
    includers = pick(project.graph.impact("base.h").rows, "path")
    assert sorted(files) == sorted([*includers, "base.h"])
    assert project.cypher("MATCH (g:Graph {name: $graph}) RETURN g.files AS files") == [{"files": len(files)}]
    return includers


def remains(project):
    query = "MATCH (n:IncgraphHidden|IncgraphLease) WHERE $graph IN [n.graph, n.name] RETURN n"
    return project.cypher(query)


@pytest.mark.parametrize(
    ("number", "stride"), [(signal.SIGKILL, 1), (signal.SIGINT, 4)], ids=["kill-9", "ctrl-c"]
)
def test_a_load_killed_at_any_statement_leaves_a_whole_graph_and_the_next_clears_up(project, number, stride):
    root = project.write({"new0.c": '#include "base.h"', "base.h": ""})
    survivors = set()
    for statement in range(1, 100, stride):
        project.load(*version("old", 1))
        assert remains(project) == []
        command = [
            sys.executable,
            "-c",
            DYING_LOAD,
            str(int(number)),
            str(statement),
            "load",
            root,
            "--root",
            root,
        ]
        ended = subprocess.run(command, capture_output=True, text=True)
        assert "Traceback" not in ended.stderr
        if ended.returncode == 0:
            break
        assert ended.returncode in (-signal.SIGKILL, 130), ended.stderr
        survivors.add(tuple(stored(project)))
    assert survivors == {("old0.c",), ("new0.c",)}
    assert (stored(project), remains(project)) == (["new0.c"], [])


def at_step(wanted, action):
    """A progress callback that runs `action` once, when the load comes to that step."""
    pending = [action]
    return lambda step, done, total: pending.pop()() if step == wanted and pending else None


@pytest.mark.parametrize("step", ["Writing files", "Writing includes", "Switching to the new graph"])
def test_of_two_loads_the_later_wins_whole_and_the_earlier_is_told(project, endpoint, step):
    project.load(*version("old"))
    cutting_in = at_step(step, lambda: project.load(*version("later")))
    with incgraph.connect(endpoint, progress=cutting_in) as earlier, pytest.raises(lease.SupersededError):
        earlier.load_facts(version("earlier"), graph=project.name)
    assert (stored(project), remains(project)) == (["later0.c", "later1.c", "later2.c"], [])


def test_a_load_that_is_clearing_up_does_not_delete_the_next_ones_nodes(project, endpoint):
    project.load(*version("old"))
    cutting_in = at_step("Deleting the old graph", lambda: project.load(*version("later")))
    with incgraph.connect(endpoint, progress=cutting_in) as earlier:
        earlier.load_facts(version("earlier"), graph=project.name)
    assert (stored(project), remains(project)) == (["later0.c", "later1.c", "later2.c"], [])


def test_reports_during_racing_reloads_see_one_version_whole(project, endpoint):
    sizes = {"a": 1500, "b": 2000}
    whole = [sorted(fact.includer for fact in version(name, files)) for name, files in sizes.items()]
    project.load(*version("a", sizes["a"]))
    stop = threading.Event()

    def reload(name):
        wins = 0
        with incgraph.connect(endpoint) as database:
            while wins < 3 and not stop.is_set():
                try:
                    database.load_facts(version(name, sizes[name]), graph=project.name)
                    wins += 1
                except lease.SupersededError:
                    stop.wait(1.5)

    with ThreadPoolExecutor() as pool:
        loads = [pool.submit(reload, name) for name in sizes]
        try:
            for _ in range(3000):
                assert pick(project.graph.impact("base.h").rows, "path") in whole
                if all(load.done() for load in loads):
                    break
        finally:
            stop.set()
    assert [load.result() for load in loads] == [None, None]
    assert stored(project) in whole


def test_a_report_that_a_swap_overtakes_is_asked_again(project):
    project.load(*version("old"))
    reloads = [lambda: project.load(*version("new"))]

    def two_questions(subject):
        first = subject.snapshot.ask("paths")
        if reloads:
            reloads.pop()()
        return first, subject.snapshot.ask("paths")

    first, second = project.graph.read(two_questions)
    assert first == second
    assert "new0.c" in pick(first, "path")


def test_a_second_server_dies_under_a_load_and_comes_back_with_the_old_graph(project, tmp_path):
    server = ManagedServer(tmp_path / "second")
    try:
        second = server.start()
        settings = {"NEO4J_URI": second.uri.replace("bolt", "neo4j"), "NEO4J_PASSWORD": second.password}
        root = project.write({"src/old.c": '#include "base.h"', "src/base.h": ""}) / "src"
        subprocess.run([*INCGRAPH, "load", root, "--root", root], env=os.environ | settings, check=True)
        assert project.name not in project.rows("graphs", keys="name")

        killing = at_step("Writing includes", lambda: os.kill(server.status().pid, signal.SIGKILL))
        with incgraph.connect(second, progress=killing) as database, pytest.raises(incgraph.DatabaseError):
            database.load_facts(version("new"), graph=project.name)

        with incgraph.connect(server.start()) as project.database:
            project.graph = project.database.graph(project.name)
            assert stored(project) == ["old.c"]
            project.load(*version("new", 1))
            assert (stored(project), remains(project)) == (["new0.c"], [])

        settings |= {"NEO4J_URI": server.start().uri, "VICTIM": str(server.status().pid)}
        command = [sys.executable, "-c", DYING_LOAD, str(signal.SIGKILL.value), "1", "load", root]
        outcome = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        assert outcome.returncode == 3
        assert "does not answer" in outcome.stderr
        assert "<CONNECTION>" not in outcome.stderr
    finally:
        server.stop()


def test_drop_clears_a_first_load_that_never_finished(project, endpoint):
    with (
        incgraph.connect(endpoint, progress=at_step("Writing includes", sys.exit)) as database,
        pytest.raises(SystemExit),
    ):
        database.load_facts(version("new"), graph=project.name)
    assert "there is no graph" in project.error("hotspots")
    assert remains(project)
    assert project.run("drop", project.name).status == 0
    assert remains(project) == []


def test_a_newer_schema_is_refused_and_left_alone(project):
    project.load("a.c -> base.h")
    project.cypher("MATCH (g:Graph {name: $graph}) SET g.schema_version = $newer", newer=schema.VERSION + 1)
    root = project.write({"b.c": ""})
    for command in (["hotspots"], ["cypher", "RETURN 1"], ["load", root], ["drop", project.name]):
        assert "Upgrade incgraph" in project.error(*command)
    project.cypher("MATCH (g:Graph {name: $graph}) SET g.schema_version = $ours", ours=schema.VERSION)
    assert stored(project) == ["a.c"]


def test_the_flag_of_a_loader_that_died_before_its_swap_holds_up_no_report(project):
    project.load(*version("old", 1))
    project.cypher("CREATE (:IncgraphLease {name: $graph, load: 1, swapping: 1, since: timestamp()})")
    assert stored(project) == ["old0.c"]


def test_a_report_waits_for_a_swap_that_no_list_of_transactions_would_show(project):
    project.load(*version("old", 1))
    project.cypher("CREATE (:IncgraphLease {name: $graph, load: 1, swapping: 1, since: timestamp()})")
    with (
        ThreadPoolExecutor() as pool,
        project.database.connection().session(write=True) as session,
        session.begin_transaction() as swap,
    ):
        swap.run(
            "MATCH (lease:IncgraphLease {name: $graph}) SET lease.name = $graph", graph=project.name
        ).consume()
        swap.run(
            "MATCH (f:File {graph: $graph, path: 'old0.c'}) SET f.path = 'new0.c'", graph=project.name
        ).consume()
        answer = pool.submit(project.graph.impact, "base.h")
        assert not wait([answer], timeout=2).done
        swap.commit()
    assert pick(answer.result().rows, "path") == ["new0.c"]


def test_a_load_swaps_although_a_reader_took_it_for_dead(project, monkeypatch):
    run, cleared = lease.Lease._run, []

    def with_reader(self, text):
        run(self, text)
        if "SET lease.swapping" in text and not cleared:
            cleared.append(lease.wait_out_swap(project.database.connection(), project.name, self.load))

    monkeypatch.setattr(lease.Lease, "_run", with_reader)
    project.load(*version("new", 1))
    assert (cleared, stored(project), remains(project)) == ([None], ["new0.c"], [])
