"""Each kind of edit, from the load to the program."""

import pytest

pytestmark = pytest.mark.tools

HEAVY = "#pragma once\nPADDING\nnamespace shop {\nstruct Heavy { int weight; };\n}\n"
MAIN = '#include "a.h"\nint main() { return 7; }\n'


def verdict(row):
    return row["action"], row["verdict"]


def test_an_unused_include_is_removed_and_the_gain_is_exact(either):
    either.load(
        {
            "include/heavy.h": HEAVY,
            "include/a.h": '#pragma once\n#include "heavy.h"\nint a();\n',
            "main.cc": MAIN,
            "other.cc": '#include "a.h"\nint other() { return 1; }\n',
        },
        "-O2 -g",
    )
    each = len(either.text("include/heavy.h")) + len('#include "heavy.h"\n')
    row = either.fix("--limit", 1, "--patch", either.patch)["include/a.h", "include/heavy.h"]
    assert (*verdict(row), row["line"], row["saved_bytes"]) == ("remove", "proved", 2, 2 * each)
    totals = either.answer["totals"]
    assert totals["bytes_before"] - totals["bytes_after"] == 2 * each
    assert totals["units"] == 2 and totals["seconds_before"] > 0
    either.git_apply()
    assert either.text("include/a.h") == "#pragma once\nint a();\n"


def test_a_type_that_is_only_pointed_at_is_declared_and_its_user_includes_it(either):
    either.load(
        {
            "include/heavy.h": HEAVY,
            "include/a.h": '#pragma once\n#include "heavy.h"\n\n'
            "namespace shop {\n\nint weigh(const Heavy& it);\n\n}\n",
            "a.cc": '#include "a.h"\n\nint shop::weigh(const Heavy& it) { return it.weight; }\n',
            "main.cc": '#include "a.h"\nint main() { return &shop::weigh == nullptr; }\n',
        }
    )
    assert verdict(either.fix("--apply")["include/a.h", "include/heavy.h"]) == ("declare", "proved")
    assert either.text("include/a.h") == (
        "#pragma once\n\nnamespace shop {\n\nstruct Heavy;\n\nint weigh(const Heavy& it);\n\n}\n"
    )
    assert either.text("a.cc").startswith('#include "a.h"\n\n#include "heavy.h"\n\nint')
    assert either.status() == 0


def test_a_tag_is_declared_in_c(either):
    either.load(
        {
            "include/heavy.h": "#pragma once\nPADDING\nstruct heavy { int weight; };\n",
            "include/a.h": '#pragma once\n#include "heavy.h"\n\nint weigh(struct heavy *it);\n',
            "main.c": '#include "a.h"\nint main(void) { return weigh(0); }\n',
        },
        "-std=c99 -pedantic -Werror",
    )
    assert verdict(either.fix("--apply")["include/a.h", "include/heavy.h"]) == ("declare", "proved")
    assert either.text("include/a.h") == "#pragma once\n\nstruct heavy;\n\nint weigh(struct heavy *it);\n"


@pytest.mark.parametrize(
    ("heavy", "code", "light"),
    [
        ("algorithm", "inline void turn(int& a, int& b) { std::swap(a, b); }", "utility"),
        ("iostream", "void show(std::ostream& out);", "iosfwd"),
    ],
)
def test_a_standard_header_is_narrowed(either, heavy, code, light):
    either.load({"include/a.h": f"#pragma once\n#include <{heavy}>\n{code}\n", "main.cc": MAIN})
    rows = either.fix("--apply", "--exclude", "main.cc")
    assert verdict(rows["include/a.h", heavy]) == ("narrow", "proved")
    assert either.text("include/a.h") == f"#pragma once\n#include <{light}>\n{code}\n"


def test_a_header_of_the_project_is_narrowed_in_the_files_own_spelling(either):
    either.load(
        {
            "include/lib/light.h": "#pragma once\nenum Colour { red };\n",
            "include/lib/heavy.h": '#pragma once\n#include "light.h"\nPADDING\n',
            "include/a.h": "#pragma once\n#  include <lib/heavy.h>\nColour colour();\n",
            "main.cc": MAIN,
        }
    )
    assert verdict(
        either.fix("--apply", "--limit", 1, "--only", "a.h")["include/a.h", "include/lib/heavy.h"]
    ) == (
        "narrow",
        "proved",
    )
    assert either.text("include/a.h") == "#pragma once\n#  include <lib/light.h>\nColour colour();\n"


MOVABLE = {
    "include/heavy.h": HEAVY,
    "include/a.h": '#pragma once\n#include "heavy.h"\nconstexpr int a = 3;\n',
    "user.cc": '#include "a.h"\nint user() { return shop::Heavy{a}.weight; }\n',
    "main.cc": '#include "a.h"\nint user();\nint main() { return a + user(); }\n',
}


def test_an_include_moves_to_the_file_that_needs_it(either):
    either.load(MOVABLE)
    row = either.fix("--apply")["include/a.h", "include/heavy.h"]
    assert verdict(row) == ("move", "proved")
    assert row["repairs"] == [{"path": "user.cc", "adds": '#include "heavy.h"'}]
    assert either.status() == 6


def test_the_compilers_errors_alone_say_who_needs_it(either, unplanned):
    either.load(MOVABLE)
    row = either.fix("--apply")["include/a.h", "include/heavy.h"]
    assert (*verdict(row), [each["path"] for each in row["repairs"]]) == ("move", "proved", ["user.cc"])


def test_a_move_to_every_user_nets_nothing(checkout):
    checkout.load(MOVABLE, sources=["user.cc"])
    row = checkout.fix("--patch", checkout.patch)["include/a.h", "include/heavy.h"]
    assert (row["verdict"], row["saved_bytes"]) == ("rejected", 0)
    assert row["reason"].startswith("nets nothing") and "user.cc:2: error: " in row["reason"]
    assert checkout.patch.read_bytes() == b""


def test_a_needed_include_is_rejected_with_the_first_error(either):
    either.load(
        {
            "include/heavy.h": HEAVY,
            "include/a.h": '#include "heavy.h"\nextern shop::Heavy a[];\nint b = a->weight;\n',
            "main.cc": MAIN,
        }
    )
    row = either.fix("--only", "include/")["include/a.h", "include/heavy.h"]
    assert row["verdict"] == "rejected"
    assert "include/a.h:2: error: " in row["reason"] and "\n" not in row["reason"]


def test_the_ranking_follows_each_accepted_cut(checkout):
    """Two routes lead to heavy.h in main.cc, so the second line saves there only once the first has gone."""
    checkout.load(
        {
            "include/heavy.h": HEAVY,
            "include/a.h": '#include "heavy.h"\nconstexpr int a = 1;\n',
            "include/b.h": '#include "heavy.h"\nconstexpr int b = 1;\n',
            "main.cc": '#include "a.h"\n#include "b.h"\nint main() { return a + b; }\n',
            "other.cc": '#include "a.h"\nint other() { return a; }\n',
        }
    )
    rows = [row for row in checkout.fix().values() if row["verdict"] == "proved"]
    assert [(row["from"], row["action"]) for row in rows] == [
        ("include/a.h", "remove"),
        ("include/b.h", "remove"),
    ]
    assert sum(row["saved_bytes"] for row in rows) == checkout.answer["totals"]["saved_bytes"]


def test_one_bad_cut_in_a_batch_does_not_sink_the_others(checkout, unplanned):
    files = {f"include/h{n}.h": "#pragma once\nPADDING\n" + "/**/" * (9 - n) * 9 + "\n" for n in range(5)}
    files["include/h3.h"] += "#define FAST 1\n"
    files["main.cc"] = "".join(f'#include "h{n}.h"\n' for n in range(5)) + (
        "#ifndef FAST\n#define FAST 0\n#endif\nint main() { return FAST; }\n"
    )
    checkout.load(files)
    verdicts = {to: row["verdict"] for (_, to), row in checkout.fix("--apply").items()}
    assert verdicts == {f"include/h{n}.h": "rejected" if n == 3 else "proved" for n in range(5)}
    assert checkout.status() == 1


def test_a_file_keeps_a_header_whose_macro_it_has_a_fallback_for(checkout):
    source = "#include <limits.h>\n#ifndef CHAR_BIT\n#define CHAR_BIT 8\n#endif\nint bits = CHAR_BIT;\n"
    checkout.load({"main.c": source})
    row = checkout.fix()["main.c", "limits.h"]
    assert row["verdict"] == "rejected" and row["reason"].startswith("main.c uses CHAR_BIT")
