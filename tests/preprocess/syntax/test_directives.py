"""The include-line scanner, one oddity of C and C++ at a time."""

import pytest

from incgraph.preprocess.syntax import scan


def names(text):
    return [spelling[1:-1] for _, spelling, _, _ in scan(text.encode()).includes]


def conditional(text, path="x.h"):
    return {spelling[1:-1]: flag for _, spelling, flag, _ in scan(text.encode(), path).includes}


@pytest.mark.parametrize(
    "line",
    [
        '#include "a"',
        '#include"a"',
        " \t# \tinclude\t<a> // why",
        '\f#include "a"',
        "%:include <a>",
        "??=include <a>",
        "#import <a>",
        "#include_next <a>",
        '/* x */ # /* y */ include /* z\n */ "a"',
        '/* x\n y */ #include "a"',
        '#inc\\\nlude \\  \n"a"',
    ],
)
def test_spellings_of_an_include(line):
    assert names(f"int x;\n{line}\nint y;") == ["a"]


@pytest.mark.parametrize("name", ["a//b.h", "a/*b.h", "dir\\new.h", "it's.h", "two words.h"])
def test_a_header_name_has_no_comments_or_escapes(name):
    assert names(f'#include <{name}>\n#include "{name}"\n#include <z>\n/* */') == [name, name, "z"]


@pytest.mark.parametrize(
    "text",
    [
        '// #include "no"',
        '/*\n#include "no"\n*/',
        '/*/\n#include "no"\n*/',
        '// x \\\n#include "no"',
        'char *s = "\\\n#include <no>";',
        'auto s = R"(\n#include "no"\n)";',
        'auto s = u8R"x(\n)"\n#include "no"\n)x";',
        '#define X 1 /*\n#include "no"\n*/',
        '#pragma x /*\n#include "no"\n*/',
        "#define S(include) #include <no>",
        '#includes "no"',
        'x #include "no"',
        "# include the next word in the sum",
        "int n = 1'000; /*\n#include <no>\n*/",
        "char c = '\"'; /*\n#include <no>\n*/",
        "#include __FILE__",
    ],
)
def test_what_only_looks_like_an_include(text):
    assert names(f"{text}\n#include <yes>") == ["yes"]


@pytest.mark.parametrize(
    "text",
    [
        'char *s = "/*";',
        'char *s = "\\"/*";',
        "// /*",
        "int c = '/*';",
        'auto s = R"(" /*)";',
        'auto c = u8\'"\'; auto s = "/*";',
        'case\'"\': s = "/*";',
        'f(ERROR"(");',
        "#error don't",
        '#define GLOB "/*"',
    ],
)
def test_what_opens_no_comment(text):
    assert names(f'{text}\n#include <yes>\n/* )" */') == ["yes"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_lines_are_the_same_however_the_file_was_saved(ending, encoding):
    text = "#include <a>\n/* é\n*/\n#define X \\\n 1\n#include \\\n<b>\n#include <c>"
    data = text.replace("\n", ending).encode(encoding)
    found = scan(data)
    assert [include[:2] for include in found.includes] == [(1, "<a>"), (6, "<b>"), (8, "<c>")]
    assert (found.size, found.lines) == (len(data), 8)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("0", "0", {"c": False}),
        ("0", "1", {"b": False}),
        ("0", "X", {"b": True, "c": True}),
        ("1", "X", {"a": False}),
        ("X", "0", {"a": True, "c": True}),
        ("X", "1", {"a": True, "b": True}),
        ("(0) // off", "!0", {"b": False}),
        ("0 && X", "1 || X", {"b": False}),
        ("0 || X", "false", {"a": True, "c": True}),
        ("0 /*\n*/ || X", "0x0L", {"a": True, "c": True}),
        ("0 && X ? 0 : 1", "0", {"a": True, "c": True}),
        ("0 && F(1, (2)) && !defined G", "1 || __has_include(<a/b.h>)", {"b": False}),
        ("0 && X or Y", "0 && (X ? 1 : 2)", {"a": True, "c": True}),
        ("0 == X", "!(0) + X", {"a": True, "b": True, "c": True}),
    ],
)
def test_only_a_constant_condition_drops_a_branch(first, second, expected):
    text = f"#if {first}\n#include <a>\n#elif {second}\n#include <b>\n#else\n#include <c>\n#endif"
    assert conditional(text) == expected


def test_nothing_lives_inside_a_dead_branch():
    assert names("#if 0\n#if 1\n#include <a>\n#else\n#include <b>\n#endif\n#endif\n#include <c>") == ["c"]


@pytest.mark.parametrize(
    "opening",
    [
        "#ifndef G\n#define G",
        "/* licence */\n#pragma once\n#ifndef G // guard\n#define G 1",
        "#if !defined(G)\n#define G",
        "#if ! defined G\n#define G",
        "#if (not defined(G))\n#define G",
        "#if X\n#pragma once\n#endif\n#ifndef LIB_X_H_\n#define LIB_X_H_",
    ],
)
def test_a_guard_is_no_condition(opening):
    text = f"{opening}\n#include <a>\n#ifdef Y\n#include <b>\n#endif\n#endif /* G */\n"
    assert conditional(text) == {"a": False, "b": True}


@pytest.mark.parametrize(
    "text",
    [
        "#ifndef G\n#include <a>\n#endif",
        "#ifndef G\n#define GG\n#include <a>\n#endif",
        "#ifndef G\n#define G\n#include <a>\n#endif\nint x;",
        "#ifndef G\n#define G\n#include <a>\n#else\nint x;\n#endif",
        "#if !defined(G) && H\n#define G\n#include <a>\n#endif",
    ],
)
def test_what_only_looks_like_a_guard(text):
    assert conditional(text) == {"a": True}
