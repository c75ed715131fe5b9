"""Records as facts of single units. The compiler is the oracle."""

import os
import shlex
import shutil
import subprocess

import pytest

from files import write
from incgraph.build.records.deps_log import read_deps_log
from incgraph.errors import InputError
from workshop import database, load

FILES = {
    "x.c": '#include "common.h"',
    "y.c": '#include "common.h"',
    "common.h": '#ifdef A\n#include "a.h"\n#include <math.h>\n#endif\n#include <stddef.h>',
    "a.h": "",
}
EXACT = {"x.c": {"common.h", "a.h"}, "y.c": {"common.h"}}
UNION = {"x.c": {"common.h", "a.h"}, "y.c": {"common.h", "a.h"}}


def built(root, files, *commands):
    path = database(write(root, files), *commands, directory="out")
    for command in commands:
        subprocess.run(shlex.split(command), cwd=root / "out", check=True)
    return path


@pytest.fixture
def two_units(tmp_path):
    return built(tmp_path, FILES, "gcc -MD -DA -c ../x.c", "gcc -MD -c ../y.c")


def test_alone_each_record_is_a_unit(tmp_path):
    rules = {"out/all.d": "all.o: ../all.c ../part.c", "out/part.d": "part.o: ../part.c ../a.h"}
    write(tmp_path, dict.fromkeys(["all.c", "part.c", "a.h"], "") | rules)
    assert load(tmp_path / "out").opened() == {"all.c": {"part.c"}, "part.c": {"a.h"}}


@pytest.mark.tools
def test_named_beside_a_database_they_narrow_its_units(tmp_path, two_units):
    loaded = load(two_units, tmp_path / "out")
    assert loaded.opened() == EXACT
    outside = loaded.opened(external=True)
    assert (outside["x.c"], outside["y.c"]) == ({"math.h", "stddef.h"}, {"stddef.h"})


@pytest.mark.tools
def test_so_does_their_build_folder_named_beside_its_database(tmp_path, two_units):
    path = two_units.rename(tmp_path / "out" / two_units.name)
    assert load(path, tmp_path / "out").opened() == EXACT


@pytest.mark.tools
def test_those_that_a_load_picks_up_only_fill_in(tmp_path):
    built(tmp_path, FILES, "gcc -MD -DA -c ../x.c", "gcc -MD -c ../y.c")
    loaded = load(write(tmp_path, {"x.c": '#include "gone.h"'}))
    assert "Added what a finished build recorded" in loaded.notes
    assert loaded.opened()["y.c"] == UNION["y.c"]


@pytest.mark.tools
def test_a_stale_record_hides_nothing(tmp_path, two_units):
    write(tmp_path, {"y.c": '#define A\n#include "common.h"'})
    os.utime(tmp_path / "out/y.d", (0, 0))
    loaded = load(two_units, tmp_path / "out")
    assert (loaded.opened(), loaded.rows("stale-record")) == (UNION, [("out/y.d", None)])


@pytest.mark.tools
def test_nor_does_it_add_to_an_exact_load(tmp_path, two_units):
    write(tmp_path, {"out/y.d": "y.o: ../y.c ../common.h ../a.h"})
    loaded = load(two_units, tmp_path / "out", exact=True)
    assert (loaded.opened(), loaded.reaches) == (EXACT, set())


@pytest.mark.tools
def test_a_record_that_lacks_a_sure_include_is_not_believed(tmp_path, two_units):
    write(tmp_path, {"out/y.d": "y.o: ../y.c"})
    loaded = load(two_units, tmp_path / "out")
    assert loaded.opened() == UNION
    assert "For 1 unit with no fresh and whole record" in loaded.notes


@pytest.mark.tools
def test_flags_that_may_have_changed_since_are_mentioned(tmp_path, two_units):
    assert "flags have changed" not in load(two_units, tmp_path / "out").notes
    os.utime(two_units, (2**32, 2**32))
    assert "flags have changed" in load(two_units, tmp_path / "out").notes


@pytest.mark.tools
def test_what_mmd_leaves_out_is_kept(tmp_path):
    files = FILES | {"y.c": '#include "common.h"\n#ifndef B\n#include <v.h>\n#endif', "hook.h": ""}
    files |= {"vendor/v.h": '#ifndef C\n#include "../hook.h"\n#endif'}
    path = built(tmp_path, files, "gcc -MMD -isystem ../vendor -c ../y.c")
    assert "v.h" not in (tmp_path / "out/y.d").read_text()
    assert load(path, tmp_path / "out").opened() == {"y.c": {"common.h", "vendor/v.h", "hook.h"}}


@pytest.mark.tools
@pytest.mark.parametrize("flags", ["", "-include ../common.h"])
def test_what_a_precompiled_header_holds_is_kept(tmp_path, flags):
    write(tmp_path, FILES | {"x.c": "" if flags else FILES["x.c"]})
    subprocess.run(["gcc", "-DA", "common.h"], cwd=tmp_path, check=True)
    path = built(tmp_path, {}, f"gcc -MD -DA {flags} -c ../x.c")
    assert "a.h" not in (tmp_path / "out/x.d").read_text()
    assert load(path, tmp_path / "out").opened() == {"x.c": EXACT["x.c"]}


def ninja_project(root, head="", objects=""):
    text = f"{head}\nrule cc\n command = gcc $flags -MD -MF $out.d -c $in -o $out\n"
    text += " depfile = $out.d\n deps = gcc\n"
    text += f"build {objects}x.o: cc ../x.c\n flags = -DA\nbuild {objects}y.o: cc ../y.c\n"
    write(root, FILES | {"out/build.ninja": text})
    subprocess.run(["ninja", "-C", root / "out"], check=True, capture_output=True)
    return root / "out"


@pytest.mark.tools
def test_the_log_is_read_as_ninja_reads_it(tmp_path):
    out = ninja_project(tmp_path)
    listed = subprocess.check_output(["ninja", "-t", "deps", "x.o"], cwd=out, text=True).strip().split("\n")
    names, mtime = read_deps_log(str(out / ".ninja_deps"))["x.o"]
    assert names == [line.strip() for line in listed[1:]]
    assert f"mtime {mtime} " in listed[0]


@pytest.mark.tools
@pytest.mark.parametrize("builddir", ["state", "../state", "{}/out/a/b"])
def test_a_log_in_a_builddir(tmp_path, monkeypatch, builddir):
    out = ninja_project(tmp_path, f"builddir = {builddir.format(tmp_path)}", "$builddir/")
    monkeypatch.chdir(out)
    assert load(out).opened() == load(next(tmp_path.rglob(".ninja_deps"))).opened() == EXACT


@pytest.mark.tools
def test_an_object_that_left_the_build_is_dropped_or_warned_of(tmp_path):
    manifest = ninja_project(tmp_path) / "build.ninja"
    manifest.write_text(manifest.read_text().partition("build y.o")[0])
    assert load(manifest.parent).sources == {"x.c"}
    manifest.unlink()
    assert "no longer built" in load(manifest.parent).notes


@pytest.mark.tools
def test_each_object_of_a_log_has_its_own_age(tmp_path):
    out = ninja_project(tmp_path)
    path = database(tmp_path, "gcc -DA -o x.o -c ../x.c", "gcc -o y.o -c ../y.c", directory="out")
    assert load(path, out / ".ninja_deps").opened() == EXACT
    write(tmp_path, {"y.c": '#define A\n#include "common.h"', "x.c": FILES["x.c"]})
    later = read_deps_log(str(out / ".ninja_deps"))["y.o"].mtime + 1
    os.utime(tmp_path / "y.c", ns=(later, later))
    subprocess.run(["ninja", "-C", out, "x.o"], check=True, capture_output=True)
    assert load(path, out / ".ninja_deps").opened() == UNION


@pytest.mark.tools
def test_the_log_of_ninja_multi_config_here_and_moved(tmp_path, monkeypatch):
    lists = (
        "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_library(p x.c y.c)\n"
        "set_source_files_properties(x.c PROPERTIES COMPILE_FLAGS -DA)"
    )
    top = write(tmp_path / "p", FILES | {"CMakeLists.txt": lists})
    for words in (["-G", "Ninja Multi-Config", "-B", "out"], ["--build", "out", "--config", "Release"]):
        subprocess.run(["cmake", *words], cwd=top, check=True, capture_output=True)
    assert load(top / "out/.ninja_deps").opened() == EXACT
    monkeypatch.chdir(moved := shutil.move(top, tmp_path / "moved"))
    with pytest.raises(InputError, match=rf"--map {top}=\.$"):
        load(moved / "out")
    assert load(moved / "out", path_map=((str(top), str(moved)),)).opened() == EXACT
