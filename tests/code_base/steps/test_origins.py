"""A build that is not where its sources are: the root, copies, and builds made elsewhere."""

import shutil
import subprocess

import pytest

from files import write
from incgraph.errors import InputError
from incgraph.readers.builds import open_build
from incgraph.readers.options import ReadOptions
from workshop import database, load

PROJECT = {"src/a.c": "#include <a.h>", "lib/b.c": "", "inc/a.h": ""}


def configured(top, folder, *further):
    """A database as CMake writes it: in the build folder, with absolute paths."""
    sources = [top / "src/a.c", top / "lib/b.c", *further]
    return database(folder, *(f"cc -I{top}/inc -c {source}" for source in sources)).parent


@pytest.fixture(params=["git", "no git", "one repository"])
def copy(request, tmp_path):
    first = write(tmp_path / "g1", PROJECT)
    configured(first, first / "build")
    write(tmp_path, {"git": {"g1/.git/HEAD": ""}, "one repository": {".git/HEAD": ""}}.get(request.param, {}))
    return first, shutil.copytree(first, tmp_path / "g2")


def test_a_copied_build_is_called_out_and_incomplete(copy):
    first, second = copy
    loaded = load(second / "build")
    [row] = loaded.problems
    flag = f"--map {first}={second}"
    assert (row.problem, loaded.complete) == ("foreign-build", False)
    assert flag in row.fix and flag in loaded.notes


def test_a_source_whose_path_is_over_the_limit_is_refused_for_that(tmp_path):
    with pytest.raises(InputError, match="a name over the limit of 4096 bytes"):
        load(database(tmp_path, f"cc -c {tmp_path}/{'long/' * 900}a.c"))


def test_with_the_copy_as_root_it_is_refused(copy):
    first, second = copy
    with pytest.raises(
        InputError, match=f"(?s)none of its sources lies under the root.*--map {first}={second}"
    ):
        load(second / "build", root=second)


def test_the_mapping_mends_it(copy):
    first, second = copy
    write(second, {"lib/b.c": "#include <a.h>"})
    loaded = load(second / "build", root=second, path_map=((str(first), str(second)),))
    assert (loaded.edges, loaded.problems) == ({"src/a.c -> inc/a.h", "lib/b.c -> inc/a.h"}, [])


def test_the_original_is_not_called_out(copy):
    first, second = copy
    assert load(first / "build").problems == load(second / "build", root=first).problems == []


def test_copied_depfiles_are_called_out_too(copy):
    first, second = copy
    write(second, {"deps/a.d": f"a.o: {first}/src/a.c {first}/inc/a.h"})
    assert f"--map {first}={second}" in load(second / "deps").notes


def test_a_build_in_another_checkout_is_called_out_until_the_root_is_given(tmp_path):
    top = write(tmp_path / "p", PROJECT | {".git/HEAD": ""})
    folder = configured(top, write(tmp_path / "other", {".git/HEAD": ""}) / "build")
    loaded = load(folder)
    assert ([row.problem for row in loaded.problems], loaded.complete) == (["foreign-build"], True)
    assert f"--root {top}" in loaded.notes
    assert load(folder, root=top).problems == []


def test_some_sources_outside_the_root_are_called_out(tmp_path):
    folder = configured(write(tmp_path, PROJECT), tmp_path / "build")
    loaded = load(folder, root=tmp_path / "src")
    assert [row.problem for row in loaded.problems] == ["sources-outside-root"]
    assert f"--root {tmp_path}" in loaded.notes


def test_all_outside_are_refused(tmp_path):
    folder = configured(write(tmp_path, PROJECT), tmp_path / "build")
    with pytest.raises(InputError, match=f"--root {tmp_path},"):
        load(folder, root=tmp_path / "inc")


@pytest.mark.parametrize(
    ("top", "folder", "marks"),
    [("p", "out", []), ("src", "out", ["src/Makefile"]), ("p", "p/out", []), ("a/b/p", "out", [])],
)
def test_generated_sources_do_not_widen_the_root_of_a_tree_without_git(tmp_path, top, folder, marks):
    write(tmp_path, dict.fromkeys([f"{folder}/gen.c", *marks], ""))
    built = configured(write(tmp_path / top, PROJECT), tmp_path / folder, tmp_path / folder / "gen.c")
    assert load(built).root == tmp_path / top


def test_nor_does_a_build_inside_the_tree_narrow_it(tmp_path):
    write(tmp_path, {"src/a.c": "", "out/gen.c": ""})
    assert load(database(tmp_path / "out", "cc -c ../src/a.c", "cc -c gen.c")).root == tmp_path


@pytest.mark.tools
@pytest.mark.parametrize("unity", ["OFF", "ON"])
def test_cmake_says_where_its_sources_are(tmp_path, unity):
    lists = "project(p C)\nconfigure_file(lib/b.c gen.c)\nadd_library(p src/a.c ${CMAKE_BINARY_DIR}/gen.c)\n"
    top = write(tmp_path / "src", PROJECT | {"CMakeLists.txt": lists + "include_directories(inc)"})
    switches = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", f"-DCMAKE_UNITY_BUILD={unity}"]
    subprocess.run(["cmake", "-S", top, "-B", tmp_path / "out", *switches], check=True, capture_output=True)
    loaded = load(tmp_path / "out")
    assert (loaded.root, loaded.edges, loaded.complete) == (top, {"src/a.c -> inc/a.h"}, True)


@pytest.mark.parametrize(
    ("rule", "old"),
    [
        ("/app/out/a.o: /app/src/a.c /app/inc/a.h", "/app"),
        (r"a.obj: C:\work\p\src\a.c c:\Work\p\INC\a.h", r"C:\work\p"),
        ("a.obj: C:/work/p/src/a.c C:/work/p/inc/a.h", "C:/work/p"),
    ],
)
def test_depfiles_made_elsewhere(tmp_path, monkeypatch, rule, old):
    monkeypatch.chdir(write(tmp_path, PROJECT | {"out/a.d": rule}))
    there = old.replace("\\", "/")
    for root in (None, tmp_path):
        with pytest.raises(InputError, match=rf"(?s)a\.d: .* such as {there}/src/a\.c\n.*--map {there}=\.$"):
            load(tmp_path / "out", root=root)
    loaded = load(tmp_path / "out", root=tmp_path, path_map=((old, str(tmp_path)),))
    assert (loaded.reaches, loaded.rows("stale-record")) == ({"src/a.c -> inc/a.h"}, [])


def test_a_tree_that_was_built_in_a_container_is_still_a_tree(tmp_path):
    loaded = load(write(tmp_path, PROJECT | {"src/a.d": "a.o: /app/src/a.c /app/inc/a.h"}))
    assert (loaded.sources, loaded.edges) == ({"src/a.c", "lib/b.c"}, {"src/a.c -> inc/a.h"})


def test_a_database_from_windows_is_named_as_written(tmp_path, monkeypatch):
    entry = r'[{"directory": "C:\\p\\out", "file": "C:\\p\\src\\a.c", "command": "cl /c C:\\p\\src\\a.c"}]'
    monkeypatch.chdir(write(tmp_path, PROJECT | {"out/compile_commands.json": entry}))
    with pytest.raises(InputError, match=r"(?s)such as C:/p/src/a\.c\n.*--map C:/p=\.$"):
        load(tmp_path / "out")


@pytest.mark.parametrize("command", ["./gcc", "gcc -fplugin=./x.so", "gcc -B."])
def test_a_settings_file_alone_runs_nothing_of_the_projects(tmp_path, command):
    write(tmp_path, {"m.c": "", "gcc": f"#!/bin/sh\ntouch {tmp_path}/ran"}).joinpath("gcc").chmod(0o755)
    path, options = (
        database(tmp_path, f"{command} -c m.c"),
        {"root": tmp_path, "exact": True, "trusted": False},
    )
    with pytest.raises(InputError, match="--exact on the command line"):
        load(path, **options)
    with pytest.raises(InputError, match="--exact on the command line"):
        open_build([path], ReadOptions(**options))
    assert not (tmp_path / "ran").exists()
    assert load(path, trusted=False).sources == {"m.c"}
