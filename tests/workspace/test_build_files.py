"""A graph is stale while its compile database is older than the files that configure the build."""

import json
import os
import shutil
import subprocess

import pytest

from files import write
from workspace.clock import let_the_clock_catch_up
from workspace.earlier_release import store_fingerprint_in_format_1

pytestmark = pytest.mark.tools

CMAKE = """cmake_minimum_required(VERSION 3.16)
project(shop C)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(options.cmake)
configure_file(config.h.in config.h)
add_library(shop a.c)
target_include_directories(shop PRIVATE ${CMAKE_BINARY_DIR})
"""
MESON = "project('shop', 'c')\nconfigure_file(input: 'config.h.in', output: 'config.h', copy: true)\n"
FILES = {
    "CMakeLists.txt": CMAKE,
    "options.cmake": "",
    "meson.build": MESON + "static_library('shop', 'a.c')\n",
    "config.h.in": "#define MOST 9\n",
    "a.c": '#include "a.h"\n#include "config.h"\n',
    "b.c": '#include "a.h"\n',
    "a.h": "",
    "rules.toml": '[[rule]]\nname = "c"\ntype = "no-cycles"\n',
    ".git/HEAD": "",
}
SECOND_LIBRARY = {
    "CMakeLists.txt": CMAKE + "add_library(more b.c)\n",
    "meson.build": FILES["meson.build"] + "static_library('more', 'b.c')\n",
}
CONFIGURE = {
    "ninja": "cmake -B build -G Ninja",
    "make": "cmake -B build -G 'Unix Makefiles'",
    "multi-config": "cmake -B build -G 'Ninja Multi-Config'",
    "newest cmake": "cmake -B build -G Ninja",
    "meson": "meson setup build",
}
OLDER = "The graph is stale: the compile database is older than the build files"


def shell(command):
    subprocess.run(command, shell=True, check=True, capture_output=True)
    let_the_clock_catch_up()


def warning(project):
    """What an answer says of its staleness, or None if it is fresh."""
    answer = project.json("hotspots")
    return answer["notes"][0] if answer.get("stale") else None


def follow(advice, project):
    """Runs the two commands that a warning names."""
    generate, load = advice.split("`")[1::2]
    shell(generate)
    assert "warning" not in project.run(*load.split()[1:]).err


@pytest.fixture
def configured(project, home, request, monkeypatch):
    system = getattr(request, "param", "ninja")
    if system == "newest cmake":
        (project.folder / "bin").mkdir()
        (project.folder / "bin/cmake").symlink_to(request.getfixturevalue("new_compilers") / "cmake")
        monkeypatch.setenv("PATH", str(project.folder / "bin"), prepend=os.pathsep)
    write(home, FILES)
    shell(CONFIGURE[system])
    return project


@pytest.mark.parametrize("configured", CONFIGURE, indirect=True)
def test_only_generating_the_build_again_mends_it(configured, home):
    assert "warning" not in configured.run("load", "build").err
    assert warning(configured) is None
    write(home, SECOND_LIBRARY)
    assert warning(configured).startswith(OLDER)
    for _ in range(2):
        outcome = configured.run("load")
        assert OLDER in outcome.err
        assert "Nothing has changed" not in outcome.out
        assert warning(configured).startswith(OLDER)
    follow(warning(configured), configured)
    assert warning(configured) is None
    assert configured.rows("impact", "a.h") == ["a.c", "b.c"]

    # This edit leaves the commands as they are.
    write(home, {name: text + "# A remark.\n" for name, text in SECOND_LIBRARY.items()})
    shell(warning(configured).split("`")[1])
    assert warning(configured) is None
    assert configured.database.load().warnings == []
    for name in SECOND_LIBRARY:
        (home / name).touch()
    assert warning(configured) is None


def test_a_change_before_the_first_load_fails_the_gates(configured, home):
    write(home, SECOND_LIBRARY)
    configured.run("load", "build")
    remedy = f"Run `cmake {home}/build`, and then `incgraph load`."
    assert warning(configured) == f"{OLDER} (CMakeLists.txt). {remedy}"
    strictly = ("check", "--rules", "rules.toml", "--strict")
    assert configured.run(*strictly).status == 1
    assert remedy in configured.error(*strictly, "--baseline", "known.json", "--update-baseline")
    assert remedy in configured.error("fix", "--apply")
    follow(remedy, configured)
    assert configured.run(*strictly).status == 0


def test_each_kind_of_build_file_counts_by_its_content(configured, home):
    configured.run("load", "build")
    for name in ("options.cmake", "config.h.in", "build/CMakeCache.txt"):
        path = home / name
        text = path.read_text()
        path.write_text(text + "\n")
        os.utime(path, (0, 0))  # As after unpacking an archive.
        assert f"{OLDER} ({name})" in warning(configured)
        path.unlink()
        assert f"{OLDER} ({name})" in configured.run("load").err
        path.write_text(text)
        configured.run("load")
        assert warning(configured) is None


def test_a_touch_or_an_edit_that_is_undone_is_no_change_even_across_loads(configured, home):
    configured.run("load", "build")
    (home / "CMakeLists.txt").touch()
    assert warning(configured) is None
    assert configured.database.load().unchanged
    write(home, SECOND_LIBRARY | {"a.h": "\n"})
    configured.run("load")
    write(home, {"CMakeLists.txt": CMAKE})
    assert warning(configured) is None
    assert configured.database.load(force=True).warnings == []


def test_a_date_in_the_future_is_no_reason(configured, home):
    os.utime(home / "CMakeLists.txt", (2**32, 2**32))
    assert configured.database.load("build").warnings == []


@pytest.mark.parametrize("make", ["cp build/compile_commands.json .", "ninja -C build -t compdb > db.json"])
def test_a_database_that_cmake_does_not_renew_stays_old(configured, home, make):
    name = "db.json" if "db.json" in make else "compile_commands.json"
    shell(make)
    assert configured.database.load(name).warnings == []
    write(home, SECOND_LIBRARY)
    shell("cmake build")
    assert "again in the way that it was made" in configured.run("load").err
    shell(make)
    assert configured.database.load().warnings == []


def test_a_build_made_elsewhere_is_judged_by_the_projects_files(configured, home, monkeypatch):
    moved = shutil.move(home, home.with_name("moved"))
    monkeypatch.chdir(moved)
    assert "warning" not in configured.run("load", "build", "--map", f"{home}=.").err
    write(moved, SECOND_LIBRARY)
    assert "(CMakeLists.txt). Generate the database again" in warning(configured)


def test_gn(project, home):
    tools = (
        'toolchain("cc") { tool("cc") { command = "cc -c {{source}} -o {{output}}"\n'
        'outputs = ["{{source_name_part}}.o"] } tool("stamp") { command = "touch {{output}}" } }\n'
    )
    rules = tools + 'source_set("shop") { sources = ["b.c"] }\n'
    setup = {".gn": 'buildconfig = "//config.gn"', "config.gn": 'set_default_toolchain("//:cc")'}
    write(home, FILES | setup | {"BUILD.gn": rules})
    shell("gn gen build --export-compile-commands")
    assert "warning" not in project.run("load", "build").err
    write(home, {"BUILD.gn": rules + "# A remark.\n"})
    follow(warning(project), project)
    assert warning(project) is None


@pytest.mark.parametrize("configured", ["make"], indirect=True)
def test_a_copy_is_stale_once_the_build_system_writes_another_database(configured, home):
    shell("cmake build && cp build/compile_commands.json .")
    configured.run("load", "compile_commands.json")
    write(home, {"CMakeLists.txt": CMAKE.replace("a.c", "a.c b.c")})
    shell("cmake build")
    assert "build/compile_commands.json changed" in warning(configured)
    assert "again in the way that it was made" in configured.run("load").err


def test_a_script_may_write_the_database_just_before_the_ninja_file(project, home):
    entries = [{"directory": str(home), "file": "b.c", "command": "cc -c b.c"}]
    write(
        home,
        FILES | {"compile_commands.json": json.dumps(entries), "build.ninja": "rule cc\n command = cc\n"},
    )
    os.utime(home / "compile_commands.json", (100, 100))
    os.utime(home / "build.ninja", (101, 101))
    assert project.database.load("compile_commands.json").warnings == []
    write(home, {"build.ninja": "rule cc\n command = cc -O2\n"})
    assert f"{OLDER} (build.ninja)" in project.run("load").err


@pytest.mark.parametrize("configured", ["ninja", "make"], indirect=True)
def test_a_graph_of_an_earlier_release_is_judged_by_the_dates_of_its_build_files(configured, home):
    configured.run("load", "build")
    store_fingerprint_in_format_1(configured)
    assert warning(configured) is None
    write(home, SECOND_LIBRARY)
    assert warning(configured).startswith(f"{OLDER} (CMakeLists.txt)")
    assert "older than the build files" in configured.error("fix", "--apply")
    follow(warning(configured), configured)
    assert warning(configured) is None
