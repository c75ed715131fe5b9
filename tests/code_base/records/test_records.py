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
