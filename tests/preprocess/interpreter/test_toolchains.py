"""The standard libraries and Boost, under the oldest and the newest GCC and Clang: no unit is handed over,
and a unit's files are those of `-M`, the system's too."""

import os
from collections import defaultdict

import pytest

from incgraph.facts import EXTERNAL, Opened
from preprocess.interpreter import standard_headers
from preprocess.interpreter.oracle import listed_by_compiler
from workshop import build

pytestmark = pytest.mark.tools

# `{new}` is the folder of the newest compilers. The others are the system's.
C_COMPILERS = {
    "old gcc": "gcc",
    "old clang": "clang",
    "new gcc": "{new}/gcc",
    "new clang": "{new}/clang",
}
CXX_COMPILERS = {
    "old gcc": "g++",
    "old clang": "clang++",
    "old clang, libc++": "clang++ -stdlib=libc++",
    "new gcc": "{new}/g++",
    "new gcc, libc++": "{new}/g++ -nostdinc++ -isystem {new}/../include/c++/v1",
    "new clang": "{new}/clang++",
    "new clang, libc++": "{new}/clang++ -stdlib=libc++",
}
BOOST = ["any", "asio", "format", "function", "lexical_cast", "optional", "regex", "signals2", "variant"]
# Running `-M` on every header's unit takes long, so it is done only where this is set.
EVERY_UNIT = bool(os.environ.get("INCGRAPH_TEST_EVERY_HEADER"))


def including(*headers):
    """A library may lack a header of the latest standard."""
    return "".join(f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in headers)


def check(root, compiler, units, compared):
    """`units` are pairs of flags and text. Those at the indexes `compared` are compared with `-M`."""
    suffix = ".cpp" if "++" in compiler else ".c"
    files = {f"u{number}{suffix}": text for number, (_, text) in enumerate(units)}
    commands = [f"{compiler} {flags} -c {name}" for (flags, _), name in zip(units, files, strict=True)]
    loaded = build(root, files, *commands, exact=True, system=True)
    assert f"Handed to the compiler: 0 of {len(units):,} unit" in loaded.notes
    opened = defaultdict(int)
    for fact in loaded.facts:
        if isinstance(fact, Opened):
            opened[root / fact.key.replace(EXTERNAL, "/", 1)] |= fact.units
    for number in range(len(units)) if EVERY_UNIT else compared:
        ours = {path for path, bits in opened.items() if bits >> number & 1}
        assert ours == listed_by_compiler(root, commands[number]), (commands[number], units[number][1])


def check_standards(root, compiler, standards, without=()):
    """For each standard: a unit with every header, in each order, and a unit for each header."""
    together, alone = [], []
    for standard in standards:
        headers = [header for header in standard_headers.up_to(standard) if header not in without]
        together.append((f"-std={standard}", including(*headers)))
        together.append((f"-std=gnu{standard[1:]} -O2", including(*reversed(headers))))
        alone += [(f"-std={standard}", including(header)) for header in headers]
    check(root, compiler, together + alone, compared=range(len(together)))


@pytest.mark.parametrize("name", C_COMPILERS)
def test_the_headers_of_c(tmp_path, new_compilers, name):
    check_standards(tmp_path, C_COMPILERS[name].format(new=new_compilers), standard_headers.C)


@pytest.mark.parametrize("name", CXX_COMPILERS)
def test_the_headers_of_cxx(tmp_path, new_compilers, name):
    standards = [each for each in standard_headers.CXX if each != "c++26" or name.startswith("new")]
    # libc++ 14 has no <stdatomic.h> of its own, and refuses the compiler's.
    without = ["stdatomic.h"] if name == "old clang, libc++" else []
    check_standards(tmp_path, CXX_COMPILERS[name].format(new=new_compilers), standards, without)


@pytest.mark.parametrize("name", CXX_COMPILERS)
def test_boost(tmp_path, new_compilers, name):
    (tmp_path / "system").mkdir()
    (tmp_path / "system/boost").symlink_to("/usr/include/boost")
    text = "".join(f"#include <boost/{library}.hpp>\n" for library in BOOST)
    compiler = CXX_COMPILERS[name].format(new=new_compilers)
    check(tmp_path, compiler, [("-std=c++17 -isystem system", text)], compared=[0])


@pytest.mark.parametrize("name", [name for name in CXX_COMPILERS if "libc++" in name])
def test_libcxx_gives_a_programs_own_min_back(tmp_path, new_compilers, name):
    text = "#define min(a, b) a\n#include <algorithm>\n#ifdef min\n#include <regex>\n#endif\n"
    check(tmp_path, CXX_COMPILERS[name].format(new=new_compilers), [("-std=c++17", text)], compared=[0])


@pytest.mark.parametrize("name", C_COMPILERS)
def test_a_sanitisers_own_ignore_list_and_the_intrinsics(tmp_path, new_compilers, name):
    units = [("-fsanitize=address,undefined -march=native -fopenmp", including("immintrin.h", "omp.h"))]
    check(tmp_path, C_COMPILERS[name].format(new=new_compilers), units, compared=[0])
