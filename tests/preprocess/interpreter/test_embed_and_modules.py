"""`#embed` and C++20's `import`."""

import pytest

from preprocess.interpreter.oracle import choice, ours
from workshop import build

pytestmark = pytest.mark.tools
MODULES = {
    "m.cppm": 'module;\n#include "own.h"\nexport module geo.shapes;\nexport import :part;\nmodule :private;',
    "part.cppm": "export module geo.shapes:part;",
    "impl.cpp": "module geo.shapes;",
    "main.cpp": "import geo.shapes;\n#if 0\nimport gone;\n#endif\n/*\nimport gone;\n*/",
    "other.cpp": "",
    "own.h": "",
}


@pytest.mark.parametrize("ask", [False, True])
@pytest.mark.parametrize("cc", ["g++", "clang++"])
def test_an_embedded_file_is_an_edge_and_is_not_read_as_code(tmp_path, new_compilers, cc, ask):
    text = '#embed "a.bin" limit(1)\n#if __has_embed(<b.bin>) && !__has_embed(<none>)\n'
    text += ',\n#embed <b.bin>\n#else\n#embed "c.bin"\n#endif'
    files = {"m.cpp": text, "a.bin": '#include "no.h"', "data/b.bin": b"\xff\0", "c.bin": "c", "no.h": ""}
    command = f"{new_compilers / cc} -std=c++26 --embed-dir=data -c m.cpp"
    loaded = build(tmp_path, files, command, exact=True, ask_compiler=ask)
    assert {each[:3] for each in loaded.includes} == {("m.cpp", "a.bin", 1), ("m.cpp", "data/b.bin", 4)}
    assert (loaded.complete, loaded.files["data/b.bin"].bytes) == (True, 2)
    assert ask or "Handed to the compiler: 0 of" in loaded.notes


@pytest.mark.parametrize(("cc", "ask"), [("g++ -fmodules", False), ("clang++", False), ("clang++", True)])
def test_an_importer_reaches_the_interface_and_what_that_includes(tmp_path, new_compilers, cc, ask):
    commands = [f"{new_compilers}/{cc} -std=c++20 -x c++ -c {name}" for name in MODULES if name != "own.h"]
    loaded = build(tmp_path, MODULES, *commands, exact=True, ask_compiler=ask)
    assert loaded.edges == {
        "m.cppm -> own.h",
        "m.cppm -> part.cppm",
        "impl.cpp -> m.cppm",
        "main.cpp -> m.cppm",
    }
    assert ours(loaded)[3:] == [{"main.cpp", "m.cppm", "part.cppm", "own.h"}, {"other.cpp"}]
    assert loaded.complete


def test_a_module_that_no_unit_provides_leaves_the_graph_incomplete(tmp_path):
    assert not build(
        tmp_path, {"m.cpp": "import absent;"}, "clang++ -std=c++20 -c m.cpp", exact=True
    ).complete


def test_a_header_unit_gives_macros_and_takes_none(tmp_path):
    files = {
        "m.cpp": '#define MINE\nimport "h.h";\n#if ITS && defined MINE\n#include "yes.h"\n#endif',
        "h.h": '#define ITS 1\n#ifdef MINE\n#include "no.h"\n#endif',
        "yes.h": "",
        "no.h": "",
    }
    loaded = build(tmp_path, files, "g++ -std=c++20 -fmodules-ts -c m.cpp", exact=True)
    assert loaded.edges == {"m.cpp -> h.h", "m.cpp -> yes.h"}


def test_a_define_with_no_name_in_a_header_unit_does_not_end_the_load(tmp_path):
    files = {"m.cpp": 'import "h.h";', "h.h": "#define (x)"}
    loaded = build(tmp_path, files, "g++ -std=c++20 -fmodules-ts -c m.cpp", exact=True)
    assert loaded.edges == {"m.cpp -> h.h"}


@pytest.mark.parametrize("ask", [False, True])
def test_import_is_a_plain_word_in_c(tmp_path, ask):
    loaded = build(
        tmp_path, {"m.c": "typedef int import;\nimport x;"}, "gcc -c m.c", exact=True, ask_compiler=ask
    )
    assert (loaded.includes, loaded.complete) == ([], True)


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize(
    "condition",
    [
        '__has_embed("a.bin") == 1 && !__has_embed("none.bin")',
        '__has_embed("a.bin" limit(NONE) prefix(1,) __suffix__(,(2))) == 2',
        '__has_embed("empty.bin" if_empty(0)) == 2',
    ],
)
def test_a_file_that_only_has_embed_finds_counts_as_in_the_depfile(agreed, new_compilers, cc, condition):
    files = choice(condition, "#define NONE 1 - 1") | {"a.bin": "a", "empty.bin": ""}
    [found] = agreed(files, f"{new_compilers / cc} -std=c23 -c m.c")
    assert "yes.h" in found
    assert len(found) == (2 if cc == "clang" else 1)


@pytest.mark.parametrize("flag", ["-fmodules", "-fmodules-ts"])
def test_gccs_flag_for_modules_defines_its_macro(agreed, new_compilers, flag):
    command = f"{new_compilers}/g++ -std=c++20 {flag} -x c++ -c m.c"
    assert agreed(choice("defined __cpp_modules"), command) == [{"yes.h"}]
