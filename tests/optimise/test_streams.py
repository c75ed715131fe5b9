"""When a unit may lose <iostream>, whose static object starts the streams for the whole program.

These need a libstdc++ that has that object: GCC 12's or an earlier one. With a later one every cut is proved.
"""

import json
import subprocess
from functools import cache

import pytest

from files import write
from incgraph.optimise.prover import Conclusion, OriginalContents, Prover, UnitVersion
from incgraph.readers.builds import open_build
from incgraph.readers.options import ReadOptions

pytestmark = pytest.mark.tools

IOSTREAM = "#include <iostream>\n"
MAIN = "int main() {}\n"
LIBRARY = (
    IOSTREAM
    + """
    extern "C" int stream_note() { std::cout << "ready"; return 1; }
    int quiet(int n) { return n + 1; }
    int relay() { return stream_note(); }
    int (*hook)() = relay;
    int overridden() { return relay(); }"""
)
DECLARATIONS = 'extern "C" int stream_note(); int quiet(int), relay(), prebuilt(); extern int (*hook)();\n'

# The code of a unit that the edit does not touch.
MAY_PRINT = {
    "a callee named like the runtime's": "int early = stream_note();",
    "a callee's callee": "int early = relay();",
    "a library outside the build": "int early = prebuilt();",
    "a pointer": "int early = hook();",
    "a constructor function": "[[gnu::constructor]] static void early() { relay(); }",
    "one that runs before its unit's <iostream>": IOSTREAM + "[[gnu::constructor]] void early() { relay(); }",
    "an object ahead of <iostream>": "int early = relay();\n" + IOSTREAM,
    "an inline variable": "inline int early = relay();",
    "a template's member": "template <int> struct S { static inline int n = relay(); }; int* p = &S<0>::n;",
    "a destructor": "struct Last { ~Last() { relay(); } } last;",
    "a destructor that main chooses": "struct Last { void (*end)(); ~Last() { end(); } } last;",
    "a weak function": "[[gnu::weak]] int overridden() { return 0; } int early = overridden();",
    "a replaced operator": "void* operator new(decltype(sizeof 0)) { relay(); throw 0; } int* p = new int;",
    "a stream that is declared by hand": (
        "#include <ostream>\nnamespace std { extern ostream cout; } void later() { std::cout << 1; }"
    ),
    "a unit that does not compile": "int early = ;",
}
CANNOT_PRINT = {
    "no initialiser": "int later() { return relay(); }",
    "a quiet callee": "int early = quiet(1);",
    "its own <iostream> first": IOSTREAM + "int early = relay(); struct Last { ~Last() { relay(); } } last;",
    "containers": (
        "#include <map>\n#include <string>\n#include <vector>\n"
        'std::map<std::string, std::vector<int>> table{{"a", {1, 2}}}; const std::string name = "b";'
    ),
}


@cache
def has_initialiser(*command):
    return "__ioinit" in subprocess.check_output([*command, "-E", "-xc++", "-"], input=IOSTREAM, text=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The tests share it, and so the cached results for the units that they have in common."""
    return tmp_path_factory.mktemp("streams").resolve()


@pytest.fixture
def compare(folder, monkeypatch):
    monkeypatch.setenv("INCGRAPH_CACHE", str(folder / "cache"))

    def compare(command, other, before=IOSTREAM + MAIN, after=MAIN):
        """Replaces main.cc, in a program that has two more units."""
        root = folder / "checkout"
        sources = {"main.cc": before, "other.cc": DECLARATIONS + other, "library.cc": LIBRARY}
        entries = [
            {"directory": str(root), "file": name, "arguments": [*command, "-std=c++17", "-O2", "-c", name]}
            for name in sources
        ]
        write(root, sources | {"compile_commands.json": json.dumps(entries)})
        build = open_build([root / "compile_commands.json"], ReadOptions(root=root, exact=True))
        [main] = [unit for unit in build.units if unit.source.endswith("main.cc")]
        with build.tracer() as tracer:

            def version(unit, replaced):
                return UnitVersion(unit, frozenset(tracer.trace([unit], replaced)[0].files), replaced)

            program = [version(unit, {}) for unit in build.units]
            old, new = version(main, {}), version(main, {main.source: after.encode()})
        with Prover(build.project, OriginalContents("test"), jobs=2) as prover:
            return prover.compare(old, new, lambda: program)()

    return compare


def assert_stays(comparison, command, unit):
    if has_initialiser(*command):
        assert comparison.conclusion is Conclusion.DIFFERENT
        assert comparison.reason.startswith(f"a static initialiser of {unit} could run before the streams")
    else:
        assert comparison.conclusion is Conclusion.SAME


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("case", MAY_PRINT)
def test_the_streams_stay_if_another_unit_may_print_outside_main(compare, compiler, case):
    assert_stays(compare([compiler], MAY_PRINT[case]), [compiler], "other.cc")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("case", CANNOT_PRINT)
def test_the_streams_go_if_nothing_can(compare, compiler, case):
    assert compare([compiler], CANNOT_PRINT[case]).reason == ""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("later", ["", IOSTREAM], ids=["lost", "moved"])
def test_the_streams_stay_ahead_of_the_units_own_initialiser(compare, compiler, later):
    early = DECLARATIONS + "int early = stream_note();\n"
    comparison = compare([compiler], "", before=IOSTREAM + early + MAIN, after=early + later + MAIN)
    assert_stays(comparison, [compiler], "main.cc")


def test_the_streams_may_move_past_what_does_not_print(compare):
    early = "int early = relay();\n"
    before, after = IOSTREAM + DECLARATIONS + early, DECLARATIONS + IOSTREAM + early
    assert compare(["g++"], MAY_PRINT["a callee's callee"], before, after).reason == ""


@pytest.mark.parametrize("command", ["g++", "clang++ -stdlib=libc++"])
def test_a_library_that_starts_the_streams_itself_needs_no_include(compare, new_compilers, command):
    program, *flags = command.split()
    assert compare([str(new_compilers / program), *flags], MAY_PRINT["a callee's callee"]).reason == ""
