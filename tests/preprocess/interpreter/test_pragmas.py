"""Pragmas that change macros, as directives and through `_Pragma`, with the compiler as the judge."""

import pytest

from preprocess.interpreter.oracle import choice

pytestmark = pytest.mark.tools

PUSH, POP = r'_Pragma("push_macro(\"A\")")', r'_Pragma("pop_macro(\"A\")")'
NAMED = f"#define SAVE {PUSH}\n#define RESTORE {POP}\n"
STRINGIZED = "#define PRAGMA(x) _Pragma(#x)\n"


@pytest.mark.parametrize(
    ("before", "condition"),
    [
        (f"#define A 1\n{PUSH}\n#undef A\n{POP}", "A"),
        (NAMED + "#define A 1\nSAVE\n#undef A\nint f(void);\nRESTORE", "A"),
        (NAMED + "#define A 1\nSAVE\n#undef A\n// RESTORE\n/*\nRESTORE\n*/ int RESTORED, NO_RESTORE;", "!A"),
        (NAMED + "#define A 1\nSAVE\n#undef A\n#if 0\nRESTORE\n#endif", "!A"),
        (NAMED + "#define A 1\nSAVE\n#undef A\n#undef RESTORE\n#define RESTORE\nRESTORE", "!A"),
        ("#define END } RESTORE\n" + NAMED + "#define A 1\nvoid f() { SAVE\n#undef A\nEND", "A"),
        (STRINGIZED + '#define A 1\n#pragma push_macro("A")\n#undef A\nPRAGMA(pop_macro("A"))', "A"),
        (STRINGIZED + f"#define POP(x) PRAGMA(pop_macro(#x))\n{PUSH}\n#define A 1\nPOP(A)", "!defined A"),
        (NAMED + "#define A 1\nSAVE\n#undef A\n#if 1\nint f(\n#else\nint g(\n#endif\n);\nRESTORE", "A"),
        ("void pop_macro(int);", "1"),
    ],
)
def test_code_restores_a_macro(agreed, cc, before, condition):
    assert agreed(choice(condition, before), f"{cc} -c m.c") == [{"yes.h"}]


def test_a_header_that_was_read_before_the_pragma_macro_was_known(agreed, cc):
    files = choice("A", NAMED + '#define A 1\n#include "used.h"')
    files |= {"a.c": '#include "used.h"', "used.h": "SAVE\n#undef A\nRESTORE"}
    assert agreed(files, f"{cc} -c a.c", f"{cc} -c m.c") == [{"used.h"}, {"used.h", "yes.h"}]


@pytest.mark.parametrize(
    ("flags", "before"),
    [
        ("", NAMED + "#define DROP(x)\n#define A 1\nSAVE\n#undef A\nDROP(\nRESTORE\n)"),
        ("", NAMED + "#define DROP(x)\n#define A 1\nSAVE\n#undef A\nDROP(\n#if 1\nRESTORE\n#endif\n)"),
        ("", STRINGIZED + f'#define POP(x) PRAGMA(pop_macro(x))\n{PUSH}\n#define A 1\nPOP\n("A")'),
        ("", STRINGIZED + f'{PUSH}\n#define A 1\nPRAGMA\n(pop_macro("A"))'),
        (f"'-DRESTORE={POP}'", f"{PUSH}\n#define A 1\nRESTORE"),
    ],
)
def test_a_pragma_that_one_line_does_not_decide_goes_to_the_compiler(agreed, cc, flags, before):
    assert agreed(choice("!A", before), f"{cc} {flags} -c m.c", handed_over=1) == [{"yes.h"}]


@pytest.mark.parametrize(
    ("before", "condition"),
    [
        ('#pragma GCC target("avx2")', "__AVX2__ && __SSE4_2__"),
        ('#pragma GCC push_options\n#pragma GCC target("avx2")\n#pragma GCC pop_options', "!__AVX2__"),
        ('#pragma GCC target("avx2")\n#pragma GCC reset_options', "!__AVX2__"),
        (STRINGIZED + '#define TARGET(t) PRAGMA(GCC target(t))\nTARGET("avx2")', "__AVX2__"),
        (STRINGIZED + '#define OF_GCC(a, b) PRAGMA(GCC b)\nOF_GCC(, target("avx2"))', "__AVX2__"),
        (STRINGIZED + 'PRAGMA(GCC  target("avx2"))', "__AVX2__"),
        ('#pragma GCC optimize("O2")', "__OPTIMIZE__"),
    ],
)
@pytest.mark.parametrize("driver", ["gcc", "g++"])
def test_gccs_target_pragma_changes_its_own_macros(agreed, new_compilers, driver, before, condition):
    assert agreed(choice(condition, before), f"{new_compilers}/{driver} -c m.c") == [{"yes.h"}]
