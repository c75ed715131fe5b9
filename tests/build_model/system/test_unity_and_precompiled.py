"""Unity builds and precompiled headers, as CMake, Meson and makefiles write them."""

import json
import os
import re
import shutil
import subprocess

import pytest

from files import write
from repositories import commit

pytestmark = pytest.mark.tools

BIG = "#pragma once\n/*" + " big" * 5000 + "*/\n"
SPARE = "#pragma once\n/*" + " spare" * 500 + "*/\n"
CODE = {
    ".gitignore": "out\n",
    "big.h": BIG,
    "spare.h": SPARE,
    "pch/all.h": '#ifndef ALL\n#define ALL\n#include "../big.h"\n#include "../spare.h"\n#endif\n',
    "table.c": "1, 2, 3\n",
    "a.cpp": '#include "big.h"\nint table[] = {\n#include "table.c"\n};\n',
    "b.cpp": '#include "big.h"\nint b;\n',
    "main.cpp": '#include "big.h"\nint main() {}\n',
    "tool.cpp": '#include "big.h"\nint main() {}\n',
}
APP = ["a.cpp", "b.cpp", "main.cpp"]
CMAKE = """
cmake_minimum_required(VERSION 3.20)
project(shop CXX)
enable_testing()
add_executable(app a.cpp b.cpp main.cpp)
add_executable(tool tool.cpp)
add_test(NAME smoke COMMAND app)
"""
BATCH = "set_target_properties(app PROPERTIES UNITY_BUILD ON)\n"
GROUP = """
set_target_properties(app PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(a.cpp b.cpp main.cpp PROPERTIES UNITY_GROUP "the-app")
"""
PRECOMPILE = "target_precompile_headers(app PRIVATE pch/all.h)\n"
REUSE = PRECOMPILE + "target_precompile_headers(tool REUSE_FROM app)\n"
MESON = """
project('shop', 'cpp')
test('smoke', executable('app', 'a.cpp', 'b.cpp', 'main.cpp', {}))
executable('tool', 'tool.cpp')
"""
UNITY_BUILDS = {
    "batch": {"CMakeLists.txt": CMAKE + BATCH},
    "group": {"CMakeLists.txt": CMAKE + GROUP},
    "meson": {"meson.build": MESON.format("override_options: ['unity=on']")},
}
PRECOMPILING_BUILDS = {
    "cmake": {"CMakeLists.txt": CMAKE + PRECOMPILE},
    "reuse": {"CMakeLists.txt": CMAKE + REUSE},
    "unity": {"CMakeLists.txt": CMAKE + PRECOMPILE + BATCH},
    "meson": {"meson.build": MESON.format("cpp_pch: 'pch/all.h'")},
}
both_loads = pytest.mark.parametrize("options", [[], ["--exact"]], ids=["scan", "exact"])


def configure(project, files, compiler="g++", out="out"):
    root = commit(project.folder.resolve() / "shop", CODE | files)
    command = ["cmake", "-B", out, "-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    command = ["meson", "setup", out] if "meson.build" in files else command
    subprocess.run(command, cwd=root, check=True, capture_output=True, env=os.environ | {"CXX": compiler})
    return root


def load(project, root, *options, out="out"):
    outcome = project.run("load", root / out, "--root", root, *options)
    assert outcome.status == 0, outcome.err


def costs(project):
    return dict(project.rows("hotspots", "--by", "cost", keys="path cost"))


def expanded(project):
    return project.json("cuts")["totals"]["expanded"]


@both_loads
@pytest.mark.parametrize("system", UNITY_BUILDS)
def test_the_members_of_a_unity_file_are_sources_of_its_target(project, system, options):
    root = configure(project, UNITY_BUILDS[system])
    subprocess.run(["ninja", "-C", root / "out"], check=True, capture_output=True)
    load(project, root, *options)
    [unity] = project.cypher("MATCH (file:Source {graph: $graph, role: 'unity-file'}) RETURN file")
    members = project.cypher("MATCH (file:Source {graph: $graph, role: 'unity-member'}) RETURN file")
    assert {row["file"]["path"]: (row["file"]["targets"], row["file"]["objects"]) for row in members} == {
        path: (["app"], unity["file"]["objects"]) for path in APP
    }
    assert project.rows("hotspots") == ["big.h", "table.c", "pch/all.h", "spare.h"]
    assert costs(project)["big.h"] == 2 * len(BIG)
    code = sum(len(CODE[path]) for path in [*APP, "tool.cpp", "table.c"])
    assert expanded(project) == code + 2 * len(BIG) + unity["file"]["bytes"]
    assert project.rows("cuts", keys="from to") == [("tool.cpp", "big.h"), ("a.cpp", "table.c")]

    impact = project.json("impact", "b.cpp")
    assert "rebuilds 3 of the 4 sources of the build (75.0%), compiled into 1 object" in impact["notes"][0]
    assert impact["totals"]["seconds"] > 0
    assert project.rows("impact", "b.cpp", "--by", "target", keys="target") == ["app"]
    assert project.rows("impact", "b.cpp", "--by", "binary", keys="target") == ["app"]
    assert project.rows("impact", "table.c", "--depth", 1, "--by", "test", keys="test") == ["smoke"]


@both_loads
def test_a_build_outside_the_root_counts_the_same(project, options):
    root = configure(project, PRECOMPILING_BUILDS["unity"], out="../elsewhere")
    load(project, root, *options, out="../elsewhere")
    assert project.rows("impact", "table.c", "--by", "binary", keys="target") == ["app"]
    assert set(APP) < set(project.rows("impact", "big.h", "--sources"))
    assert costs(project)["big.h"] == 2 * len(BIG)


def test_a_member_that_another_target_compiles_alone_is_counted_there_too(project):
    root = configure(project, {"CMakeLists.txt": CMAKE + BATCH + "add_library(part b.cpp)\n"})
    load(project, root, "--exact")
    assert costs(project)["big.h"] == 3 * len(BIG)
    assert sorted(project.rows("impact", "big.h", "--by", "target", keys="target")) == ["app", "part", "tool"]
    assert project.cypher("MATCH (g:Graph {name: $graph}) RETURN g.objects AS objects") == [{"objects": 3}]


@both_loads
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("system", PRECOMPILING_BUILDS)
def test_a_precompiled_header_counts_once_and_still_rebuilds_its_users(project, system, compiler, options):
    load(project, configure(project, PRECOMPILING_BUILDS[system], compiler), *options)
    readers = 1 if system == "reuse" else 2
    assert (costs(project)["big.h"], costs(project)["spare.h"]) == (readers * len(BIG), len(SPARE))
    assert 0 < expanded(project) - readers * len(BIG) - len(SPARE) < 1500
    rebuilt = project.json("impact", "spare.h", "--by", "binary")
    assert [row["target"] for row in rebuilt["rows"]] == (["app", "tool"] if system == "reuse" else ["app"])
    assert rebuilt["totals"]["rebuilt_objects"] == {"reuse": 5, "unity": 2}.get(system, 4)
    assert system != "meson" or "3 of the 4 sources" in rebuilt["notes"][0]
    assert not any("cmake_pch" in path for path in project.rows("hotspots") + project.rows("pch"))
    cuts = {(tail, head): size for tail, head, size in project.rows("cuts", keys="from to saved_bytes")}
    assert cuts["pch/all.h", "spare.h"] == len(SPARE)
    assert ("pch/all.h", "big.h") not in cuts


def test_whatif_says_which_sources_would_read_a_file_that_is_no_longer_precompiled(project):
    load(project, configure(project, PRECOMPILING_BUILDS["meson"]), "--exact")
    answer = project.json("whatif", "--remove", "pch/all.h:big.h")
    saved = {row["path"]: row["saved_bytes"] for row in answer["rows"]}
    assert saved == {"pch/all.h": len(BIG)} | dict.fromkeys(APP, -len(BIG))
    assert (answer["totals"]["saved_bytes"], answer["totals"]["sources"]) == (-2 * len(BIG), 1)
    assert answer["notes"][1].startswith(f"But 3 sources would gain {3 * len(BIG):,} bytes")


@both_loads
@pytest.mark.parametrize("system", ["cmake", "unity", "meson"])
@pytest.mark.parametrize("changed", ["spare.h", "b.cpp"])
def test_review_counts_as_the_loads_of_both_ends_do(project, system, changed, options):
    root = configure(project, PRECOMPILING_BUILDS[system] | {"new.h": "int fresh();\n" * 50})
    load(project, root, *options)
    before = expanded(project)
    commit(root, {changed: CODE[changed] + '#include "new.h"\n'})
    load(project, root, *options)
    review = project.json("review", "HEAD~1..HEAD")
    assert (review["totals"]["bytes_before"], review["totals"]["bytes_after"]) == (before, expanded(project))
    assert [(row["to"], row["bytes"]) for row in review["rows"] if row["line"]] == [("new.h", 650)]
    assert [row["change"] for row in review["rows"]] == ["added", "edited"]


@pytest.mark.parametrize("system", ["cmake", "meson"])
def test_fix_saves_a_precompiled_file_once_and_nothing_in_its_users(project, system):
    files = {"big.h": BIG + '#include "unused.h"\n', "unused.h": SPARE + "int unused();\n"}
    root = configure(project, PRECOMPILING_BUILDS[system] | files | {"tool.cpp": "int main() {}\n"})
    load(project, root, "--exact")
    rows = project.json("fix")["rows"]
    [proved] = [row for row in rows if row["to"] == "unused.h"]
    assert proved["verdict"] == "proved", proved["reason"]
    assert proved["saved_bytes"] == len(files["unused.h"]) + len('#include "unused.h"\n')
    assert not [row for row in rows if row["to"] == "big.h"]


MAKE = "g++ -x c++-header -c pch/all.h -o "


@pytest.mark.parametrize(
    ("maker", "user", "first_line", "readers"),
    [
        (MAKE + "out/app.gch/c++", "g++ -include out/app", "", 1),
        (MAKE + "pch/all.h.gch", "g++ -include pch/all.h", "", 1),
        (MAKE + "pch/all.h.gch", "g++", '#include "pch/all.h"\n', 1),
        (MAKE + "pch/all.h.gch", "g++", '#include "spare.h"\n#include "pch/all.h"\n', 3),
        (MAKE + "pch/all.h.gch", "clang++", '#include "pch/all.h"\n', 3),
        (MAKE + "pch/all.h.gch", "gcc -x c -include pch/all.h", "", 3),
        ("g++ -c table.c", "g++ -include pch/all.h", "", 3),
        (
            "cl /c /Ycpch/all.h /Fpall.pch stdafx.cpp",
            "cl /Yupch/all.h /Fpall.pch",
            '#include "pch/all.h"\n',
            1,
        ),
    ],
    ids=["qmake", "forced", "first include", "second include", "clang", "other language", "not built", "cl"],
)
def test_only_a_unit_that_gets_the_precompiled_form_is_spared(project, maker, user, first_line, readers):
    root = project.folder.resolve()
    [source] = [word for word in maker.split() if word in ("pch/all.h", "table.c", "stdafx.cpp")]
    commands = {source: maker} | {path: f"{user} -c {path}" for path in APP}
    entries = [{"directory": str(root), "file": path, "command": text} for path, text in commands.items()]
    files = CODE | {path: first_line + CODE[path] for path in APP} | {"stdafx.cpp": '#include "pch/all.h"\n'}
    write(root, files | {"compile_commands.json": json.dumps(entries)})
    load(project, root, out="compile_commands.json")
    assert costs(project)["big.h"] == readers * len(BIG)


def test_a_written_file_that_includes_sources_is_no_unity_file(project):
    root = project.folder.resolve()
    entry = {"directory": str(root), "file": "unity.cpp", "command": "g++ -c unity.cpp"}
    files = {
        "unity.cpp": '#include "a.cpp"\n#include "b.cpp"\n',
        "compile_commands.json": json.dumps([entry]),
    }
    load(project, write(root, CODE | files), out="compile_commands.json")
    assert project.rows("impact", "big.h", "--sources") == ["unity.cpp"]


@pytest.mark.parametrize(
    ("compiler", "user", "start"),
    [
        ("g++", "g++ -include pch/all.h -include empty.h", ""),
        ("g++", "g++ -include empty.h -include pch/all.h", ""),
        ("g++", "g++ -imacros empty.h -include pch/all.h", ""),
        ("g++", "g++ -include empty.h", '#include "pch/all.h"\n'),
        ("g++", "g++", 'int early;\n#include "pch/all.h"\n'),
        ("g++", "g++", '/* A\nlicence. */\n#define OWN \\\n 1 // One.\n#include "pch/all.h"\n'),
        ("clang++", "clang++ -include empty.h -include pch/all.h", ""),
        ("clang++", "clang++ -imacros empty.h -include pch/all.h", ""),
        ("clang++", "clang++ -include empty.h -include-pch pch/all.h.gch", ""),
        ("clang++", "./c++", '#include "pch/all.h"\n'),
    ],
)
def test_a_precompiled_header_counts_just_where_the_compiler_uses_it(project, compiler, user, start):
    root = project.folder.resolve()
    commands = {
        "pch/all.h": f"{compiler} -x c++-header -c pch/all.h -o pch/all.h.gch",
        "b.cpp": f"{user} -c b.cpp",
    }
    entries = [{"directory": str(root), "file": path, "command": text} for path, text in commands.items()]
    write(root, CODE | {"empty.h": "", "b.cpp": start, "compile_commands.json": json.dumps(entries)})
    (root / "c++").symlink_to(shutil.which(compiler))
    subprocess.run(commands["pch/all.h"].split(), cwd=root, check=True)
    listing = subprocess.run(
        [*commands["b.cpp"].split(), "-H", "-v"], cwd=root, check=True, capture_output=True
    )
    is_used = bool(re.search(rb"(?m)^! .*all.h.gch|-cc1 .* -include-pch ", listing.stderr))
    load(project, root, out="compile_commands.json")
    [unit] = project.cypher("MATCH (u:Unit {graph: $graph, source: 'b.cpp'}) RETURN u.precompiled AS header")
    assert unit["header"] == ("pch/all.h" if is_used else None)


@both_loads
def test_every_share_of_a_unity_build_is_of_its_own_sources(project, options):
    only_b = {"b.cpp": CODE["b.cpp"] + '#include "spare.h"\n'}
    load(project, configure(project, UNITY_BUILDS["batch"] | only_b), *options)
    answer = project.json("impact", "spare.h")
    assert "3 of the 4 sources of the build (75.0%)" in answer["notes"][0]
    assert (answer["totals"]["sources"], answer["totals"]["sources_share"]) == (3, 0.75)
    assert project.rows("impact", "spare.h", "--by", "target", keys="target sources share") == [
        ("app", 3, 0.75)
    ]
    assert (".", 3, 0.75) in project.rows("impact", "spare.h", "--by", "dir", keys="dir sources share")
    assert project.rows("pch", keys="path sources share") == [("big.h", 4, 1.0)]
