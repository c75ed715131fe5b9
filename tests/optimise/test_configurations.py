"""What `fix` keeps for the configurations that were not loaded."""

import pytest

from incgraph.optimise.editing.source.checks_only import holds_only_checks
from incgraph.optimise.editing.source.outline import Outline

pytestmark = pytest.mark.tools

CUT = "main.cc", "include/lost.h"


def overloading(condition):
    """A program that, under the condition, calls an overload which no name gives away."""
    return {
        "include/span.h": "#pragma once\nstruct S { operator int() const { return 1; } };\n",
        "include/lost.h": '#include "span.h"\nPADDING\ninline int operator-(S) { return 2; }\n',
        "main.cc": f'#include "lost.h"\n#include "span.h"\nint main() {{ S s;\n{condition}\nreturn -s;\n'
        "#endif\nreturn s; }\n",
    }


@pytest.mark.parametrize(
    ("flags", "condition", "other"),
    [
        ("-DNDEBUG", "#ifndef NDEBUG", "without NDEBUG"),
        ("-D NDEBUG=1", "#ifndef NDEBUG", "without NDEBUG"),
        ("-Wp,-DNDEBUG", "#ifndef NDEBUG", "without NDEBUG"),
        ("", "#ifdef NDEBUG", "with NDEBUG"),
        ("-DNDEBUG -UNDEBUG", "#ifdef NDEBUG", "with NDEBUG"),
        ("-DRELEASE=NDEBUG", "#if RELEASE", "with NDEBUG"),
        ("-Werror", "#ifdef NDEBUG\nint idle;", "with NDEBUG"),
    ],
)
def test_a_cut_that_changes_the_code_with_ndebug_flipped_is_rejected(either, flags, condition, other):
    either.load(overloading(condition), flags)
    row = either.fix()[CUT]
    assert row["verdict"] == "rejected" and f"{other}, the generated code of main.cc changes" in row["reason"]


def test_a_unit_that_reads_the_edited_header_only_with_ndebug_flipped_is_compared(checkout):
    files = overloading("#if 1") | {
        "include/a.h": '#include "lost.h"\nextern int a;\n',
        "other.cc": '#include "a.h"\nint other() { return a; }\n',
        "main.cc": '#include "span.h"\n#ifndef NDEBUG\n#include "a.h"\nint main() { return -S(); }\n#endif\n',
    }
    checkout.load(files, "-DNDEBUG")
    row = checkout.fix("--only", "a.h")["include/a.h", "include/lost.h"]
    assert row["verdict"] == "rejected" and "without NDEBUG, the generated code of main.cc" in row["reason"]


def test_a_header_still_compiles_alone_with_ndebug_flipped(checkout):
    files = overloading("#if 1") | {
        "include/span.h": "#pragma once\nstruct S {};\n",
        "include/a.h": '#include <assert.h>\n#include "lost.h"\n#include "span.h"\n'
        "inline void a(S s) { assert(-s); }\n",
        "main.cc": '#include "span.h"\nint operator-(S);\n#include "a.h"\n',
    }
    checkout.load(files, "-DNDEBUG")
    row = checkout.fix("--only", "a.h")["include/a.h", "include/lost.h"]
    assert row["verdict"] == "rejected" and "would not compile alone: without NDEBUG" in row["reason"]


def test_a_warning_that_only_werror_turns_on_counts_with_ndebug_flipped(checkout, unplanned):
    source = '#include "lost.h"\nint main(void) {}\n#ifndef NDEBUG\nvoid dump(void) {}\n#endif\n'
    files = {"include/lost.h": "PADDING\nvoid dump(void);\n", "main.c": source}
    checkout.load(files, "-DNDEBUG -Werror=missing-prototypes")
    row = checkout.fix()["main.c", "include/lost.h"]
    assert row["verdict"] == "rejected" and "without NDEBUG, a new warning" in row["reason"]


def test_a_unit_that_never_compiled_with_ndebug_flipped_is_named_and_blocks_nothing(checkout):
    source = '#include "lost.h"\n#ifdef NDEBUG\n#error tests need assertions\n#endif\n'
    checkout.load({"include/lost.h": "PADDING\n", "main.cc": source})
    row = checkout.fix()[CUT]
    assert row["verdict"] == "proved"
    assert row["reason"].startswith("not proved with NDEBUG, main.cc does not compile before any edit")


@pytest.mark.parametrize(("line", "compiles"), [("", 2), ("#ifdef NDEBUG\n#endif", 4)])
def test_only_a_unit_that_names_ndebug_is_compiled_flipped(checkout, line, compiles):
    checkout.load({"include/lost.h": "PADDING\n", "main.cc": f'#include "lost.h"\n{line}\nint main() {{}}\n'})
    assert checkout.fix()[CUT]["verdict"] == "proved"
    assert checkout.answer["totals"]["compiles"] == compiles


TESTS_SLOTS = "#ifdef SLOTS\nextern int many;\n#endif"
SETS_SLOTS = "#ifdef BIG\n#define SLOTS 64\n#endif"


def pool(lost, later):
    return {
        "include/lost.h": f"#pragma once\nPADDING\n{lost}\n",
        "include/pool.h": f"#pragma once\n{later}\n",
        "include/sets.h": "#define SLOTS 64\n",
        "include/tests.h": TESTS_SLOTS + "\n",
        "main.cc": '#include "lost.h"\n#include "pool.h" // IWYU pragma: keep\nint main() {}\n',
    }


@pytest.mark.parametrize(
    ("lost", "later"),
    [
        (SETS_SLOTS, TESTS_SLOTS),
        ("/* #undef SLOTS */", TESTS_SLOTS),
        ("// #define SLOTS", TESTS_SLOTS),
        ("/* For large servers:\n#define SLOTS 64\n*/", TESTS_SLOTS),
        ("/// #define SLOTS", TESTS_SLOTS),
        ("/* #undef USE_SLOTS */", "#define USE(option) (USE_##option + 0)\n#if USE(SLOTS)\n#endif"),
        ("/* #undef USE_SLOTS_2 */", "#define JOIN(a, b, c) a ## b ## c\n#if JOIN(USE_, SLOTS_, 2)\n#endif"),
        ("#ifdef SMALL\n#undef SLOTS\n#endif", TESTS_SLOTS),
        ('#ifdef BIG\n#include "sets.h"\n#endif', TESTS_SLOTS),
        (SETS_SLOTS, '#ifdef _WIN32\n#include "tests.h"\n#endif'),
        (SETS_SLOTS, "#if 1\n#elif SLOTS > 4\n#endif"),
        (SETS_SLOTS, "#define MANY (SLOTS > 4)\n#if MANY\n#endif"),
        ("/* #undef _FILE_OFFSET_BITS */", "#include <stdio.h> // IWYU pragma: keep"),
    ],
)
def test_a_header_that_may_set_a_macro_for_a_later_condition_stays(checkout, lost, later):
    checkout.load(pool(lost, later))
    row = checkout.fix("--only", "main.cc")[CUT]
    assert row["verdict"] == "rejected" and "may set it in another configuration" in row["reason"], row


def test_a_condition_that_pastes_another_name_keeps_nothing(checkout):
    checkout.load(pool("/* #undef USE_ZLIB */", "#define USE(option) USE_##option\n#if USE(SLOTS)\n#endif"))
    assert checkout.fix("--only", "main.cc")[CUT]["verdict"] == "proved"


@pytest.mark.parametrize(
    ("later", "template", "verdict"),
    [
        (TESTS_SLOTS, None, "rejected"),
        ("#ifndef SLOTS\n#define SLOTS 4\n#endif", None, "rejected"),
        (TESTS_SLOTS, "#define VERSION @VERSION@\n@DEFINE_SLOTS@\n", "rejected"),
        (TESTS_SLOTS, "#define VERSION @VERSION@\n", "proved"),
        ("#ifdef _WIN32\n#endif", None, "proved"),
    ],
)
def test_a_generated_header_may_leave_out_an_option_that_is_off(checkout, later, template, verdict):
    """Meson and Kconfig write such headers."""
    files = {
        "build/options.h": "#pragma once\nPADDING\n#define VERSION 2\n",
        "include/pool.h": f"#ifndef POOL_H\n#define POOL_H\n{later}\n#endif\n",
        "main.cc": '#include "options.h"\n#include "pool.h" // IWYU pragma: keep\nint main() {}\n',
    }
    checkout.load(files | ({"cmake/options.h.in": template} if template else {}), "-I.")
    assert checkout.fix()["main.cc", "build/options.h"]["verdict"] == verdict


def test_a_condition_that_comes_first_keeps_nothing(checkout):
    source = '#include "pool.h" // IWYU pragma: keep\n#include "lost.h"\nint main() {}\n'
    checkout.load(pool(SETS_SLOTS, TESTS_SLOTS) | {"main.cc": source})
    assert checkout.fix()[CUT]["verdict"] == "proved"


def test_it_is_not_enough_that_the_macro_comes_later(checkout):
    files = pool('#include "tuning.h"', TESTS_SLOTS) | {"include/tuning.h": SETS_SLOTS + "\n"}
    files["main.cc"] += '#include "tuning.h" // IWYU pragma: keep\n'
    checkout.load(files)
    row = checkout.fix("--only", "main.cc")[CUT]
    assert row["repairs"] == [{"path": "main.cc", "adds": '#include "tuning.h"'}]


def test_a_heavy_header_is_narrowed_to_the_one_that_may_set_the_macro(checkout):
    checkout.load(pool('#include "tuning.h"', TESTS_SLOTS) | {"include/tuning.h": SETS_SLOTS + "\n"})
    row = checkout.fix("--apply", "--only", "main.cc")[CUT]
    assert (row["action"], row["verdict"]) == ("narrow", "proved")
    assert checkout.text("main.cc").startswith('#include "tuning.h"\n#include "pool.h"')


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('#ifndef A_H\n#define A_H\n#include "b.h"\nstatic_assert(sizeof(B) == f(1), ")");\n#endif', True),
        ("#if VERSION < 3\n#error too old\n#endif", True),
        ("#ifdef OLD\n#warning old\n#endif", True),
        ("#pragma GCC poison gets", True),
        ("namespace a::b {\nCOMPILE_ASSERT(N > 1, n);\n}", True),
        ("#define SAME(a, b) _Static_assert(a == b, #a)\nCHECK_SIZE(int);\n#undef SAME", True),
        ("typedef char int_is_4[sizeof(int) == 4 ? 1 : -1];", True),
        ("static inline void check_sizes(void) { BUILD_BUG_ON(N > 1); }", True),
        ("#pragma once", False),
        ("void check_sizes(void);", False),
        ("struct A { int a; };\nstatic_assert(sizeof(A) == 4);", False),
        ("#ifndef __linux__\n#error no\n#endif\n#define PAGE 4096", False),
    ],
)
def test_which_headers_hold_only_checks(text, expected):
    assert holds_only_checks(Outline(text.encode() + b"\n")) is expected


@pytest.mark.parametrize(("body", "stays"), [('static_assert(a == b, "")', True), ("int f(int = a)", False)])
def test_a_macro_of_any_name_may_be_a_check(checkout, body, stays):
    files = {
        "include/expect.h": f"#define SAME(a, b) {body}\n#define SIZE_IS(T, n) SAME(sizeof(T), n)\n",
        "include/lost.h": '#include "expect.h"\nPADDING\nSIZE_IS(int, 4);\n',
        "main.cc": '#include "lost.h"\nint main() {}\n',
    }
    checkout.load(files)
    assert (CUT not in checkout.fix("--only", "main.cc")) is stays


def test_checks_do_not_leave_the_build_with_the_header_that_includes_them(checkout):
    files = {
        "include/checks.h": 'static_assert(sizeof(int) == 4, "");\n',
        "include/lost.h": '#include "checks.h"\nPADDING\nint lost();\n',
        "main.cc": '#include "lost.h"\nint main() {}\n',
    }
    checkout.load(files)
    assert [*checkout.fix("--apply")] == [CUT]
    assert checkout.text("main.cc") == '#include "checks.h"\nint main() {}\n'
