"""Flags that allow modules block no cut. A unit that uses a module does."""

import subprocess

import pytest

pytestmark = pytest.mark.tools

CUT = "include/a.h", "include/heavy.h"
FILES = {
    "include/heavy.h": "#pragma once\nPADDING\n",
    "include/a.h": '#pragma once\n#include "heavy.h"\nenum { A };\n',
    "main.cc": '#include "a.h"\nconst char* script = R"(\nimport os;\n)";\nint main() { return A; }\n',
}
SCRIPT = """
cmake_minimum_required(VERSION 3.28)
project(shop CXX)
add_executable(shop main.cc)
target_compile_features(shop PRIVATE cxx_std_20)
target_include_directories(shop PRIVATE include)
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_cxx20_build_of_cmake_is_fixed_before_and_after_it_is_built(
    checkout, project, new_compilers, compiler
):
    checkout.write(FILES | {"CMakeLists.txt": SCRIPT})
    cmake, build = new_compilers / "cmake", checkout.root / "build"
    settings = [f"-DCMAKE_CXX_COMPILER={new_compilers / compiler}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
    settings += ["-GNinja", f"-DCMAKE_MAKE_PROGRAM={new_compilers / 'ninja'}"]
    for step in (["-S", checkout.root, "-B", build, *settings], ["--build", build]):
        subprocess.run([cmake, *step], check=True, capture_output=True)
        assert ".modmap" in checkout.text("build/compile_commands.json")
        assert project.run("load", build, "--root", checkout.root, "--exact").status == 0
        untouched = checkout.snapshot()
        assert checkout.fix()[CUT]["verdict"] == "proved"
        assert checkout.snapshot() == untouched


@pytest.mark.parametrize(
    ("compiler", "flags", "other"),
    [
        ("g++", "-fmodules-ts -fmodule-mapper=absent.modmap", '#include "a.h"\nimport m;\n'),
        ("g++", "-fmodules", 'module;\n#include "a.h"\nexport module m;\n'),
        ("g++", "-fmodules-ts -fmodule-mapper=headers.modmap", '#include "a.h"\n'),
        ("clang++", "-fmodule-file=m=m.pcm", '#include "a.h"\nimport m;\n'),
        ("clang++", "-fmodules", '#include "a.h"\n'),
    ],
)
def test_a_unit_that_uses_modules_blocks_its_cuts(checkout, new_compilers, compiler, flags, other):
    checkout.cxx = str(new_compilers / compiler)
    files = FILES | {"other.cc": other, "build/headers.modmap": "./../include/a.h a.gcm\n"}
    checkout.load(files, "-std=c++20", sources=["main.cc", ("other.cc", flags)])
    row = checkout.fix()[CUT]
    assert row["verdict"] == "untried"
    assert "other.cc cannot be compared: it uses modules" in row["reason"]
