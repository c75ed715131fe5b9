"""Each way in which a group changes a program is a target of one project, with two sources that clash.

The tests show that the two do change the program in a group, that the proof rejects that group, and that the
plan which `speedup` finds groups other sources and leaves the program the same.
"""

import re
import shutil
from typing import NamedTuple

import pytest

from cmake_project import START, CMakeProject, proved

pytestmark = pytest.mark.tools


class Hazard(NamedTuple):
    first: str
    second: str  # It defines `int second(void)`, whose value is printed.
    headers: tuple = ()
    suffix: str = "cpp"
    in_library: bool = False
    between: str = ""  # A source that is linked between the two.
    main: str = ""


def says(word):
    return f'#include <stdio.h>\nstatic int said_{word} = puts("{word}");\n'


HAZARDS = {
    "macro": Hazard("#define FAST 1\n", "int second() {\n#ifdef FAST\nreturn 1;\n#endif\nreturn 0; }"),
    "macro_from_header": Hazard(
        '#include "fast.h"\n',
        "int second() {\n#ifdef FAST\nreturn 1;\n#endif\nreturn 0; }",
        [("fast.h", "#define FAST 1\n")],
    ),
    "ndebug": Hazard(
        "#define NDEBUG\n#include <assert.h>\n",
        "#include <assert.h>\nint second() { int n = 0; assert(++n); return n; }",
    ),
    "pack": Hazard("#pragma pack(1)\n", "struct S { char c; int n; };\nint second() { return sizeof(S); }"),
    "counter": Hazard("int first() { return __COUNTER__; }", "int second() { return __COUNTER__; }"),
    "feature_macro": Hazard(
        "#include <string.h>\n",
        "#define _GNU_SOURCE\n#include <string.h>\n"
        "int second(void) { char text[99]; return sizeof strerror_r(2, text, 99); }",
        suffix="c",
    ),
    "configuring_macro": Hazard(
        '#include "pool.h"\n',
        '#define SLOTS_WANTED\n#include "pool.h"\nint second() { return slots; }',
        [
            (
                "pool.h",
                "#pragma once\n#ifdef SLOTS_WANTED\nenum { slots = 64 };\n#else\nenum { slots };\n#endif\n",
            )
        ],
    ),
    "overload": Hazard(
        "static int pick(int) { return 1; }\nint first() { return pick(0); }",
        "static int pick(long) { return 2; }\nint second() { return pick(0); }",
    ),
    "using_directive": Hazard(
        "namespace other { inline int choose(int) { return 1; } }\nusing namespace other;\n",
        "int choose(long) { return 2; }\nint second() { return choose(0); }",
    ),
    "static_in_header": Hazard(
        '#include "count.h"\nint first() { return ++count; }',
        '#include "count.h"\nint first();\nint second() { first(); return ++count; }',
        [("count.h", "#pragma once\nstatic int count;\n")],
    ),
    "tentative_static": Hazard(
        "static int total;\nint first(void) { return ++total; }",
        "static int total;\nint first(void);\nint second(void) { first(); return ++total; }",
        suffix="c",
    ),
    "same_guard": Hazard(
        '#include "one.h"\n',
        '#include "two.h"\n#ifndef LIMIT\n#define LIMIT 0\n#endif\nint second() { return LIMIT; }',
        [
            ("one.h", "#ifndef GUARD\n#define GUARD\n#endif\n"),
            ("two.h", "#ifndef GUARD\n#define GUARD\n#define LIMIT 9\n#endif\n"),
        ],
    ),
    "initialiser_order": Hazard(
        says("first"), says("second") + "int second() { return 0; }", between=says("between")
    ),
    "constructor_attribute": Hazard(
        says("first"),
        '#include <stdio.h>\n__attribute__((constructor)) static void early() { puts("second"); }\n'
        "int second() { return 0; }",
    ),
    "library_initialiser": Hazard(says("first"), "int second() { return 0; }", in_library=True),
    "library_wants_more": Hazard(
        "int nowhere();\nint first() { return nowhere(); }", "int second() { return 0; }", in_library=True
    ),
    "library_defines_twice": Hazard(
        "int hook() { return 1; }",
        "int hook();\nint second() { return hook(); }",
        in_library=True,
        main="int hook() { return 2; }",
    ),
    "same_static": Hazard(
        "static const int kSignature = 1;\nconst int* first() { return &kSignature; }",
        "static const int kSignature = 2;\nint second() { const int* p = &kSignature; return *p; }",
    ),
    "anonymous_namespace": Hazard(
        "namespace { struct Helper { int n; }; }\nint first() { return sizeof(Helper); }",
        "namespace { struct Helper { char c; }; }\nint second() { return sizeof(Helper); }",
    ),
    "no_guard": Hazard(
        '#include "bare.h"\n',
        '#include "bare.h"\nint second() { return sizeof(Bare); }',
        [("bare.h", "struct Bare {};\n")],
    ),
    "named_by_line": Hazard(
        '#include "unique.h"\nUNIQUE(__LINE__);',
        '#include "unique.h"\nUNIQUE(__LINE__);\nint second() { return 0; }',
        [("unique.h", "#pragma once\n#define JOIN(n) struct at_##n {}\n#define UNIQUE(n) JOIN(n)\n")],
    ),
    "gains_warning": Hazard(
        "static int depth;\nint first() { return ++depth; }", "int second() { int depth = 1; return depth; }"
    ),
    "loses_warning": Hazard(
        '#pragma GCC diagnostic ignored "-Wunused-variable"\n', "int second() { int unused; return 0; }"
    ),
}
TOOLCHAINS = {
    "old GCC, old CMake, Debug": ("old", "gcc", "g++", "old", "Debug", "Ninja"),
    "old Clang, new CMake, Release": ("old", "clang", "clang++", "new", "RelWithAsserts", "Ninja"),
    "new GCC, new CMake, Release": ("new", "gcc", "g++", "new", "RelWithAsserts", "Unix Makefiles"),
    "new Clang, old CMake, Debug": ("new", "clang", "clang++", "old", "Debug", "Unix Makefiles"),
}


def project_files():
    files = {}
    script = [START, "add_compile_options(-Wall -Wshadow $<$<CONFIG:RelWithAsserts>:-O2>)"]
    for name, hazard in HAZARDS.items():
        main = "#include <stdio.h>\nint second(void), one(void), two(void);\n"
        main += f'{hazard.main}\nint main(void) {{ printf("%d %d", second(), one() + two()); }}'
        sources = {"first": hazard.first, "between": hazard.between, "second": hazard.second}
        sources |= {"one": "int one(void) { return 1; }", "two": "int two(void) { return 2; }", "main": main}
        paths = {stem: f"{name}/{stem}.{hazard.suffix}" for stem, text in sources.items() if text}
        files |= {path: sources[stem] + "\n" for stem, path in paths.items()}
        files |= {f"{name}/{header}": text for header, text in hazard.headers}
        main_path = paths.pop("main")
        if hazard.in_library:
            script += [f"add_library({name} STATIC {' '.join(paths.values())})"]
            script += [f"add_executable(run_{name} {main_path})", f"target_link_libraries(run_{name} {name})"]
        else:
            script += [f"add_executable({name} {' '.join(paths.values())} {main_path})"]
            script += [f"set_target_properties({name} PROPERTIES OUTPUT_NAME run_{name})"]
    return files | {"CMakeLists.txt": "\n".join(script) + "\n"}


class Outcomes:
    """One run of each kind, on the whole project."""

    def __init__(self, sample, database):
        self._sample = sample
        graph = sample.load(database, "hazards")
        self._printed = {"plain": sample.build("plain")}
        self.found = graph.speedup(write=sample.plan, use="unity", cores=1)
        self._printed["fast"] = sample.build("fast", "speedup.cmake")
        self.groups_made = sample.groups("fast")
        self.found_checked = graph.speedup(check=sample.plan)
        pairs = {
            name: f"{name}/first.{each.suffix} {name}/second.{each.suffix}" for name, each in HAZARDS.items()
        }
        sample.write_plan("\n".join(f"incgraph_group({name} group1 {pair})" for name, pair in pairs.items()))
        self.forced_checked = graph.speedup(check=sample.plan)
        self._printed["forced"] = sample.build("forced", "speedup.cmake", check=False)

    def behaviour(self, name, build):
        warnings = re.findall(rf"/{name}/(\S+ warning: .*)", self._printed[build])
        return self._sample.run(f"run_{name}", build), sorted(warnings)


@pytest.fixture(scope="module", params=TOOLCHAINS)
def outcomes(request, database, new_compilers, tmp_path_factory):
    compilers, c, cxx, cmake, build_type, generator = TOOLCHAINS[request.param]
    c, cxx = (new_compilers / name if compilers == "new" else shutil.which(name) for name in (c, cxx))
    folder = tmp_path_factory.mktemp("hazards")
    options = [f"-DCMAKE_C_COMPILER={c}", f"-DCMAKE_CXX_COMPILER={cxx}", f"-DCMAKE_BUILD_TYPE={build_type}"]
    sample = CMakeProject(folder / "sample", project_files(), "-G", generator, *options)
    sample.cmake = new_compilers / "cmake" if cmake == "new" else "cmake"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INCGRAPH_CACHE", str(folder / "cache"))
        yield Outcomes(sample, database)
    database.drop("hazards")


@pytest.mark.parametrize("name", HAZARDS)
def test_the_proof_rejects_a_group_that_changes_the_program(outcomes, name):
    verdicts = [row["verdict"] for row in outcomes.forced_checked.rows if row["target"] == name]
    is_changed = outcomes.behaviour(name, "forced") != outcomes.behaviour(name, "plain")
    assert (verdicts, is_changed) == (["rejected"], True)


@pytest.mark.parametrize("name", HAZARDS)
def test_the_plan_has_a_group_and_leaves_the_program_the_same(outcomes, name):
    assert outcomes.behaviour(name, "plain")[0]
    assert outcomes.behaviour(name, "fast") == outcomes.behaviour(name, "plain")
    assert name in {row["target"] for row in proved(outcomes.found)}


def test_cmake_makes_just_the_proved_groups_and_a_check_compiles_nothing(outcomes):
    assert outcomes.groups_made == sorted(row["sources"] for row in proved(outcomes.found))
    assert (outcomes.found_checked.totals["failed"], outcomes.found_checked.totals["compiles"]) == (False, 0)
    assert outcomes.forced_checked.totals["failed"]


def test_a_row_names_what_two_sources_both_define(outcomes):
    [row] = [row for row in outcomes.found.rows if row["reason"] == "`kSignature` is defined in both"]
    assert row["sources"] == ["same_static/first.cpp", "same_static/second.cpp"]
