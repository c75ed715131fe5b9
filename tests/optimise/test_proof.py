"""Cuts that compile and change the program, and differences that are no change."""

import subprocess

import pytest

pytestmark = pytest.mark.tools

CUT = "include/a.h", "include/lost.h"

# The lost header, the rest of the header that includes it, and the source.
SILENT = {
    "macro": (
        "#define FAST",
        "#ifdef FAST\nconstexpr int a = 1;\n#else\nconstexpr int a = 2;\n#endif",
        "int main() { return a; }",
    ),
    "macro in the source": ("#define FAST 1", "", "int main() {\n#if FAST\nreturn 1;\n#endif\n}"),
    "overload": (
        "inline int f(double) { return 1; }",
        "inline int f(int) { return 2; }",
        "int main() { return f(0.5 + 0); }",
    ),
    "specialisation": (
        "template <class> struct T;\ntemplate <> struct T<int> { enum { v = 1 }; };",
        "template <class> struct T { enum { v = 2 }; };",
        "int main() { return T<int>::v; }",
    ),
    "destructor": (
        "extern int n;\nstruct D { ~D() { n = 1; } };",
        "struct D;\nextern int n;\ninline void end(D* d) { delete d; }",
        "int n;\nint main() { end(static_cast<D*>(operator new(1))); return n; }",
    ),
    "static initialiser": ("extern int n;\nstatic int once = ++n;", "", "int n;\nint main() { return n; }"),
    "constructor function": (
        "extern int n;\n__attribute__((constructor)) static void start() { n = 1; }",
        "",
        "int n;\nint main() { return n; }",
    ),
    "entry in a section": (
        '__attribute__((used, section("table"))) static int entry = 1;',
        '__attribute__((used, section("table"))) static int other = 2;',
        "extern int __start_table[], __stop_table[];\nint main() { return __stop_table - __start_table; }",
    ),
    "packing": ("#pragma pack(1)", "struct P { char c; int i; };", "int main() { return sizeof(P); }"),
    "counter": ("enum { first = __COUNTER__ };", "", "int main() { return __COUNTER__; }"),
    "base class": (
        "struct A { int a; }; struct B { int b; }; struct C : A, B {};",
        "struct B; struct C;\ninline B* up(C* c) { return (B*)c; }",
        "int main() { static char c[8]; return (char*)up((C*)c) - c; }",
    ),
    "replaced operator": (
        "static char pool[8];\nvoid* operator new(decltype(sizeof 0)) { return pool; }",
        "",
        "int main() { char* volatile a = new char; char* volatile b = new char; return a == b; }",
    ),
}


def program(lost, header, source):
    return {
        "include/lost.h": f"#pragma once\nPADDING\n{lost}\n",
        "include/a.h": f'#pragma once\n#include "lost.h"\n{header}\nstruct Last;\n',
        "main.cc": f'#include "a.h"\n{source}\n',
    }


def assert_changes_without_the_line(checkout):
    before, header = checkout.status(), checkout.text("include/a.h")
    checkout.write({"include/a.h": header.replace('#include "lost.h"', "")})
    assert checkout.status() != before
    checkout.write({"include/a.h": header})


@pytest.mark.parametrize("case", SILENT)
def test_a_cut_that_compiles_and_changes_the_program_is_rejected(either, unplanned, case):
    """With one job, the compiles run in a fixed order and in one overlay, however busy the machine is."""
    either.load(program(*SILENT[case]), "-w")
    row = either.fix("--limit", 1, "--exclude", "main.cc", "--jobs", 1)[CUT]
    assert row["verdict"] == "rejected" and "changes" in row["reason"], row
    assert_changes_without_the_line(either)


@pytest.mark.parametrize("flags", ["-O2 -flto -g", "-O1 -ffunction-sections --coverage"])
def test_no_flag_hides_a_change(either, unplanned, flags):
    either.load(program(*SILENT["overload"]), f"-w {flags}")
    assert either.fix("--limit", 1, "--exclude", "main.cc")[CUT]["verdict"] == "rejected"


def test_a_lost_overload_moves_to_the_unit_that_calls_it(either, unplanned):
    either.load(
        program(*SILENT["overload"]) | {"other.cc": '#include "a.h"\nint other() { return f(1); }\n'}, "-w"
    )
    row = either.fix("--apply", "--limit", 1)[CUT]
    assert (row["action"], row["verdict"], either.status()) == ("move", "proved", 1)


@pytest.mark.parametrize(
    ("lost", "header"),
    [
        ("#define FAST", "template <class T> int unused() {\n#ifdef FAST\nreturn 1;\n#endif\nreturn 2; }"),
        ("int f(long);", "int f(int);\ninline int unused() { return f(1L); }"),
    ],
    ids=["template", "inline"],
)
def test_a_function_that_no_unit_calls_must_not_change_either(either, unplanned, lost, header):
    either.load(program(lost, header, "int main() {}"))
    assert either.fix("--limit", 1, "--exclude", "main.cc")[CUT]["verdict"] == "rejected"


def test_a_new_warning_is_rejected_and_an_old_one_is_not(either, unplanned):
    source = "int main() { int idle; }"
    quiet = '#pragma GCC diagnostic ignored "-Wunused-variable"'
    either.load(program(quiet, "", source))
    assert "a new warning: main.cc:2: warning: " in either.fix("--exclude", "main.cc")[CUT]["reason"]
    either.load(program("", "", source))
    assert either.fix("--exclude", "main.cc")[CUT]["verdict"] == "proved"


def test_every_entry_of_a_source_is_compared(checkout, unplanned):
    files = program("#define N 1", "", "#if defined SECOND && N\nint second;\n#endif")
    checkout.load(files, sources=["main.cc", ("main.cc", "-DSECOND")])
    assert checkout.fix("--exclude", "main.cc")[CUT]["verdict"] == "rejected"


@pytest.mark.parametrize("user", ["include/a.h", "include/unbuilt.h"])
def test_a_header_that_compiled_alone_still_does(either, unplanned, user):
    files = program("struct L {};", "extern L l;" * (user == "include/a.h"), "")
    files["include/unbuilt.h"] = '#include "a.h"\nextern L other;\n'
    files["first.cc"] = '#include "lost.h"\n#include "a.h"\n'
    if user == "include/a.h":  # Every unit still compiles, since it has its own copy of the type.
        files["include/lost.h"] = "#pragma once\nPADDING\n#ifndef OWN\nstruct L {};\n#endif\n"
        files["main.cc"] = '#define OWN\nstruct L {};\n#include "a.h"\n'
    either.load(files)
    row = either.fix("--only", "a.h")[CUT]
    assert row["verdict"] == "rejected" and f"{user} would not compile alone" in row["reason"]


def test_the_streams_stay_for_an_initialiser_that_may_print(checkout, unplanned):
    checkout.load(
        {
            "include/a.h": "#pragma once\n#include <iostream>\nint greet();\n",
            "main.cc": '#include "a.h"\nint early = greet();\nint main() {}\n',
        }
    )
    row = checkout.fix("--exclude", "main.cc")["include/a.h", "iostream"]
    # From GCC 13 on, the library starts the streams itself.
    text = subprocess.run(
        ["g++", "-E", "-xc++", checkout.root / "include/a.h"], capture_output=True, check=True
    ).stdout
    assert row["verdict"] == ("rejected" if b"__ioinit" in text else "proved")


@pytest.mark.parametrize("flags", ["-O0 -g", "-O2 -flto", "-O1 -fPIC -ffunction-sections -fdata-sections"])
def test_what_only_renumbers_or_reorders_is_proved(either, unplanned, flags):
    lost = """
        static const int table[] = {1, 2, 3};
        static int idle() { static int calls; return ++calls + table[calls] + *"text"; }
        template <class T> T twice(T);
        inline long early() { return twice(2L) + twice(1.5); }"""
    source = """
        #include <assert.h>
        struct Guard { ~Guard(); };
        const char* stamp = __DATE__ __TIME__ __TIMESTAMP__ __FILE__;
        int pick(int n) {
          static int calls;
          Guard guard;
          assert(n < 9);
          switch (n) { case 0: return where(); case 1: return twice(2.5); case 2: return ++calls;
                       case 3: return twice(7L); case 4: throw "four"; case 5: return 11; }
          return [&] { return n * 1.25; }();
        }"""
    header = "template <class T> T twice(T n) { return n + n; }\ninline int where() { return __LINE__; }"
    either.load(program(lost, header, source), flags)
    row = either.fix("--limit", 1, "--exclude", "main.cc")[CUT]
    assert (row["verdict"], row["reason"]) == ("proved", "")
