"""`#embed` and C++20's `import`."""

import json
import subprocess

import pytest

from files import write
from incgraph.build.records.depfiles import parse_depfile
from incgraph.preprocess.syntax import scan
from incgraph.preprocess.syntax.directives import MODULE
from workshop import build, load

EMBEDDING = {
    "m.c": '#define F "by_macro.bin"\nchar a[] = {\n#embed "beside.bin" limit(4)\n,\n#embed <logo.bin>\n,\n'
    "#embed F limit(1)\n};",
    "beside.bin": b'\0\1\2\3\4\5\n#include "no.h"\n',
    "by_macro.bin": "x",
    "art/logo.bin": "x",
    "inc/logo.bin": "x",
    "no.h": "",
}
MODULES = {
    "main.cc": 'import shop.cart;\nimport "unit.h";\nimport std;\n#ifdef X\nimport extra;\n#endif',
    "cart.cppm": "module;\n#include <own.h>\nexport module shop . cart;\n"
    "export import :item;\nimport :inner;",
    "item.cppm": "export module shop.cart:item [[deprecated]];",
    "inner.cc": "// why\nmodule shop.cart:inner;",
    "impl.cc": "module shop.cart;",
    "extra.ixx": "export module extra;\nmodule :private;",
    "unit.h": "",
    "private/own.h": "",
}
IMPORTS = {
    "main.cc -> cart.cppm",
    "main.cc -> unit.h",
    "cart.cppm -> private/own.h",
    "cart.cppm -> item.cppm",
    "cart.cppm -> inner.cc",
    "impl.cc -> cart.cppm",
}


def test_an_embedded_file_is_sized_and_not_read_as_code(tmp_path):
    loaded = build(tmp_path, EMBEDDING, "cc -Iinc --embed-dir=art -c m.c")
    assert loaded.certain == {"m.c -> beside.bin", "m.c -> art/logo.bin", "m.c -> by_macro.bin"}
    assert (loaded.files["beside.bin"].bytes, loaded.complete) == (23, True)


@pytest.mark.tools
@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_compilers_embed_the_same_files(tmp_path, new_compilers, compiler):
    flags = ["-x", "c", "-std=c23", "-Iinc", "--embed-dir=art"]
    loaded = build(tmp_path, EMBEDDING, f"cc {' '.join(flags)} -c m.c")
    rule = subprocess.check_output([new_compilers / compiler, *flags, "-MM", "m.c"], cwd=tmp_path, text=True)
    opened = {(tmp_path / name).resolve().relative_to(tmp_path) for name in parse_depfile(rule)["m.o"][1:]}
    assert loaded.edges == {f"m.c -> {path}" for path in opened}


def test_a_resource_that_is_not_found_is_a_gap(tmp_path):
    loaded = build(tmp_path, {"m.c": "#embed <logo.bin>", "inc/logo.bin": ""}, "cc -Iinc -c m.c")
    assert (loaded.edges, loaded.rows("missing-include"), loaded.complete) == (set(), [("m.c", 1)], False)


def test_a_tree_embeds_by_its_own_rules(tmp_path):
    loaded = load(write(tmp_path, {"m.c": '#embed "a.txt"', "data/a.txt": '#include "no.h"', "no.h": ""}))
    assert (loaded.edges, loaded.by_ending) == ({"m.c -> data/a.txt"}, {"m.c -> data/a.txt"})


def test_an_import_leads_to_the_source_that_provides_the_module(tmp_path):
    others = [f"c++ -c {name}" for name in ("main.cc", "item.cppm", "inner.cc", "impl.cc")]
    tree = load(write(tmp_path, MODULES))
    for loaded in (tree, build(tmp_path, MODULES, "c++ -Iprivate -c cart.cppm", *others)):
        assert (loaded.certain, loaded.edges - IMPORTS) == (IMPORTS, {"main.cc -> extra.ixx"})
        assert (loaded.externals, loaded.complete) == ({"std"}, True)


@pytest.mark.tools
def test_gcc_finds_the_same_modules(tmp_path, new_compilers):
    write(tmp_path, MODULES | {"main.cc": "import shop.cart;"})
    for name in ("main.cc", "cart.cppm", "item.cppm", "inner.cc", "impl.cc"):
        flags = ["-std=c++20", "-fmodules-ts", "-Iprivate", "-E", "-MD", "-fdeps-format=p1689r5"]
        command = [new_compilers / "g++", *flags, "-fdeps-file=deps.json", "-fdeps-target=o", "-xc++", name]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        [rule] = json.loads((tmp_path / "deps.json").read_text())["rules"]
        provides, requires = (
            {each["logical-name"] for each in rule.get(key, ())} for key in ("provides", "requires")
        )
        found = scan((tmp_path / name).read_bytes(), name)
        assert {found.module} - {None} == provides
        assert {spelling[1:-1] for _, spelling, _, form in found.includes if form == MODULE} == requires


def test_a_module_that_no_source_provides_is_a_gap(tmp_path):
    loaded = build(tmp_path, {"m.cc": "\nimport fmt;"}, "c++ -c m.cc")
    assert (loaded.rows("missing-module"), loaded.complete) == ([("m.cc", 2)], False)


def test_of_two_interfaces_none_is_picked(tmp_path):
    files = {"m.cc": "import a;", "x/a.cppm": "export module a;", "y/a.cppm": "export module a;"}
    loaded = load(write(tmp_path, files))
    assert (loaded.edges, loaded.rows("ambiguous-include")) == (set(), [("m.cc", 1)])


def test_imports_among_more_files_than_one_batch(tmp_path):
    files = {f"{n}.cc": f"export module m{n};\nimport m{n + 1};" for n in range(250)}
    files |= {"250.cc": "export module m250;", "all.h": ""}
    loaded = build(tmp_path, files, *(f"c++ -include all.h -c {name}" for name in files if name != "all.h"))
    assert loaded.edges >= {f"{n}.cc -> {n + 1}.cc" for n in range(250)}


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("/*\nimport a;\n*/", "x.cc"),
        ('auto s = R"(\nimport os;\n)";', "x.cc"),
        ("#if 0\nimport a;\n#endif", "x.cc"),
        ("struct module {};\nmodule core;", "x.cc"),
        ("import<int> x;\nimport::f();\nimport = 1;", "x.cc"),
        ("import thing;\nmodule core;", "x.c"),
    ],
)
def test_what_only_looks_like_an_import(text, path):
    assert scan(text.encode(), path).includes == []
