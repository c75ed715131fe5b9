"""`split` on small projects, whose patches are then applied, built and run."""

import subprocess

import pytest

from cmake_project import START, CMakeProject
from declarations.kit import load
from incgraph.optimise.editing.checks import PatchChecker
from incgraph.optimise.split.includers import IncluderPlanner
from repositories import commit, git
from scenario import pick

pytestmark = [pytest.mark.tools, pytest.mark.usefixtures("own_cache")]

LICENCE = "// Copyright 2026 The Kit Authors.\n// Licensed under the MIT licence.\n"
UTIL = f"""{LICENCE}//
// All sorts of helpers.

#ifndef KIT_UTIL_H_
#define KIT_UTIL_H_

#include <assert.h>
#include <string.h>

#include "shape.h"

namespace kit {{

/* How long a text is,
   without its end. */
inline int text_length(const char* text) {{
  assert(text);
  return strlen(text);
}}

namespace detail {{
inline int area_factor() {{ return 2; }}
}}  // namespace detail

// Twice the area.
inline int double_area(Shape shape) {{ return detail::area_factor() * shape.area; }}

#ifdef _WIN32
int clock_ticks(void* handle);
#else
int clock_ticks();
#endif

}}  // namespace kit

#endif  // KIT_UTIL_H_
"""
TEXT_PART = f"""{LICENCE}
#ifndef KIT_UTIL_TEXT_H_
#define KIT_UTIL_TEXT_H_

#include <assert.h>
#include <string.h>

namespace kit {{

/* How long a text is,
   without its end. */
inline int text_length(const char* text) {{
  assert(text);
  return strlen(text);
}}

}}  // namespace kit

#endif  // KIT_UTIL_TEXT_H_
"""
CODE = {
    "text1": 'return kit::text_length("one");',
    "text2": 'return kit::text_length("three");',
    "area1": "return kit::double_area({4});",
    "area2": "return kit::double_area({5});",
    "ticks": "return kit::clock_ticks();",
    "leans": 'return strlen("on an include") + Shape{1}.area;',
}
FILES = {
    f"src/{name}.cpp": f'#include "util.h"\n\nint {name}() {{ {code} }}\n' for name, code in CODE.items()
} | {
    "include/util.h": UTIL,
    "include/shape.h": "#pragma once\nstruct Shape { int area; };\n",
    "include/middle.h": '#pragma once\n#include "util.h"\nint ' + "(), ".join(CODE) + "();\n",
    "src/util.cpp": '#include "util.h"\nint kit::clock_ticks() { return 7; }\n',
    "src/main.cpp": '#include <stdio.h>\n#include "middle.h"\n'
    f'int main() {{ printf("%d", kit::text_length("x") + {"() + ".join(CODE)}()); }}\n',
    "CMakeLists.txt": f"{START}file(GLOB all src/*.cpp)\nadd_executable(app ${{all}})\n"
    "target_include_directories(app PRIVATE include)\ninstall(FILES include/util.h DESTINATION include)\n",
    ".gitignore": "build/\n*.patch\n",
}
THREE_HELPERS = "#pragma once\n" + "".join(f"int {name}(void);\n" for name in ("alpha", "beta", "gamma"))


def users_of(*names, extra=""):
    return {
        f"{name}.c": f'#include "h.h"\nint use_{name}(void) {{ return {name}(){extra}; }}\n' for name in names
    }


def small(project, header=THREE_HELPERS, **more):
    files = users_of("alpha", "beta", "gamma") | {f"{name}.c": text for name, text in more.items()}
    return load(project, files | {"h.h": header}, "gcc")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_patch_applies_and_leaves_the_program_the_same_and_ninja_agrees(project, compiler):
    sample = CMakeProject(project.folder / "my kit", FILES, "-GNinja", f"-DCMAKE_CXX_COMPILER={compiler}")
    sample.build()
    before = sample.run("app", "build")
    commit(sample.root, {})
    found = sample.load(project.database, project.name).split("util.h", patch=sample.root / "split.patch")
    assert pick(found.rows, "part names verdict") == [
        ("include/util_text.h", ["kit::text_length"], "proved"),
        ("include/util_area.h", ["kit::detail::area_factor", "kit::double_area"], "proved"),
        ("include/util_clock.h", ["kit::clock_ticks"], "proved"),
    ]
    assert "add these to the list of installed headers: util_text.h, " in str(found.notes)
    assert git(sample.root, "status", "--short") == ""

    git(sample.root, "apply", "split.patch")
    assert (sample.root / "include/util_text.h").read_text() == TEXT_PART
    assert "All sorts of helpers" in (sample.root / "include/util.h").read_text()
    assert "util" not in (sample.root / "src/leans.cpp").read_text()
    sample.build()
    assert sample.run("app", "build") == before
    for row in found.rows:
        (sample.root / row["part"]).touch()
        planned = subprocess.run(["ninja", "-n"], cwd=sample.root / "build", capture_output=True, text=True)
        assert planned.stdout.count("Building") == row["units"]
        sample.build()
    assert (found.totals["rebuilt_before"], found.totals["rebuilt_after"]) == (4 * 8, 4 + 3 + 3 + 2)


def test_the_parts_follow_the_edits_that_git_knows(project):
    """Without them, any two of the three helpers could share a part."""
    commit(project.folder, {"h.h": THREE_HELPERS})
    for number in range(3):
        header = THREE_HELPERS.replace("beta(void);", f"beta(void); /* {number} */")
        commit(project.folder, {"h.h": header})
    commit(project.folder, {"h.h": (header := header.replace("int alpha", "/* The first. */\nint alpha"))})
    answer = small(project, header).json("split", "h.h", "--parts", 2)
    assert pick(answer["rows"], "names edits") == [(["alpha", "gamma"], 1), (["beta"], 3)]
    assert pick([answer["totals"]], "basis rebuilt_before rebuilt_after") == [("history", 12, 5)]


@pytest.mark.parametrize(
    ("header", "reason"),
    [
        ("#pragma once\nstruct all { int alpha, beta; };\n", "it is one declaration, all"),
        ("#pragma once\nint alpha(void), beta(void), gamma(void);\n", "on one line"),
        (THREE_HELPERS.removeprefix("#pragma once\n"), "no include guard"),
        ("/* Generated by a script. */\n" + THREE_HELPERS, "it is generated"),
    ],
)
def test_a_header_that_cannot_be_split_is_left_with_the_reason(project, header, reason):
    [row] = small(project, header).json("split", "h.h", "--apply")["rows"]
    assert (row["verdict"], reason in row["reason"]) == ("rejected", True)
    assert (project.folder / "h.h").read_text() == header


def test_a_split_that_would_not_pay_says_why(project):
    files = users_of("alpha", "beta", "gamma", extra=" + alpha() + beta() + gamma()")
    [row] = load(project, files | {"h.h": THREE_HELPERS}, "gcc").json("split", "h.h")["rows"]
    assert row["reason"].endswith("spare 0% of the rebuilds: the same units need most of its declarations")


def test_what_another_configuration_needs_is_kept(project):
    header = (
        THREE_HELPERS + "#ifdef _WIN32\nint handle(void);\n#endif\nint checked(void);\nint spare(void);\n"
    )
    windows = '#include "h.h"\n#ifdef _WIN32\nint f(void) { return handle() + beta(); }\n#endif\n'
    asserting = '#include <assert.h>\n#include "h.h"\nvoid f(void) { assert(checked()); }\n'
    load(
        project,
        users_of("alpha", "beta", "gamma") | {"h.h": header, "w.c": windows, "a.c": asserting},
        "gcc -DNDEBUG",
    )
    assert set(project.rows("split", "h.h", "--apply", keys="verdict")) == {"proved"}
    command = "gcc -D_WIN32 -Werror=implicit-function-declaration -fsyntax-only w.c a.c"
    subprocess.run(command.split(), cwd=project.folder, check=True)
    assert '"h.h"' not in (project.folder / "w.c").read_text()


def test_a_use_that_the_plan_misses_is_caught_by_the_proof(project, monkeypatch):
    """Without the macro, the source still compiles, to other code."""
    needed = IncluderPlanner.needed_blocks
    monkeypatch.setattr(
        IncluderPlanner,
        "needed_blocks",
        lambda self, path: set() if path.endswith("quiet.c") else needed(self, path),
    )
    quiet = '#include "h.h"\n#ifdef FAST\nint speed = 2;\n#endif\n'
    answer = small(project, THREE_HELPERS + "#define FAST\n", quiet=quiet).json("split", "h.h", "--apply")
    assert set(pick(answer["rows"], "verdict")) == {"proved"}
    assert "quiet.c gets the whole header, since otherwise" in str(answer["notes"])
    assert (project.folder / "quiet.c").read_text() == quiet


def test_moved_text_must_stay_the_same_even_if_no_code_is_made_of_it(project):
    """`__COUNTER__` depends on which parts have been read before."""
    header = "#pragma once\n" + "".join(
        f"int {name}(void); static inline int {name}_id(void) {{ return __COUNTER__; }}\n"
        for name in ("alpha", "beta", "gamma")
    )
    answer = small(project, header).json("split", "h.h", "--apply")
    assert "the preprocessed code of h.h changes in beta.c" in str(answer["notes"])
    keep_it = ['"h.h"' in (project.folder / f"{name}.c").read_text() for name in ("alpha", "beta", "gamma")]
    assert keep_it == [False, True, True]


def test_c_linkage_crlf_and_a_missing_last_line_end_are_kept(project):
    header = (
        '/* (c) Kit */\n#ifndef H_H\n#define H_H\n#ifdef __cplusplus\nextern "C" {\n#endif\n'
        f"{THREE_HELPERS.removeprefix('#pragma once')}#ifdef __cplusplus\n}}\n#endif\n#endif"
    )
    small(project, header.replace("\n", "\r\n")).json("split", "h.h", "--apply")
    expected = (
        header.replace("H_H", "H_H_BETA").replace("int alpha(void);\n", "").replace("int gamma(void);\n", "")
    )
    assert (project.folder / "h_beta.h").read_bytes() == (expected + "\n").replace("\n", "\r\n").encode()


def test_an_includer_that_is_excluded_keeps_the_header(project):
    small(project, delta='#include "h.h"\n').json("split", "h.h", "--apply", "--exclude", "beta.c")
    assert ['"h.h"' in (project.folder / f"{name}.c").read_text() for name in ("alpha", "beta")] == [
        False,
        True,
    ]


def test_a_run_that_ends_early_writes_nothing(project, monkeypatch):
    patch = project.write({"split.patch": "an earlier one"}) / "split.patch"
    answer = small(project).json("split", "h.h", "--budget", 0, "--patch", patch, "--apply")
    assert set(pick(answer["rows"], "verdict reason")) == {("untried", "the budget ended")}
    assert "was left as it is" in answer["warnings"][0]

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(PatchChecker, "run", interrupt)
    assert project.run("split", "h.h", "--apply").status == 130
    assert (patch.read_text(), sorted(path.name for path in project.folder.glob("*.h"))) == (
        "an earlier one",
        ["h.h"],
    )
