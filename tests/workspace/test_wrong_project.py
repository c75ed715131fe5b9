"""Ways to get an answer for other files than one's own. None may pass in silence."""

import io
import json
import shutil

import pytest

from files import write
from workspace import shop

pytestmark = pytest.mark.tools

LAYERS = '[[rule]]\nname = "layers"\ntype = "layers"\nlayers = ["src/", "inc/"]\n'


def test_check_after_an_edit_that_was_not_loaded(project, home):
    shop.make(home, more={"incgraph.toml": LAYERS, "src/ui.h": ""})
    project.run("load", "build")
    assert project.run("check", "--strict").status == 0
    write(home, {"inc/item.h": '#include "../src/ui.h"\n'})
    lax = project.run("check")
    assert lax.status == 0
    assert "stale" in lax.out.splitlines()[0]
    assert project.run("check", "--strict").status == 1
    project.run("load")
    assert project.run("check").status == 1


@pytest.mark.parametrize("with_git", [True, False])
def test_a_question_in_the_project_whose_graph_was_replaced(project, home, monkeypatch, with_git):
    fork = shop.make(project.folder / "fork", git=with_git)
    shop.make(home, git=with_git)
    assert "warning" not in project.run("load", "build", "--root", ".").err
    replacing = project.run("load", fork / "build", "--root", fork)
    assert f"Root: {fork}" in replacing.out
    assert f"was of {home}" in replacing.err
    assert (project.name, str(fork)) in project.rows("graphs", keys="name root")
    warning = f'Graph "{project.name}" is of {fork}, but you are in another checkout, {home}.'
    for folder in (home, home / "inc/conf"):
        monkeypatch.chdir(folder)
        outcome = project.run("impact", "inc/item.h", "-f", "json")
        assert warning in outcome.err
        assert warning in json.loads(outcome.out)["notes"][0]
    assert warning in project.run("draw").err
    for folder in (fork, fork / "build", project.folder):
        monkeypatch.chdir(folder)
        assert "another checkout" not in "".join(project.run("impact", "inc/item.h")[1:])


@pytest.mark.parametrize("with_git", [True, False])
def test_a_copy_whose_build_still_names_the_original(project, home, monkeypatch, with_git):
    shop.make(home, git=with_git)
    if with_git:
        shop.commit(home)
    copy = shutil.copytree(home, project.folder / "copy")
    write(copy, {"inc/item.h": "\n"})
    monkeypatch.chdir(copy)
    assert "--map" in "".join(project.run("load", "build")[1:])
    assert "--map" in project.error("load", "build", "--root", ".")
    assert f"Root: {copy}" in project.run("load", "build", "--map", f"{home}=.").out
    assert not project.rows("unused")
    if with_git:
        assert project.rows("impact", "--git", "HEAD", "--sources") == ["src/cart.c", "src/main.c"]


@pytest.mark.parametrize("place", ["../linked", "scratch/linked"])
def test_a_branch_in_a_linked_worktree(project, home, monkeypatch, place):
    shop.commit(shop.make(home))
    project.run("load", "build")
    shop.git(home, "worktree", "add", "-b", "topic", place)
    shop.commit(write(home / place, {"inc/item.h": "\n"}))
    monkeypatch.chdir(home / place)
    answer = project.json("impact", "--git", "main...HEAD", "--sources")
    assert [row["path"] for row in answer["rows"]] == ["src/cart.c", "src/main.c"]
    assert any("another checkout" in note for note in answer["notes"])


def test_a_search_folder_that_does_not_exist(project, home):
    shop.commit(
        shop.make(
            home, flags="-I/no-such-app/inc", more={"src/cart.c": "", "src/main.c": "#include <item.h>\n"}
        )
    )
    assert not json.loads(project.run("load", "build", "--json").out)["complete"]
    assert "/no-such-app/inc" in project.run("doctor").out


def test_an_out_of_tree_build_without_git(project, home):
    shop.make(home, flags=f"-I{home}/inc", build="../out", git=False)
    generated = write(project.folder / "out", {"version.c": ""}) / "version.c"
    database = project.folder / "out/compile_commands.json"
    entry = {"directory": str(generated.parent), "file": str(generated), "command": "cc -c version.c"}
    database.write_text(json.dumps([*json.loads(database.read_text()), entry]))
    write(database.parent, {"CMakeCache.txt": f"CMAKE_HOME_DIRECTORY:INTERNAL={home}\n"})
    write(home, {"CMakeLists.txt": ""})
    assert f"Root: {home}\n" in project.run("load", database.parent).out


def test_headers_beside_a_root_without_git_are_no_other_checkout(project, home, monkeypatch):
    shop.make(home, git=False)
    project.run("load", "build", "--root", "src")
    monkeypatch.chdir(home / "inc")
    assert "warning" not in project.run("hotspots").err


def test_a_file_of_another_checkout_named_on_disk_or_on_stdin(project, home, monkeypatch):
    shop.commit(shop.make(home))
    fork = shop.make(project.folder / "fork")
    project.run("load", "build")
    assert "lies in another checkout" in project.error("deps", fork / "inc/item.h")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"{fork}/inc/item.h\n".encode())))
    assert "lies in another checkout" in project.run("impact", "-").err


def test_a_submodule_a_build_folder_and_a_repository_in_another_language_are_no_other_checkout(
    project, home, monkeypatch
):
    shop.commit(shop.make(home, flags=f"-I{home}/inc", build="../out"))
    write(home, {"lib/z/.git": "gitdir: ../../.git/modules/z\n", "lib/z/z.c": "", "../out/gen.c": ""})
    shop.commit(write(project.folder / "tool", {"tool.py": "", "Makefile": ""}))
    project.run("load", "../out")
    for folder in (home / "lib/z", project.folder / "out", project.folder / "tool"):
        monkeypatch.chdir(folder)
        assert "warning" not in project.run("hotspots").err
