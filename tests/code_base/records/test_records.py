"""Depfiles and ninja's deps log."""

import os
import subprocess

import pytest

from files import write
from incgraph.build.records.depfiles import parse_depfile
from incgraph.errors import InputError
from workshop import database, load, snapshot


@pytest.mark.parametrize(
    ("text", "prerequisites"),
    [
        ("m.o: m.c \\\n  a.h\\\n b.h\na.h:\n\nb.h:", ["m.c", "a.h", "b.h"]),
        ("m.o m.d : m.c", ["m.c"]),
        ("m.o:m.c", ["m.c"]),
        ("# made by hand\nm.o: m.c\nm.o: a.h | folder", ["m.c", "a.h"]),
        (
            r"m.o: a\ b.h c\#.h d$$.h e\\\ f.h g\:h.h i:j.h",
            ["a b.h", "c#.h", "d$.h", r"e\ f.h", "g:h.h", "i:j.h"],
        ),
        (r"m.o: C:\src\m.c", [r"C:\src\m.c"]),
        ("m.o: m.c\n.PHONY: x\nCXX_IMPORTS += x.c++m", ["m.c"]),
    ],
)
def test_make_syntax(text, prerequisites):
    assert parse_depfile(text) == {"m.o": prerequisites}


def test_depfiles_alone_give_reaches_and_say_so(tmp_path):
    files = {"src/m.c": "", "inc/a.h": "int a;", "out/obj/m.d": "obj/m.o: ../src/m.c \\\r\n ../inc/a.h\r\n"}
    loaded = load(write(tmp_path, files) / "out")
    assert (loaded.reaches, loaded.includes, loaded.complete) == ({"src/m.c -> inc/a.h"}, [], False)
    assert (loaded.sources, loaded.files["inc/a.h"].bytes) == ({"src/m.c"}, 6)


def test_depfiles_fill_what_scanning_could_not_see(tmp_path):
    files = {"m.c": "#include SECRET", "a.h": "", "out/m.d": "m.o: ../m.c ../a.h /usr/include/stdio.h"}
    path = database(write(tmp_path, files), "cc -MD -c ../m.c", directory="out")
    assert load(path).reaches == set()
    assert load(path, tmp_path / "out").reaches == {"m.c -> a.h"}


def test_a_build_folders_depfiles_fill_gaps_but_not_for_a_source_that_left_the_build(tmp_path):
    database(
        write(
            tmp_path,
            {
                "m.c": "#include SECRET",
                "old.c": "",
                "a.h": "",
                "old.d": "old.o: old.c a.h",
                "m.d": "m.o: m.c a.h",
            },
        ),
        "cc -c m.c",
    )
    loaded = load(tmp_path)
    assert (loaded.sources, loaded.reaches) == ({"m.c"}, {"m.c -> a.h"})


def test_a_generated_header_does_not_make_a_build_folder_a_source_tree(tmp_path):
    write(tmp_path, {"m.c": "", "out/config.h": "", "out/m.d": "m.o: ../m.c config.h"})
    assert load(tmp_path / "out").reaches == {"m.c -> out/config.h"}


def test_the_source_need_not_come_first_after_a_precompiled_header(tmp_path):
    files = dict.fromkeys(["m.c", "a.h", "pch.h", "pch.h.c"], "") | {"m.d": "m.c.o: pch.h pch.h.c m.c a.h"}
    assert load(write(tmp_path, files) / "m.d").reaches == {"m.c -> pch.h", "m.c -> a.h"}


def test_a_record_older_than_its_files_is_reported(tmp_path):
    os.utime(write(tmp_path, {"m.c": "", "m.d": "m.o: m.c"}) / "m.d", (0, 0))
    assert load(tmp_path / "m.d").rows("stale-record") == [("m.d", None)]


def test_a_broken_depfile_is_skipped_among_many_and_an_error_alone(tmp_path):
    write(tmp_path, {"m.c": "", "out/m.d": "m.o: ../m.c", "out/n.d": "\nno rule here"})
    [(path, cause)] = load(tmp_path / "out").skipped
    assert (path, cause[:28]) == ("out/n.d", "line 2: expected a make rule")
    with pytest.raises(InputError, match=r"n\.d: line 2"):
        load(tmp_path / "out/n.d")


@pytest.fixture
def ninja_build(tmp_path):
    rules = "rule cc\n command = cc -MMD -MF $out.d -c $in -o $out\n depfile = $out.d\n deps = gcc\n"
    files = {"m.c": '#include "a b.h"', "a b.h": '#include "c.h"', "c.h": ""}
    write(tmp_path, files | {"out/build.ninja": rules + "build m.o: cc ../m.c\n"})
    subprocess.run(["ninja", "-C", tmp_path / "out"], check=True, capture_output=True)
    return tmp_path / "out"


@pytest.mark.tools
def test_ninjas_log(ninja_build):
    before = snapshot(ninja_build)
    assert (
        load(ninja_build).reaches
        == load(ninja_build / ".ninja_deps").reaches
        == {"m.c -> a b.h", "m.c -> c.h"}
    )
    assert snapshot(ninja_build) == before


@pytest.mark.tools
@pytest.mark.parametrize("keep", [5, -3])
def test_a_cut_log_is_an_error_and_is_left_as_it_was(ninja_build, keep):
    log = ninja_build / ".ninja_deps"
    log.write_bytes(cut := log.read_bytes()[:keep])
    with pytest.raises(InputError, match=r"\.ninja_deps: ninja cannot read it whole"):
        load(log)
    assert log.read_bytes() == cut


@pytest.mark.tools
def test_an_object_with_an_empty_record_in_the_log_is_named(ninja_build):
    manifest = ninja_build / "build.ninja"
    rule = "rule bare\n command = cc -c $in -o $out\n depfile = $out.d\n deps = gcc\n"
    manifest.write_text(manifest.read_text() + rule + "build n.o: bare ../n.c\n")
    write(ninja_build.parent, {"n.c": '#include "c.h"'})
    subprocess.run(["ninja", "-C", ninja_build], check=True, capture_output=True)
    [(path, cause)] = load(ninja_build).skipped
    assert (path, cause.partition(",")[0]) == ("out/.ninja_deps", "the record of n.o is empty")


@pytest.mark.parametrize("text", ["", "n.o:\n"])
def test_an_empty_depfile_beside_its_object_is_named(tmp_path, text):
    files = {"m.c": "", "out/m.d": "m.o: ../m.c", "out/sub/n.d": text, "out/sub/n.o": ""}
    write(tmp_path, files | {"out/d/app.d": "import std.stdio;", "out/d/app.o": ""})
    assert [path for path, _ in load(tmp_path / "out").skipped] == ["out/sub/n.d"]


MODULES = {
    "unit.h": "inline int unit;\n",
    "inner.h": "inline int inner;\n",
    "part.cc": 'module;\n#include "inner.h"\nexport module m:part;\n',
    "m.cc": "export module m;\nexport import :part;\n",
    "main.cc": 'import m;\nimport "unit.h";\n',
}


@pytest.mark.tools
@pytest.mark.parametrize("new", [False, True])
def test_an_importer_reaches_the_files_of_its_modules_in_gccs_depfiles(tmp_path, new, request):
    gcc = request.getfixturevalue("new_compilers") / "g++" if new else "g++"
    write(tmp_path, MODULES)
    for source in ("-xc++-header unit.h", "part.cc", "m.cc", "main.cc"):
        command = f"{gcc} -std=c++20 -fmodules-ts -MMD -c {source}"
        subprocess.run(command.split(), cwd=tmp_path, check=True)
    loaded = load(*tmp_path.glob("*.d"), root=tmp_path)
    assert loaded.opened() == {
        "part.cc": {"inner.h"},
        "m.cc": {"part.cc", "inner.h"},
        "main.cc": {"m.cc", "part.cc", "inner.h", "unit.h"},
    }
    assert loaded.rows("missing-module") == []
    alone = load(tmp_path / "main.d", root=tmp_path)
    assert (alone.reaches, alone.rows("missing-module")) == ({"main.cc -> unit.h"}, [("main.d", None)] * 2)
