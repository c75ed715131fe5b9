"""`uses` and `impact --name`, with each libclang that a user may have."""

import subprocess

import pytest

from declarations.kit import KIT, USES, load
from incgraph.declarations import storing
from incgraph.declarations.front_end import setup
from scenario import pick

pytestmark = pytest.mark.tools

USERS = {
    "INNER": "macro.cc",
    "OUTER": "macro.cc",
    "SWITCH": "condition.cc",
    "UNUSED": "",
    "kit::Elsewhere": "",
    "kit::Base": "base.cc",
    "kit::Derived": "base.cc",
    "kit::Widget": "arrow.cc",
    "kit::Meters": "conversion.cc",
    "kit::Point": "plus.cc sort.cc",
    "kit::Colour": "enumerator.cc",
    "kit::Count": "variable.cc",
    "kit::counter": "variable.cc",
    "kit::twice": "definition.cc wrapper.h",
    "kit::twice again": "overload.cc",
    "kit::quad": "indirect.cc",
    "kit::operator<": "sort.cc",
    "kit::operator+": "plus.cc",
    "kit::pick": "template.cc",
    "kit::on_windows": "",
    "std::hash<kit::Point>": "plus.cc sort.cc",
}
SMALL = {"a.h": "#pragma once\nint one();\nint two();\n", "one.cc": '#include "a.h"\nint x = one();\n'}


def users(answer):
    found = {}
    for row in answer["rows"]:
        found[row["name"] + (" again" if row["name"] in found else "")] = " ".join(row["users"])
    return found


@pytest.mark.parametrize("libclang", ["the machine's", "the newest", "the bindings'"])
def test_each_kind_of_use_is_found_and_no_other(project, new_compilers, monkeypatch, libclang):
    if libclang == "the bindings'":
        monkeypatch.setattr(setup, "_of_clang", lambda program: None)
    compiler = new_compilers / "clang++" if libclang == "the newest" else "g++"
    answer = load(project, command=f"{compiler} -std=c++17").json("uses", "kit.h")
    assert users(answer) == USERS
    assert answer["totals"]["idle"] == ["local.cc", "own_forward.cc", "via_header.cc"]
    rows = {(row["name"], row["line"]): row for row in answer["rows"]}
    assert pick([rows["kit::twice", 19]], "kind sources") == [("function", 3)]
    assert rows["kit::on_windows", 25]["possible_users"] == ["windows.cc"]
    assert {row["kind"] for row in rows.values()} == {
        "macro",
        "forward",
        "type",
        "variable",
        "function",
        "template",
    }


def test_a_source_that_breaks_without_a_declaration_is_listed_for_it(project):
    """The lines are those that no other declaration needs."""
    load(project)
    for name, line in [("Widget", 13), ("Meters", 14), ("operator<", 22), ("INNER", 5)]:
        listed = set(project.rows("impact", "kit.h", "--name", name, "--sources"))
        lines = KIT.split("\n")
        project.write({"kit.h": "\n".join(lines[: line - 1] + lines[line:])})
        sources = [f"{each}.cc" for each in USES if each in ("arrow", "conversion", "sort", "macro", "plus")]
        compiled = {
            each: subprocess.run(["g++", "-fsyntax-only", each], cwd=project.folder, capture_output=True)
            for each in sources
        }
        assert {each for each, run in compiled.items() if run.returncode} == listed
        project.write({"kit.h": KIT})


def test_impact_tells_the_concerned_files_from_those_that_merely_rebuild(project, monkeypatch):
    answer = load(project).json("impact", "kit.h", "--name", "twice")
    monkeypatch.delattr(storing, "analyse")  # From here on, all comes from the graph.
    assert pick(answer["rows"], "path kind distance") == [
        ("definition.cc", "source", 1),
        ("overload.cc", "source", 1),
        ("wrapper.h", "header", 1),
        ("indirect.cc", "source", 2),
        ("via_header.cc", "source", 2),
    ]
    assert {*answer["totals"]["merely_rebuilt"], *pick(answer["rows"], "path")} == {
        *project.rows("impact", "kit.h")
    }
    assert "the build recompiles their sources all the same" in answer["notes"][1]
    assert project.rows("impact", "kit.h", "--name", "kit::twice", "--sources", "--depth", 1) == [
        "definition.cc",
        "overload.cc",
    ]
    assert project.rows("impact", "kit.h", "--name", "Widget::size") == ["arrow.cc"]
    assert users(project.json("uses", "kit.h")) == USERS
    assert 'declares no "wice"' in project.error("impact", "kit.h", "--name", "wice")
    assert "--name goes with one header" in project.error("impact", "kit.h", "--name", "twice", "--by", "dir")


def test_a_use_that_the_syntax_tree_hides_is_found_or_called_possible(project):
    types = """#pragma once
struct Arena {}; struct Bag {}; struct Cell; struct Gadget; Cell* cells();
template <class T> struct Traits { static const int value = 0; };
template <class T> struct Own { T* p; ~Own() { delete p; } };
struct Holder { Own<Gadget> g; }; struct Outer { Holder h; }; struct Opaque { Own<Gadget> g; ~Opaque(); };
"""
    header = """#pragma once
#ifndef BUF_SIZE
#define BUF_SIZE 64
#endif
#include "types.h"
void* operator new(unsigned long, Arena&);
int* begin(Bag&);
int* end(Bag&);
void release(int*);
struct Cell { int a, b; };
int trim(int);
struct Gadget { ~Gadget(); };
"""
    code = {
        "add": "void* f() { return cells() + 1; }",
        "step": "void f(Cell* c) { ++c; }",
        "subtract": "long f() { return cells() - cells(); }",
        "compare": "bool f() { return cells() == 0 || !cells(); }",
        "buffer": "char b[BUF_SIZE];",
        "cleanup": "void f() { int x __attribute__((cleanup(release))) = 0; }",
        "destroy": "void f() { Outer o{}; }",
        "opaque": "void f(Opaque* o) { delete o; }",
        "loop": "void f(Bag& b) { for (int x : b) {} }",
        "place": "int* f(Arena& a) { return new (a) int; }",
        "log": '#include "log.h"',
    }
    files = {f"{name}.cc": f'#include "h.h"\n{text}\n' for name, text in code.items()}
    files |= {"h.h": header, "types.h": types, "log.h": '#include "h.h"\n#define LOG(x) trim(x)\n'}
    answer = load(project, files).json("uses", "h.h")
    assert {row["name"]: " ".join(row["users"] + row["possible_users"]) for row in answer["rows"]} == {
        "BUF_SIZE": "buffer.cc",
        "operator new": "place.cc",
        "begin": "loop.cc",
        "end": "loop.cc",
        "release": "cleanup.cc",
        "Cell": "add.cc step.cc subtract.cc",
        "trim": "log.h",
        "Gadget": "destroy.cc types.h",
    }
    special = '#pragma once\n#include "types.h"\ntemplate <> struct Traits<int> { enum { value = 7 }; };\n'
    [row] = load(project, {"h.h": special, "any.cc": '#include "h.h"\n'}).json("uses", "h.h")["rows"]
    assert row["possible_users"] == ["any.cc"]


def test_c_has_its_typedefs_tags_and_constants(project):
    header = (
        "#pragma once\ntypedef struct {\n int x;\n} point;\n"
        "typedef struct node node;\nstruct node { int v; };\n"
        "enum { FIRST, SECOND };\nnode *head(void);\n"
    )
    uses = {"p": "point p;", "n": "int f(void) { return head()->v; }", "e": "int e = SECOND;"}
    files = {f"{name}.c": f'#include "c.h"\n{code}\n' for name, code in uses.items()}
    found = users(load(project, files | {"c.h": header}, "gcc -fconserve-stack").json("uses", "c.h"))
    assert found == {"point": "p.c", "node": "n.c", "{FIRST, ...}": "e.c", "head": "n.c"}


def test_a_unit_that_cannot_be_parsed_is_named_and_needs_everything(project):
    answer = load(project, SMALL | {"odd.cc": '#include "a.h"\nint f() { syntax error }\n'}).json(
        "uses", "a.h"
    )
    assert users(answer) == {"one": "odd.cc one.cc", "two": "odd.cc"}
    assert "taken to need everything: odd.cc (odd.cc:2: " in answer["warnings"][0]


def test_a_missing_or_old_libclang_gets_a_clear_message(project, new_compilers, monkeypatch):
    files = SMALL | {"a.h": "#pragma once\n#include <string>\n#include <ranges>\nint one();\n"}
    load(project, files, f"{new_compilers}/g++ -std=c++23")
    monkeypatch.setenv("INCGRAPH_CLANG", "/usr/bin/clang-14")
    assert "too old for this build's standard library" in project.error("uses", "a.h")
    monkeypatch.setenv("INCGRAPH_CLANG", "true")
    assert "INCGRAPH_CLANG names true" in project.error("uses", "a.h")
    with monkeypatch.context() as patch:
        patch.setattr(setup, "find_spec", lambda name: None)
        assert "pip install 'incgraph[clang]'" in project.error("uses", "a.h")
    monkeypatch.setenv("INCGRAPH_CLANG", str(new_compilers / "clang"))
    assert users(project.json("uses", "a.h")) == {"one": "one.cc"}


def test_declarations_are_stored_and_drawn_until_the_next_load(project):
    def picture():
        return project.graph.query("picture-uses", {"path": "a.h"}).rows

    load(project, SMALL)
    assert "Run: incgraph uses a.h" in picture()[0]["note"]
    project.run("uses", "a.h")
    stored = """MATCH (h:File)-[:DECLARES]->(d:Declaration {graph: $graph})<-[:USES]-(u)
                RETURN h.path, d.name, d.kind, d.line, u.path"""
    assert [list(row.values()) for row in project.cypher(stored)] == [["a.h", "one", "function", 2, "one.cc"]]
    assert "one.cc" in str(picture()[0]["route"])
    load(project, SMALL | {"one.cc": '#include "a.h"\n'})
    assert project.cypher("MATCH (d:Declaration {graph: $graph}) RETURN d") == []


def test_what_cannot_be_answered_is_refused(project):
    load(project, SMALL | {"unread.h": ""})
    assert "is a source" in project.error("uses", "one.cc")
    assert "no unit of the build opens unread.h" in project.error("uses", "unread.h")
    project.write({"a.h": ""})
    assert "is stale" in project.error("uses", "a.h")
    project.load("a.c -> a.h")
    assert "no compile commands, which `uses` runs" in project.error("uses", "a.h")
