"""An answer says when the files have changed since the load, and only then."""

import json
import os
import shlex
import shutil

import pytest

from files import write
from incgraph import loading, readers
from incgraph.store import snapshot
from incgraph.workspace import staleness
from incgraph.workspace.staleness import comparison, fingerprinting
from workspace import shop
from workspace.clock import let_files_age, let_the_clock_catch_up
from workspace.earlier_release import store_fingerprint_in_format_1


def info(project):
    return snapshot.stored_info(project.database.connection(), project.name)


def changed(project):
    return staleness.check(info(project)).changed


@pytest.fixture
def loaded(project, home):
    shop.make(home)
    let_files_age(home)
    assert project.run("load", "build").status == 0
    return project


def same_size_and_date(home):
    path = home / "inc/item.h"
    was = path.stat()
    path.write_text(path.read_text().replace("price", "value"))
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))


CHANGES = {
    "an edit": (lambda home: write(home, {"inc/cart.h": "\n"}), "inc/cart.h"),
    "an edit that keeps size and date": (same_size_and_date, "inc/item.h"),
    "a deletion": (lambda home: (home / "inc/item.h").unlink(), "inc/item.h"),
    "other flags": (lambda home: shop.database(home, flags="-I../inc"), "build/compile_commands.json"),
    "a new header": (lambda home: write(home, {"inc/new.h": ""}), "inc/new.h"),
    "a header in a new folder": (lambda home: write(home, {"a/b/new.h": ""}), "a/b/new.h"),
    "a shadow beside the includer": (lambda home: write(home, {"src/cart.h": ""}), "src/cart.h"),
    "a shadow below a search folder": (
        lambda home: write(home, {"first/conf/limits.h": ""}),
        "first/conf/limits.h",
    ),
    "a header generated into an ignored folder that was missing": (
        lambda home: write(home, {"build/gen/later.h": ""}),
        "build/gen/later.h",
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_makes_answers_stale_until_the_named_command_is_run(loaded, home, change):
    make, path = CHANGES[change]
    assert "stale" not in loaded.json("hotspots")
    make(home)
    answer = loaded.json("hotspots")
    assert answer["stale"] is True
    assert answer["notes"][0] == f"The graph is stale: {path} changed since the load. Run `incgraph load`."
    assert not loaded.database.load().unchanged
    assert "stale" not in loaded.json("hotspots")


def test_what_cannot_change_an_answer_is_not_stale_and_reloads_nothing(loaded, home):
    before = info(loaded).incgraph_load
    for path in home.rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes())
    write(home, {"README": "Other.", "build/main.c.o": "", "build/shop": "", "out.json": "{}"})
    write(home, {"scratch/try.h": "", "src/not_built.c": "", "inc/.cart.h.swp": "", "../beside.h": ""})
    assert changed(loaded) == []
    outcome = loaded.run("load", "build")
    assert "nothing was written" in outcome.out
    assert info(loaded).incgraph_load == before
    assert loaded.run("load", "build", "--force").out == outcome.out.replace(
        "Nothing has changed since the last load, so nothing was written.\n", ""
    )
    assert info(loaded).incgraph_load != before


def test_an_edit_that_is_undone_is_not_stale(loaded, home):
    write(home, {"inc/cart.h": "\n"})
    assert changed(loaded) == ["inc/cart.h"]
    write(home, {"inc/cart.h": shop.FILES["inc/cart.h"]})
    assert changed(loaded) == []


def test_a_folder_that_fills_after_a_question_is_noticed(loaded, home):
    (home / "new/deep").mkdir(parents=True)
    let_files_age(home)
    assert changed(loaded) == []
    write(home, {"new/deep/a.h": ""})
    assert changed(loaded) == ["new/deep/a.h"]


def test_a_tree_counts_new_sources_but_not_excluded_ones(project, home):
    write(home, {"a.c": '#include "a.h"\n', "a.h": "", "old/x.c": ""})
    project.run("load", ".", "--exclude", "old/", "--exclude", "*_test.c")
    write(home, {"old/y.c": "", "a_test.c": ""})
    assert changed(project) == []
    write(home, {"b.c": ""})
    assert changed(project) == ["b.c"]


def test_what_git_ignores_is_not_walked_and_does_not_count(project, home, monkeypatch):
    write(home, {"a.c": "", ".gitignore": "build/\nmodules/\n", "build/old.c": ""})
    project.run("load", ".")
    write(home, {"build/new.h": "", "build/compile_commands.json": "[]", "modules/x/y.h": ""})
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
    assert changed(project) == []
    assert str(home) in listed
    assert str(home / "modules") not in listed
    write(home, {".gitignore": ""})
    assert ".gitignore" in changed(project)


def test_a_link_that_is_turned_is_noticed(project, home):
    write(home, {"a.c": '#include "arch.h"\n', "x86.h": "", "arm.h": ""})
    (home / "arch.h").symlink_to("x86.h")
    project.run("load", ".")
    (home / "arch.h").unlink()
    (home / "arch.h").symlink_to("arm.h")
    assert changed(project) == ["arch.h"]


def test_every_kind_of_answer_says_it(loaded, home):
    write(home, {"inc/cart.h": "\n", "../rules.toml": '[[rule]]\nname = "c"\ntype = "no-cycles"\n'})
    asked = ["impact item.h", "deps main.c", "why main.c item.h", "cycles", "cuts", "unused", "doctor", "pch"]
    asked += ["cypher 'RETURN 1'", "check --rules ../rules.toml", f"diff {loaded.name} {loaded.name}"]
    for line in asked:
        assert loaded.json(*shlex.split(line))["stale"] is True, line
    for line in ["draw", "report page.html", "unused -f csv", "unused -f markdown", "unused"]:
        outcome = loaded.run(*line.split())
        assert (outcome.out + outcome.err).count("The graph is stale") == 1, line
    assert "The graph is stale" in (home / "page.html").read_text("utf-8")
    write(home, {"inc/new.h": ""})
    assert "The graph is stale" in loaded.error("impact", "new.h")


def test_a_graph_that_diff_takes_for_the_old_one_may_be_stale(loaded, home):
    write(home, {"inc/cart.h": "\n"})
    loaded.run("load", "build", "--graph", new := loaded.name + "-new")
    assert "stale" not in loaded.json("diff", loaded.name, new)
    loaded.database.drop(new)


@pytest.mark.parametrize("empty_folder", [False, True])
def test_on_another_machine_nothing_is_said(loaded, home, monkeypatch, empty_folder):
    monkeypatch.chdir(loaded.folder)
    fresh = loaded.json("hotspots")
    shutil.rmtree(home)
    if empty_folder:
        home.mkdir()
    assert loaded.json("hotspots") == fresh


def test_without_the_cache_the_contents_decide(loaded, home, monkeypatch):
    monkeypatch.setenv("INCGRAPH_CACHE", str(loaded.folder / "cache"))
    assert changed(loaded) == []
    shutil.rmtree(loaded.folder / "cache")
    same_size_and_date(home)
    assert changed(loaded) == ["inc/item.h"]


def test_fresh_files_are_not_read_and_a_touched_one_only_once(loaded, home, monkeypatch):
    read, digest_of = [], comparison.digest_of
    monkeypatch.setattr(comparison, "digest_of", lambda path, at: read.append(path) or digest_of(path, at))
    (home / "inc/item.h").touch()
    let_files_age(home)
    assert changed(loaded) == changed(loaded) == []
    assert read == [str(home / "inc/item.h")]


def test_a_look_that_runs_out_of_time_does_not_pass_for_fresh(loaded, monkeypatch):
    monkeypatch.setattr("incgraph.api.warnings._COMPARING_SECONDS", -1)
    answer = loaded.json("hotspots")
    assert "stale" not in answer
    assert answer["notes"][0].startswith("The graph may be stale")


@pytest.mark.parametrize("change", ["an edit", "a deletion", "a shadow beside the includer"])
def test_a_change_during_the_load_is_noticed(project, home, monkeypatch, change):
    shop.make(home)
    make, path = CHANGES[change]
    build = loading.build

    def read_and_then_change(*arguments, **options):
        graph = build(*arguments, **options)
        let_the_clock_catch_up()
        make(home)
        return graph

    monkeypatch.setattr(loading, "build", read_and_then_change)
    project.run("load", "build")
    assert changed(project) == [path]


def test_a_build_makes_only_answers_in_seconds_stale_but_is_reloaded(project, home):
    shop.make(home)
    log = "# ninja log v5\n0\t{}\t0\tmain.c.o\t0\n0\t500\t0\tcart.c.o\t0\n"
    project.run("load", "build")
    write(home, {"build/.ninja_log": log.format(1000)})
    assert "stale" not in project.json("impact", "item.h", "--by", "target")  # It has no seconds yet.
    assert not project.database.load("build").unchanged
    write(home, {"build/.ninja_log": log.format(9000)})
    for line in ["impact item.h", "hotspots --by seconds", "cuts", "pch", "whatif --remove cart.h:item.h"]:
        assert project.json(*line.split())["stale"] is True, line
    for line in ["deps main.c", "why main.c item.h", "cycles", "unused", "doctor"]:
        assert "stale" not in project.json(*line.split()), line
    assert "The graph is stale" in project.graph.report("page.html")[0]
    assert not project.database.load("build").unchanged
    write(home, {"build/main.c.o": "", "build/main.c.json": '{"traceEvents": []}'})
    assert not project.database.load("build").unchanged
    assert project.database.load("build").unchanged


def test_the_fingerprint_of_an_earlier_release_is_still_compared(loaded, home):
    store_fingerprint_in_format_1(loaded)
    assert changed(loaded) == []
    write(home, {"inc/cart.h": "\n"})
    assert changed(loaded) == ["inc/cart.h"]


def test_a_reload_notices_options_the_environment_and_a_newer_incgraph(loaded, monkeypatch):
    load = loaded.database.load
    assert load("build").unchanged
    assert not load("build", exclude=["first/"]).unchanged
    assert load().unchanged
    monkeypatch.setenv("CPATH", "/nowhere")
    assert not load().unchanged
    monkeypatch.setattr("incgraph.workspace.staleness.fingerprinting.identity", lambda path: "newer")
    assert not load().unchanged


def test_a_reload_notices_a_change_to_incgraph_in_any_of_its_packages(loaded, monkeypatch):
    identity = fingerprinting.identity
    monkeypatch.setattr(
        fingerprinting, "identity", lambda path: "newer" if path == readers.__file__ else identity(path)
    )
    assert not loaded.database.load().unchanged


def test_a_reload_after_a_load_that_died_clears_its_remains(loaded):
    loaded.cypher("CREATE (:IncgraphLease {name: $graph, load: 1})")
    assert not loaded.database.load().unchanged
    assert loaded.database.load().unchanged


@pytest.mark.tools
@pytest.mark.parametrize("how", ["--exact", "--ask-compiler"])
def test_an_exact_load_minds_the_system_headers_that_it_does_not_store(project, home, how):
    system = write(project.folder / "system", {"later.h": "#define ON 0\n", "conf/x.h": ""})
    main = '#include <later.h>\n#if ON\n#include "cart.h"\n#endif\n#include <conf/limits.h>\n'
    shop.make(home, flags=f"-isystem {system} -idirafter ../inc", more={"src/main.c": main})
    shop.commit(home)
    project.run("load", "build", how)
    assert project.database.load().unchanged
    write(system, {"later.h": "#define ON 1\n"})
    assert changed(project) == [str(system / "later.h")]
    project.run("load")
    assert "src/main.c" in project.rows("impact", "cart.h")
    write(system, {"conf/limits.h": ""})
    assert changed(project) == [str(system / "conf/limits.h")]


def test_doxygens_documents_are_watched(project, home):
    dot = 'digraph "{0}" {{ Node1 [label="{0}"]; Node2 [label="b.h"]; Node1 -> Node2; }}'
    write(home, {"html/a_8c__incl.dot": dot.format("a.c")})
    assert project.run("load", "html").status == 0
    assert json.loads(project.run("load", "--json").out)["unchanged"]
    write(home, {"html/logo.png": ""})
    assert changed(project) == []
    write(home, {"html/c_8c__incl.dot": dot.format("c.c"), "html/a_8c__incl.dot": dot.format("a.c") + "\n"})
    assert changed(project) == [str(home / "html" / name) for name in ("a_8c__incl.dot", "c_8c__incl.dot")]
