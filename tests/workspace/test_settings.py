"""`incgraph.toml`, `init` and a bare `load`."""

import json
import shutil
import tomllib

import pytest

import incgraph
from files import write
from incgraph.workspace import settings
from incgraph.workspace.load_options import LoadFlags, LoadOptions
from workspace import shop

RULE = '# Ours.\n[[rule]]\nname = "flat"\ntype = "no-cycles"\n'
WHOLE = {"inc/later.h": ""}


def written(home):
    return tomllib.loads((home / "incgraph.toml").read_text("utf-8-sig"))


def recipe(*paths, **flags):
    return LoadOptions.requested(paths, LoadFlags(**flags), settings.find())


@pytest.mark.tools
def test_init_load_and_questions_need_no_flags_in_any_subfolder(project, home, monkeypatch):
    monkeypatch.delenv("INCGRAPH_GRAPH")
    shop.commit(shop.make(home, more=WHOLE | {"incgraph.toml": RULE, "old/CMakeCache.txt": ""}))
    monkeypatch.chdir(home / "inc/conf")
    assert "Next: incgraph load" in project.run("init").out
    values = written(home)
    name = values.pop("graph")
    assert name.startswith("shop-")
    assert values == tomllib.loads(RULE) | {
        "inputs": ["build"],
        "root": ".",
        "exact": True,
        "system": True,
        "exclude": ["/old/"],
    }
    assert (home / "incgraph.toml").read_text().endswith(RULE)
    assert f"Root: {home}\n" in project.run("load").out
    answer = project.json("impact", "item.h", "--sources")
    assert (answer["graph"], len(answer["rows"])) == (name, 2)
    assert "1 rule: 0 violations" in project.run("check").out
    assert "as it is" in project.run("init").out
    project.database.drop(name)


def test_the_flag_beats_the_environment_which_beats_the_file(home, monkeypatch):
    write(home, {"incgraph.toml": 'graph = "file"\n'})
    monkeypatch.setenv("INCGRAPH_GRAPH", "environment")
    assert [settings.graph_name("flag"), settings.graph_name(None)] == ["flag", "environment"]
    monkeypatch.delenv("INCGRAPH_GRAPH")
    assert settings.graph_name(None) == "file"


def test_flags_beat_the_files_options_which_are_for_its_own_project_only(home):
    text = 'inputs = "build"\nexact = true\nsystem = true\nexclude = ["a/"]\nmap = ["C:\\\\w=."]\n'
    shop.make(home, more={"incgraph.toml": text})
    assert recipe() == recipe("build")
    assert recipe().path_map == [("C:\\w", str(home))]
    assert (recipe(system=False).system, recipe(exclude=["b/"]).exclude) == (False, ["b/"])
    assert (recipe("src").exact, recipe("src").exclude) == (False, ["a/"])
    assert recipe(home.parent) == LoadOptions([str(home.parent)])


def test_a_bare_load_repeats_the_last_one_with_its_options(project, home, monkeypatch):
    assert "incgraph init" in project.error("load")
    write(home, {"a.c": "", "old/b.c": ""})
    project.run("load", ".", "--exclude", "old/")
    write(home, {"c.c": ""})
    monkeypatch.chdir("/")
    assert json.loads(project.run("load", "--json").out)["files"] == 2
    project.load("a.c -> a.h", inputs=["mine"])
    assert "Its inputs were: mine" in project.error("load")


def test_the_stale_line_repeats_the_graphs_load_even_if_the_file_names_another(project, home):
    shop.make(home, more={"incgraph.toml": 'inputs = ["build"]\n'})
    project.run("load", "inc", "--graph", other := f"{project.name} two")
    write(home, {"inc/item.h": ""})
    note = project.json("unused", "--graph", other)["notes"][0]
    assert note.endswith(f"Run `incgraph load --again --graph '{other}'`.")
    assert project.database.load(graph=other, again=True).files == 3
    project.database.drop(other)


@pytest.mark.tools
def test_the_file_alone_runs_no_compiler_of_the_project_not_even_in_a_repeat(project, home):
    ran = project.folder / "ran"
    script = f'#!/bin/sh\ntouch {ran}\nexec cc "$@"\n'
    more = WHOLE | {"tools/cc": script, "incgraph.toml": 'inputs = ["build"]\nexact = true\n'}
    shop.make(home, compiler=home / "tools/cc", more=more)
    (home / "tools/cc").chmod(0o755)
    for arguments in ([], ["build"], ["--again", "--force"], ["--system"]):
        project.run("load", *arguments)
    # A graph whose first load was harmless, and whose database then changes.
    shop.database(home, flags="-I../inc")
    assert project.run("load").status == 0
    shop.database(home, flags="-I../inc", compiler=home / "tools/cc")
    (home / "incgraph.toml").unlink()
    assert "--exact" in "".join(project.run("load")[1:])
    assert not ran.exists()
    assert project.run("load", "--exact").status == 0
    assert ran.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('inputs = [".."]', "outside the project"),
        ('inputs = ["away"]', "outside the project"),
        ('inputs = ["."]\nroot = "/"', "outside the project"),
        ('inputs = ["."]\nmap = ["app"]', "FROM=TO"),
        ('input = ["."]', 'unknown setting "input"'),
        ("inputs = [1]", "a list of texts"),
        ('exact = "yes"', "true or false"),
        ('graph = "a\\nb"', "printable"),
        ('root = "a\\u0000"', "NUL"),
        ('as = "xml"', "one of"),
        ("graph = ", "line 1"),
        ('rules = "r.toml"\n' + RULE, "both"),
    ],
)
def test_bad_settings_are_refused_with_the_file_and_the_cause(project, home, text, cause):
    write(home, {"incgraph.toml": text + "\n", "a.c": ""})
    (home / "away").symlink_to(project.folder)
    error = project.error("load")
    assert error.startswith(f"error: {home / 'incgraph.toml'}: ")
    assert cause in error


@pytest.mark.parametrize("place", ["../b.json", "away/b.json", ".git/hooks/pre-commit"])
def test_the_file_cannot_have_a_baseline_written_outside_the_project(project, home, place):
    write(home, {"incgraph.toml": f'baseline = "{place}"\n{RULE}'})
    (home / "away").symlink_to(project.folder)
    project.load("a.h -> b.h", "b.h -> a.h")
    assert "outside the project" in project.error("check", "--update-baseline")
    assert not (home / place).exists()


def test_init_with_cmake_but_no_database_names_the_command_and_later_takes_it(project, home):
    write(home, shop.FILES | {"CMakeLists.txt": "", "build/CMakeCache.txt": "", "env/pyvenv.cfg": ""})
    write(home, {"incgraph.toml": b"\xef\xbb\xbf" + RULE.replace("\n", "\r\n").encode()})
    assert "  cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON\n" in project.run("init").out
    first = written(home)
    assert (first["inputs"], first["exclude"], "exact" in first) == (["."], ["/build/", "/env/"], False)
    shop.database(home, flags="", compiler="no-such-gcc")
    assert "Left `exact` out" in project.run("init").out
    assert written(home) == first | {"inputs": ["build"], "exclude": ["/env/"]}
    assert b"\n" not in (home / "incgraph.toml").read_bytes().replace(b"\r\n", b"")


def test_init_finds_a_build_beside_the_project_and_passes_over_a_copied_one(project, home):
    shop.make(home, build="../shop-build", git=False)
    assert incgraph.init().settings["inputs"] == ["../shop-build"]
    assert project.database.load().root == str(home)
    copy = shutil.copytree(shop.make(project.folder / "a" / "shop"), project.folder / "b" / "shop")
    made = incgraph.init(copy)
    assert made.settings["inputs"] == ["."]
    assert "made for other files" in made.notes[1]
    assert made.settings["graph"] != written(home)["graph"]


def test_init_changes_neither_a_broken_file_nor_one_behind_a_link(project, home):
    write(project.folder, {"shop/incgraph.toml": "[[rule", "other.toml": ""})
    assert "incgraph.toml" in project.error("init")
    assert (home / "incgraph.toml").read_text() == "[[rule"
    (home / "incgraph.toml").unlink()
    (home / "incgraph.toml").symlink_to(project.folder / "other.toml")
    assert "link" in project.error("init")
    assert (project.folder / "other.toml").read_text() == ""
