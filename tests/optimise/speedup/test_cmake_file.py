"""The file that `speedup` writes, in CMake's hands, and as the project changes under it."""

import pytest

from cmake_project import START, proved, reasons
from files import write

pytestmark = [pytest.mark.tools, pytest.mark.usefixtures("build_tools")]

ALL = ["a.cpp", "b.cpp", "c.cpp", "d.cpp", "main.cpp"]
HEAVY = (
    "#pragma once\n#include <stdio.h>\n#include <future>\n#include <random>\n#include <regex>\n"
    "enum { base = 10 };\n"
)


def grouped(sample, folder="fast"):
    return sorted(map(sorted, sample.groups(folder)))


def test_it_has_relative_paths_and_works_where_the_project_has_moved(sample):
    write(sample.root, {"inner/CMakeLists.txt": "project(inner CXX)\n"})
    sample.append("add_subdirectory(inner)")
    sample.speedup()
    assert str(sample.root.parent) not in sample.plan.read_text()
    sample.root = sample.root.rename(sample.root.with_name("elsewhere"))
    sample.build("fast", "speedup.cmake")
    assert (grouped(sample), sample.run("app", "fast")) == ([ALL], "33")


def test_sources_and_targets_may_come_and_go(sample, project):
    write(sample.root, {"x.cpp": "int x;\n", "y.cpp": "int y;\n", "new.cpp": "int fresh;\n"})
    sample.append("add_library(old SHARED x.cpp y.cpp)")
    assert len(proved(sample.speedup())) == 2
    (sample.root / "d.cpp").unlink()
    write(sample.root, {"CMakeLists.txt": START + "add_executable(app a.cpp b.cpp c.cpp new.cpp main.cpp)"})
    sample.build("fast", "speedup.cmake")
    assert (grouped(sample), sample.run("app", "fast")) == ([["a.cpp", "b.cpp", "c.cpp", "main.cpp"]], "33")
    sample.reload()
    checked = project.run("speedup", "--check", sample.plan)
    assert checked.status == 0 and "passed over: d.cpp" in checked.out


@pytest.mark.parametrize(
    "line",
    [
        "set_source_files_properties(b.cpp PROPERTIES COMPILE_DEFINITIONS OWN)",
        "set_source_files_properties(b.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)",
        "set_property(TARGET app PROPERTY SOURCES a.cpp $<1:b.cpp> c.cpp d.cpp main.cpp)",
    ],
)
def test_a_source_that_cmake_declines_is_explained_and_fails_a_check_of_an_older_plan(sample, project, line):
    sample.speedup()
    sample.append(line)
    sample.reload()
    checked = project.run("speedup", "--check", sample.plan)
    assert checked.status == 1 and "CMake no longer puts it into its group" in checked.out
    report = sample.speedup()
    assert [row["sources"] for row in report.rows if row["reason"]] == [["b.cpp"]]
    sample.configure("fast", "-DCMAKE_PROJECT_INCLUDE=speedup.cmake")
    assert grouped(sample) == [["a.cpp", "c.cpp", "d.cpp", "main.cpp"]]


@pytest.mark.parametrize(
    "own_property",
    ["OBJECT_DEPENDS ${CMAKE_SOURCE_DIR}/shared.h", "COMPILE_OPTIONS $<$<CXX_COMPILER_ID:MSVC>:/bigobj>"],
)
def test_a_property_of_the_first_source_that_changes_no_flag_keeps_only_that_source_apart(
    sample, own_property
):
    sample.append(f"set_source_files_properties(a.cpp PROPERTIES {own_property})")
    [refused] = [row for row in sample.speedup().rows if row["reason"]]
    assert refused["sources"] == ["a.cpp"] and "properties of its own" in refused["reason"]
    sample.build("fast", "speedup.cmake")
    assert (grouped(sample), sample.run("app", "fast")) == ([ALL[1:]], "33")


def test_sources_with_the_same_flags_of_their_own_keep_them_in_a_group(sample):
    write(sample.root, {name: f"int {name[0]}() {{ return OWN; }}\n" for name in ("a.cpp", "b.cpp")})
    sample.append("set_source_files_properties(a.cpp b.cpp PROPERTIES COMPILE_DEFINITIONS OWN=100)")
    sample.speedup()
    sample.build("fast", "speedup.cmake")
    assert (grouped(sample), sample.run("app", "fast")) == ([ALL[:2], ALL[2:]], "211")


def test_two_targets_of_one_folder_group_a_shared_source_each_in_its_own_way(sample):
    write(sample.root, {"other.cpp": '#include "shared.h"\nint a();\nint main() { printf("%d", a()); }\n'})
    sample.append("add_executable(other a.cpp other.cpp)")
    sample.speedup()
    sample.build("fast", "speedup.cmake")
    assert grouped(sample) == [ALL, ["a.cpp", "other.cpp"]]
    assert (sample.run("app", "fast"), sample.run("other", "fast")) == ("33", "11")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cxx20_is_grouped_though_cmake_scans_it_for_modules(sample, new_compilers, compiler):
    sample.options += (f"-DCMAKE_CXX_COMPILER={new_compilers / compiler}", "-DCMAKE_CXX_STANDARD=20")
    sample.speedup()
    sample.build("fast", "speedup.cmake")
    assert (grouped(sample), sample.run("app", "fast")) == ([ALL], "33")


def test_the_builds_own_settings_and_project_include_are_kept(sample):
    write(sample.root, {"own.cmake": "add_compile_definitions(FROM_INCLUDE=1)\n"})
    sample.append("if(NOT NEEDED)\nmessage(FATAL_ERROR unset)\nendif()")
    sample.options += ("-DNEEDED=ON", "-DCMAKE_PROJECT_INCLUDE=own.cmake")
    report = sample.speedup()
    assert len(proved(report)) == 1 and "include() it from" in report.notes[-1]


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_targets_share_a_precompiled_header_that_a_source_it_would_change_does_not_get(sample, compiler):
    users = {
        f"use{number}.cpp": f'#include "shared.h"\nint use{number}() {{ return base; }}\n'
        for number in range(4)
    }
    own_name = '#define base other\n#include "shared.h"\nint c() { return other; }\n'
    write(sample.root, users | {"shared.h": HEAVY + "/*" + "long " * 99_999 + "*/\n", "c.cpp": own_name})
    write(sample.root, {"in_c.c": "int in_c;\n", "mixed.cpp": '#include "shared.h"\n'})
    sample.append(f"add_library(users STATIC {' '.join(users)})\nadd_library(mixed STATIC in_c.c mixed.cpp)")
    sample.options += (f"-DCMAKE_CXX_COMPILER={compiler}",)
    report = sample.speedup(use="pch")
    users_of = {row["target"]: row["sources"] for row in proved(report, "pch")}
    assert users_of["users"] == [*users] and report.totals["precompiled_headers"] == 1
    assert "c.cpp" not in users_of["app"] or "shared.h" not in proved(report, "pch")[0]["headers"]
    assert "REUSE_FROM users" in sample.plan.read_text()
    assert "warning" not in sample.build("fast", "speedup.cmake")
    assert sample.run("app", "fast") == "32"
    assert not sample.reload().speedup(check=sample.plan).totals["failed"]


def test_a_check_finds_what_a_precompiled_header_changes_or_hides(sample):
    write(
        sample.root,
        {"shared.h": "#pragma once\n#include <stdio.h>\nenum { base };\ninline void f() { int n; }\n"},
    )
    sample.append("target_compile_options(app PRIVATE -Wall)")
    sample.speedup()
    sample.write_plan("incgraph_precompile(app CXX shared.h FOR a.cpp b.cpp)")
    report = sample.reload().speedup(check=sample.plan)
    assert report.totals["failed"] and "a warning would be lost: shared.h:4" in reasons(report)


def test_a_cxx_header_is_not_forced_into_the_c_sources_of_its_target(sample):
    write(sample.root, {"plain.c": "int class;\n"})
    sample.append("target_sources(app PRIVATE plain.c)")
    sample.speedup()
    sample.write_plan("incgraph_precompile(app CXX <cstdio> FOR a.cpp b.cpp)")
    sample.build("fast", "speedup.cmake")
    [row] = proved(sample.reload().speedup(check=sample.plan), "pch")
    assert (row["sources"], row["headers"], sample.run("app", "fast")) == (ALL[:2], ["<cstdio>"], "33")
