"""`#include MACRO`."""

import zlib

import pytest

from files import write
from workshop import build, load

TOOLS = "#define S_(x) #x\n#define S(x) S_(x)\n#define CAT_(a, b) a##b\n#define CAT(a, b) CAT_(a, b)\n"


@pytest.mark.parametrize(
    "text",
    [
        '#define H "d/v2.h" /* why */\n#include H // why',
        "#define D d\n#define H <D/v2.h>\n#include H",
        "#define N 2\n#include S(d/CAT(v, N).h)",
        '#define PICK(a, ...) __VA_ARGS__\n#include PICK(0, "d/v2.h")',
        '#define H_1() "d/v2.h"\n#define H CAT(H_, 1)\n#include H()',
        "#define d d\n#include S(d/CAT(, v2).h)",
        "#include S(d/v2.h)\n#define v2 late",
        "#define IN(name) <d/##name.h>\n#include IN(v2)",
        '#if 0\n#define H "d/v1.h"\n#else\n#define H \\\n "d/v2.h"\n#endif\n#include H',
    ],
)
def test_ways_to_make_a_name(tmp_path, text):
    files = {"m.c": f'#include "tools.h"\n{text}', "tools.h": TOOLS, "d/v1.h": "", "d/v2.h": ""}
    loaded = build(tmp_path, files, "cc -I. -c m.c")
    assert loaded.edges == loaded.certain == {"m.c -> tools.h", "m.c -> d/v2.h"}
    assert loaded.complete


def test_each_line_takes_the_definition_before_it(tmp_path):
    text = '#define H "a.h"\n#include H\n#undef H\n#define H "b.h"\n#include H'
    loaded = load(write(tmp_path, {"m.c": text, "a.h": "", "b.h": ""}))
    assert [include[1:4] for include in loaded.includes] == [("a.h", 2, False), ("b.h", 5, False)]


def test_each_definition_that_may_hold_gives_a_conditional_edge(tmp_path):
    text = '#ifdef X\n#define H "a.h"\n#else\n#define H "gen.h"\n#endif\n#include H'
    loaded = load(write(tmp_path, {"m.c": text, "a.h": ""}))
    assert (loaded.edges, loaded.certain, loaded.externals) == ({"m.c -> a.h"}, set(), {"gen.h"})


def test_a_macro_has_one_definition_throughout_a_line(tmp_path):
    text = TOOLS + "#ifdef X\n#define THE_N a\n#else\n#define THE_N b\n#endif\n#include S(THE_N/THE_N.h)"
    files = {f"{folder}/{name}.h": "" for folder in "ab" for name in "ab"}
    assert load(write(tmp_path, files | {"m.c": text})).edges == {"m.c -> a/a.h", "m.c -> b/b.h"}


def test_names_spelled_out_whole_are_found_however_costly_another_definition_is(tmp_path):
    doubling = "".join(f"#define M{n} M{n + 1} M{n + 1}\n" for n in range(60))
    files = {"m.c": '#include "defs.h"\n#include THE_H', "a.h": ""}
    loaded = load(write(tmp_path, files | {"defs.h": doubling + '#define THE_H M0\n#define THE_H "a.h"'}))
    assert (loaded.edges, loaded.complete) == ({"m.c -> defs.h", "m.c -> a.h"}, False)


def test_a_unit_does_not_see_anothers_definitions(tmp_path):
    files = {"a.h": "", "b.h": ""}
    for name in "ab":
        files |= {
            f"{name}.c": f'#include "{name}_defs.h"\n#include H',
            f"{name}_defs.h": f'#define H "{name}.h"',
        }
    expected = {"a.c -> a_defs.h", "a.c -> a.h", "b.c -> b_defs.h", "b.c -> b.h"}
    assert load(write(tmp_path, files)).edges == expected
    assert build(tmp_path, files, "cc -c a.c", "cc -c b.c").edges == expected


def test_flags_define_and_undefine_for_their_own_unit(tmp_path):
    files = {"a.c": "#include H", "b.c": "#include H", "a.h": "", "b.h": ""}
    loaded = build(tmp_path, files, "cc -I. '-DH=<a.h>' -c a.c", "cc -I. '-DH=<b.h>' -UH -c b.c")
    assert (loaded.edges, loaded.rows("computed-include")) == ({"a.c -> a.h"}, [("b.c", 1)])


def test_two_macros_with_one_checksum_are_kept_apart(tmp_path):
    assert zlib.crc32(b"plumless") == zlib.crc32(b"buckeroo")
    text = '#define plumless "a.h"\n#define buckeroo "b.h"\n#include plumless'
    assert load(write(tmp_path, {"m.c": text, "a.h": "", "b.h": ""})).edges == {"m.c -> a.h"}


def test_a_computed_include_may_define_the_next(tmp_path):
    files = {"m.c": "#include A\n#include B", "a.h": '#define B "b.h"', "b.h": ""}
    assert build(tmp_path, files, "cc -I. '-DA=<a.h>' -c m.c").edges == {"m.c -> a.h", "m.c -> b.h"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no definition"),
        ("#define M0 M1\n#define M1 M0", "no definition"),
        (TOOLS + "#define M0 S(BOARD/pins.h)", '"BOARD/pins.h", which was not found'),
        ("".join(f"#define M{n} M{n + 1}\n" for n in range(5000)), "nest deeper than the limit"),
        ("".join(f"#define M{n} M{n + 1} M{n + 1}\n" for n in range(60)), "too many ways"),
        (TOOLS + "#define D(x) CAT(x, x)\n#define M0 " + "D(" * 50 + "x" + ")" * 50, "too many ways"),
    ],
    ids=["undefined", "circular", "half-defined", "deep", "doubling", "doubling-token"],
)
def test_what_cannot_be_decided_is_reported(tmp_path, text, cause):
    loaded = load(write(tmp_path, {"m.c": f"{text}\n#include M0"}))
    [row] = loaded.problems
    assert (row.problem, loaded.includes, loaded.complete) == ("computed-include", [], False)
    assert cause in row.detail
