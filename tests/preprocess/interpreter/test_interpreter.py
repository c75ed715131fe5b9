"""One test for each thing that the interpreter knows, with the compiler as the judge."""

import os

import pytest

from files import write
from incgraph.facts import Probe
from preprocess.interpreter.oracle import MARKERS, choice
from workshop import build

pytestmark = pytest.mark.tools


@pytest.mark.parametrize(
    ("before", "condition"),
    [
        ("", "-1 > 0u && -7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4"),
        ("", "(1 ? -1 : 0u) > 0 && (0 && 1 / 0) == 0 && 0xffffffffffffffff > 0"),
        ("#define X 0x10 /* a\nb */ + 1", "X == 17"),
        ("#define HAS defined(A)\n#define A", "HAS"),
        ("#define f(x) x + f\n#define g f(1)", "g == 1"),
        ('#define A 1\n#pragma push_macro("A")\n#undef A\n#pragma pop_macro("A")', "A"),
        ("#undef __has_builtin", "!defined __has_builtin && !__has_builtin"),
        ("#define linux 1", "!__has_include(<linux/none.h>) && __has_include(<linux/types.h>)"),
        ("#define HAS(x) __has_attribute(x)", "HAS(__packed__) && !HAS(nothing)"),
        ("#include <limits.h>\n#include <stdint.h>", "INT_MAX == INT32_MAX && UINTPTR_MAX > 65535"),
        ("", "defined(__COUNTER__) && (__COUNTER__ + 1 == __COUNTER__ + 0)"),
        ("#if 0\n#error no\n#if 1 / 0\n#endif\nit's\n#endif", "1"),
        ('char *s = "/*";\n/*\n#define NO\n*/\n// \\\n#define NO', "!defined NO"),
    ],
)
def test_a_condition_holds(agreed, cc, before, condition):
    assert agreed(choice(condition, before), f"{cc} -c m.c") == [{"yes.h"}]


@pytest.mark.parametrize(
    ("before", "condition"),
    [
        ("int first = __COUNTER__;", "__COUNTER__ == 1"),
        ("", "__LINE__ == 2"),
        ("", "'ab' == 24930"),
        ("??=define A 1", "A"),
    ],
)
def test_what_directives_alone_do_not_decide_goes_to_the_compiler(agreed, cc, before, condition):
    assert agreed(choice(condition, before), f"{cc} -trigraphs -c m.c", handed_over=1) == [{"yes.h"}]


def test_units_that_differ_in_flags_differ_in_headers(agreed, cc):
    files = choice("defined A || __OPTIMIZE__ || defined __cplusplus || !defined __linux__")
    flags = [
        "",
        "-DA",
        "-DA -UA",
        "-Wp,-DA -UA",
        "-O2",
        "-x c++",
        "-U__linux__",
        "-include a.h",
        "-imacros a.h",
    ]
    found = agreed(files | {"a.h": "#define A"}, *(f"{cc} {each} -c m.c" for each in flags))
    assert ["yes.h" in each for each in found] == [False, True, False, *[True] * 6]


@pytest.mark.parametrize(
    "flags",
    ["-iprefix ./ -iwithprefixbefore b -I a", "-isystem a -I a -I b", "--sysroot=. -nostdinc -I=/b -I a"],
)
def test_the_compilers_order_of_folders(agreed, cc, flags):
    if cc == "clang" and "sysroot" in flags:
        flags = flags.replace("-I=", "-iwithsysroot ").replace("--sysroot=.", "-isysroot .")
    [found] = agreed({"m.c": "#include <x.h>", "a/x.h": "", "b/x.h": ""}, f"{cc} {flags} -c m.c")
    assert len(found) == 1


def test_the_environments_folders_come_before_isystem(agreed, cc, monkeypatch):
    monkeypatch.setenv("CPATH", "b")
    assert agreed({"m.c": "#include <x.h>", "a/x.h": "", "b/x.h": ""}, f"{cc} -isystem a -c m.c") == [
        {"b/x.h"}
    ]


def test_a_header_that_repeats_itself_through_a_computed_name(agreed, cc):
    files = {
        "m.c": '#define N 0\n#include "loop.h"',
        "loop.h": "#define S_(x) #x\n#define S(x) S_(x)\n#define NAME(n) S(n/x.h)\n"
        "#include NAME(__INCLUDE_LEVEL__)\n#if __INCLUDE_LEVEL__ < 3\n#include __FILE__\n#endif",
        **{f"{level}/x.h": "" for level in range(1, 5)},
    }
    assert agreed(files, f"{cc} -c m.c") == [{"loop.h", "1/x.h", "2/x.h", "3/x.h"}]


def test_pragma_once_holds_through_a_link_and_past_an_undefined_guard(agreed, cc, tmp_path):
    once = '#ifndef G\n#define G\n#pragma once\n#ifdef AGAIN\n#include "no.h"\n#endif\n#endif'
    write(tmp_path, {"a.h": once})
    (tmp_path / "link.h").symlink_to("a.h")
    files = MARKERS | {"m.c": '#include "a.h"\n#undef G\n#define AGAIN\n#include "link.h"'}
    assert agreed(files, f"{cc} -c m.c") == [{"a.h"}]


def test_gcc_takes_a_copy_of_a_pragma_once_header_for_the_header(tmp_path, cc):
    once = '#pragma once\n#include "own.h"'
    write(tmp_path, {"a/x.h": once, "b/x.h": once, "a/own.h": "", "b/own.h": ""})
    os.utime(tmp_path / "b/x.h", ns=(0, (tmp_path / "a/x.h").stat().st_mtime_ns))
    files = {"m.c": '#include "a/x.h"\n#include "b/x.h"'}
    edges = build(tmp_path, files, f"{cc} -c m.c", exact=True).edges
    assert edges == build(tmp_path, {}, f"{cc} -c m.c", exact=True, ask_compiler=True).edges
    assert ("b/x.h -> b/own.h" in edges) == (cc == "clang")


@pytest.mark.parametrize(
    "text", ['#include "m.c"', "#if 1", "#endif", "#if (\n#endif", "#include X", "#if 1 / 0\n#endif"]
)
def test_a_unit_in_error_is_named_and_never_complete(tmp_path, text):
    loaded = build(tmp_path, {"m.c": text}, "gcc -c m.c", exact=True)
    assert [path for path, _ in loaded.skipped] == ["m.c"]


def test_the_compiler_is_asked_once_for_many_units(tmp_path):
    write(tmp_path, {"bin/gcc": f'#!/bin/sh\necho "$@" >> {tmp_path}/runs\nexec gcc "$@"'})
    (tmp_path / "bin/gcc").chmod(0o755)
    files = {f"u{n}.c": '#if N % 2\n#include "yes.h"\n#endif' for n in range(20)} | MARKERS
    commands = [
        f"{tmp_path}/bin/gcc -DN={n} -Id{n} -Wall -MD -MF u{n}.d -o u{n}.o -c u{n}.c" for n in range(20)
    ]
    assert len(build(tmp_path, files, *commands, exact=True).edges) == 10
    assert (tmp_path / "runs").read_text().count("\n") == 1


def test_a_probed_header_counts_where_the_depfile_lists_it(agreed, cc, tmp_path):
    files = {
        "m.c": '#if __has_include("a.h") && __has_include("b.h")\n#include "b.h"\n#endif',
        "a.h": '#include "c.h"',
    }
    clang = cc == "clang"
    assert agreed(files | {"b.h": "", "c.h": ""}, f"{cc} -c m.c") == [{"b.h", *["a.h"] * clang}]
    loaded = build(tmp_path, {}, f"{cc} -c m.c", exact=True)
    assert {each[1:3] for each in loaded.includes} == {("b.h", 2), *[("a.h", 1)] * clang}
    assert [fact for fact in loaded.facts if isinstance(fact, Probe)] == [("m.c", "a.h")] * clang


def test_include_next_in_a_file_that_lay_beside_its_includer(agreed, cc):
    files = {"m.c": "#include <r.h>", "b/r.h": '#include "s.h"', "b/s.h": "#pragma once\n#include_next <s.h>"}
    [found] = agreed(files | {"a/s.h": "", "c/s.h": ""}, f"{cc} -Ia -Ib -Ic -c m.c")
    assert found == {"b/r.h", "b/s.h", "c/s.h" if cc == "clang" else "a/s.h"}


@pytest.mark.parametrize(("flags", "method"), [("", 0), ("-m32 -mno-sse", 2)])
def test_clangs_built_in_evaluation_method(agreed, new_compilers, flags, method):
    files = choice(f"defined __FLT_EVAL_METHOD__ && __FLT_EVAL_METHOD__ == {method}")
    assert agreed(files, f"{new_compilers}/clang {flags} -c m.c") == [{"yes.h"}]


@pytest.mark.parametrize(
    "flags",
    [
        "-fsanitize=address -fsanitize-ignorelist=ignored",
        "-fsanitize=undefined -fsanitize-blacklist=./ignored",
        "-fprofile-instr-generate -fprofile-list=ignored",
    ],
)
def test_a_list_that_a_flag_names_is_a_dependency(agreed, new_compilers, flags):
    files = {"m.c": "", "ignored": "fun:main\n"}
    commands = [f"{cc} {flags} -c m.c" for cc in ("clang", new_compilers / "clang")]
    assert agreed(files, *commands) == [{"ignored"}, {"ignored"}]
