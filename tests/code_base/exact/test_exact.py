"""`--exact`, with real compilers."""

import os

import pytest

from files import write
from incgraph import limits
from incgraph.errors import InputError
from workshop import build, database, load, snapshot

pytestmark = pytest.mark.tools


@pytest.fixture(params=["gcc", "clang"])
def cc(request):
    return request.param


def test_takes_live_lines_only_and_repeats_of_a_guarded_header(tmp_path, cc):
    files = {
        "m.c": '#include "a.h"\n#if LEVEL > 1\n#include <b.h>\n#else\n#include "no.h"\n#endif\n'
        "#include <stdio.h>",
        "a.h": "#include <b.h>",
        "my inc/b.h": "#pragma once\n#include_next <b.h>",
        "next/b.h": "",
        "no.h": "",
    }
    loaded = build(tmp_path, files, f"{cc} -DLEVEL=2 '-Imy inc' -Inext -c m.c", exact=True)
    assert {include[:3] for include in loaded.includes} == {
        ("m.c", "a.h", 1),
        ("m.c", "my inc/b.h", 3),
        ("m.c", "<external>/stdio.h", 7),
        ("a.h", "my inc/b.h", 1),
        ("my inc/b.h", "next/b.h", 2),
    }
    assert loaded.complete


def test_a_header_over_the_limit_is_not_handed_to_the_compiler(tmp_path):
    write(tmp_path, {"m.c": '#include "big.h"', "big.h": "#error read"})
    os.truncate(tmp_path / "big.h", limits.MAX_FILE_BYTES + 1)
    loaded = load(database(tmp_path, "gcc -c m.c"), exact=True)
    assert not loaded.complete and "Handed to the compiler: 0 of" in loaded.notes
    assert "big.h: 1,024 MiB is over the limit" in str(loaded.skipped)


def test_line_directives_and_raw_strings_mislead_nothing(tmp_path, cc):
    text = 'auto s = R"(\n#include "no.h"\n# 1 "no.h" 1\n)";\n'
    text += '#line 90 "sub/gram.y"\n#include "é.h"\n#include "é.h"'
    loaded = build(tmp_path, {"m.cc": text, "é.h": "#pragma once", "no.h": ""}, f"{cc} -c m.cc", exact=True)
    assert {include[:3] for include in loaded.includes} >= {("m.cc", "é.h", 6)}
    assert loaded.edges == {"m.cc -> é.h"}


def test_forced_includes_even_one_that_its_guard_keeps_out(tmp_path, cc):
    files = {"m.c": "", "p.h": '#include "q.h"', "q.h": "#pragma once", "r.h": '#include "s.h"', "s.h": ""}
    loaded = build(tmp_path, files, f"{cc} -include p.h -include q.h -imacros r.h -c m.c", exact=True)
    assert loaded.edges == {"m.c -> p.h", "m.c -> q.h", "p.h -> q.h", "m.c -> r.h", "r.h -> s.h"}
    assert not loaded.externals


@pytest.mark.parametrize(
    "command",
    [
        "gcc -MD -MF dep.d -MT x -MP -o m.o",
        "gcc -Wp,-MMD,dep.d,-DX -om.o -save-temps=obj --coverage -gsplit-dwarf -fdump-tree-all -P",
        "gcc @flags.rsp -Xpreprocessor -MD -Xpreprocessor dep.d -aux-info aux --output=m.o -time=t",
        "ccache clang -MMD -MJ m.json --serialize-diagnostics m.dia -ftime-trace -o m.o",
        "clang -Xclang -dependency-file -Xclang dep.d -Xclang -MT -Xclang x",
        "clang -fmodules -fmodules-cache-path=cache",
        "clang --driver-mode=cl /MD /Fom.obj /showIncludes /clang:-MD /clang:-MFdep.d",
    ],
)
def test_writes_nothing_into_the_build(tmp_path, monkeypatch, command):
    monkeypatch.setenv("DEPENDENCIES_OUTPUT", "env.d")
    write(tmp_path, {"m.c": '#include "a.h"', "a.h": "", "flags.rsp": "-MD -o m.o", "m.o": "built"})
    path = database(tmp_path, f"{command} -c m.c")
    before = snapshot(tmp_path)
    loaded = load(path, exact=True)
    assert (loaded.edges, loaded.skipped, snapshot(tmp_path)) == ({"m.c -> a.h"}, [], before)


def test_uses_no_shell(tmp_path):
    loaded = build(tmp_path, {"m.c": ""}, "gcc '-DX=$(touch ran)' -DY=`pwd>ran` -c m.c", exact=True)
    assert (loaded.skipped, (tmp_path / "ran").exists()) == ([], False)


def test_goes_on_past_headers_that_are_not_generated_yet(tmp_path, cc):
    text = '#include <gen/a.h>\n#include "../b.h"\n#include "c.h"\n#ifdef X\n#include "no.h"\n#endif'
    loaded = build(tmp_path, {"m.c": text, "c.h": "", "no.h": ""}, f"{cc} -c m.c", exact=True)
    assert (loaded.edges, loaded.rows("missing-include")) == ({"m.c -> c.h"}, [("m.c", 1), ("m.c", 2)])


def test_a_unit_that_fails_is_named_and_scanned_instead(tmp_path, cc):
    files = {"good.c": '#include "a.h"', "bad.c": '#error stop\n#include "a.h"', "a.h": ""}
    loaded = build(tmp_path, files, f"{cc} -c good.c", f"{cc} -c bad.c", exact=True)
    [(path, cause)] = loaded.skipped
    assert (path, loaded.edges) == ("bad.c", {"good.c -> a.h", "bad.c -> a.h"})
    assert "stop" in cause


def test_a_compiler_that_is_not_installed_is_an_error(tmp_path):
    with pytest.raises(InputError, match="cannot run no-such-cc"):
        build(tmp_path, {"m.c": ""}, "no-such-cc -c m.c", exact=True)


def test_a_route_through_a_system_header_back_into_the_project(tmp_path, cc):
    files = {"m.c": "#include <pthread.h>", "inc/time.h": "#include_next <time.h>"}
    loaded = build(tmp_path, files, f"{cc} -Iinc -c m.c", exact=True)
    assert loaded.reaches == {"<external>/pthread.h -> inc/time.h"}


def test_system_keeps_the_compilers_own_headers(tmp_path, cc):
    loaded = build(tmp_path, {"m.c": "#include <stdio.h>"}, f"{cc} -c m.c", exact=True, system=True)
    assert {"stdio.h", "stddef.h"} <= {file.spelling for file in loaded.files.values() if file.bytes}
