"""A compile database: its form, its command lines, and the search that they set up."""

import json

import pytest

from files import write
from incgraph.build.commands.splitting import split
from incgraph.errors import InputError
from incgraph.facts import File
from incgraph.readers import code
from workshop import build, database, load

TWINS = {"m.c": "#include <x.h>", "a/x.h": "", "b/x.h": ""}


@pytest.mark.parametrize(
    "command",
    [
        "cc -Ia -Ib",
        "cc -I a -I b",
        "cc -isystem b -Ia",
        "cc -Ib -Ia -isystem b",
        "cc -idirafter b -isystema",
        "cc -iquote b -Ia",
        "cc -Ib -I- -Ia",
        "cc --include-directory=a",
        "cc -Wp,-MD,dep,-Ia",
        "cc -Xpreprocessor -I -Xpreprocessor a",
        "cc -Xclang -Ib -Ia",
        "cc -iprefix ./ -iwithprefix b -iwithprefixbefore a",
        "cc --sysroot=. -I=/a",
        "cc -isysroot . -iwithsysroot /a",
        "cc -MT -Ib -Xlinker -Ib -Ia",
        "ccache distcc /opt/gcc -Ia",
        "env X=1 sccache cc -Ia",
        "distcc -Ia",
        "cl.exe /external:I b /I.\\\\A",
        "ccache clang-cl -imsvc a",
        "clang --driver-mode=cl /Ia",
        '"C:\\Program Files\\VC\\CL.EXE" /I ".\\a"',
    ],
)
def test_spellings_of_the_search_path(tmp_path, command):
    assert build(tmp_path, TWINS, f"{command} -c m.c").edges == {"m.c -> a/x.h"}


@pytest.mark.parametrize(
    "command",
    [
        "cc -include p.h",
        "cc --include=p.h",
        "cc -imacros p.h",
        "cc -Wp,-include,p.h",
        "clang -Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang p.h",
        "cl /FIP.H",
    ],
)
def test_spellings_of_a_forced_include(tmp_path, command):
    [include] = build(tmp_path, {"m.c": "", "p.h": ""}, f"{command} -c m.c").includes
    assert include[:5] == ("m.c", "p.h", None, False, True)


def test_splitting_follows_each_platforms_rules():
    assert split(r"""a\ b "c \"d\" \e" 'f\g'h "" """) == ["a b", r'c "d" \e', r"f\gh", ""]
    assert split(r'a\b "c d\\" e\"f it' + "'s", windows=True) == [r"a\b", "c d\\", 'e"f', "it's"]


def test_response_files_nest_and_may_be_utf16(tmp_path):
    files = TWINS | {"one.rsp": "@two.rsp\r\n-Ib", "two.rsp": '"-Ia"'.encode("utf-16")}
    assert build(tmp_path, files, "cc @one.rsp -c m.c").edges == {"m.c -> a/x.h"}


def test_a_response_file_that_names_itself_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"a\.rsp: response files nest deeper than the limit"):
        build(tmp_path, TWINS | {"a.rsp": "@a.rsp @a.rsp"}, "cc @a.rsp -c m.c")


def test_response_files_that_double_are_refused(tmp_path):
    files = {f"{level}": f"@{level + 1} @{level + 1}" for level in range(30)} | {"30": "-c " * 1000}
    with pytest.raises(InputError, match="over the limit"):
        build(tmp_path, TWINS | files, "cc @0 m.c")


def test_a_lost_response_file_makes_the_graph_incomplete(tmp_path):
    loaded = build(tmp_path, TWINS, "cc @gone.rsp -Ia -c m.c")
    assert (loaded.edges, loaded.complete) == ({"m.c -> a/x.h"}, False)


def test_include_next_goes_on_from_where_the_file_was_found(tmp_path):
    files = {
        "m.c": "#include <x.h>",
        "a/x.h": "#include_next <x.h>",
        "b/x.h": '#include_next "x.h"',
        "c/x.h": "",
    }
    loaded = build(tmp_path, files, "cc -Ia -Ib -Ia -Ic -c m.c")
    assert loaded.edges == {"m.c -> a/x.h", "a/x.h -> b/x.h", "b/x.h -> c/x.h"}


def test_a_framework_header(tmp_path):
    files = {"m.m": "#import <Kit/Kit.h>", "f/Kit.framework/Headers/Kit.h": ""}
    assert build(tmp_path, files, "clang -Ff -c m.m").edges == {"m.m -> f/Kit.framework/Headers/Kit.h"}


def test_msvc_looks_beside_the_includers_includers_before_the_search_path(tmp_path):
    files = {"app/m.c": "#include <lib.h>", "inc/lib.h": '#include "cfg.h"', "app/cfg.h": "", "etc/cfg.h": ""}
    assert "inc/lib.h -> etc/cfg.h" in build(tmp_path, files, "cc -Iinc -Ietc -c app/m.c").edges
    loaded = build(tmp_path, files, "cl /Iinc /Ietc /c app/m.c")
    assert loaded.edges == {"app/m.c -> inc/lib.h", "inc/lib.h -> app/cfg.h"}


def test_a_linked_header_searches_beside_the_link(tmp_path):
    write(tmp_path, {"m.c": '#include "a/x.h"', "b/x.h": '#include "y.h"', "a/y.h": "", "b/y.h": ""})
    (tmp_path / "a/x.h").symlink_to("../b/x.h")
    assert build(tmp_path, {}, "cc -c m.c").edges == {"m.c -> b/x.h", "b/x.h -> a/y.h"}


def test_a_header_is_resolved_only_for_the_units_that_reach_it(tmp_path):
    files = TWINS | {"m.c": '#include "h.h"', "h.h": "#include <x.h>", "n.c": ""}
    assert build(tmp_path, files, "cc -Ia -c m.c", "cc -Ib -c n.c").edges == {"m.c -> h.h", "h.h -> a/x.h"}


def test_a_line_that_is_several_files_is_reported(tmp_path):
    loaded = build(tmp_path, TWINS, "cc -Ia -c m.c", "cc -Ib -c m.c")
    assert loaded.certain == {"m.c -> a/x.h", "m.c -> b/x.h"}
    assert loaded.rows("several-resolutions") == [("m.c", 1)]


def test_a_header_that_system_headers_may_include_is_reported(tmp_path):
    loaded = build(tmp_path, {"m.c": "#include <pthread.h>", "inc/time.h": ""}, "cc -Iinc -c m.c")
    assert loaded.rows("shadows-system-header") == [("inc/time.h", None)]


def test_only_what_the_build_compiles_is_a_source(tmp_path):
    files = {"all.c": '#include "part.c"', "part.c": "", "idle.c": "", "old/idle.h": '#include "../part.c"'}
    loaded = build(tmp_path, files, "cc -c all.c", "gfortran -c x.f90")
    assert (loaded.sources, loaded.edges) == ({"all.c"}, {"all.c -> part.c"})
    assert set(loaded.files) == {"all.c", "part.c", "old/idle.h"}


def test_a_source_keeps_its_objects_and_targets(tmp_path):
    commands = [f"cc -o CMakeFiles/{name}.dir/m.c.o -c ../m.c" for name in ("app", "lib")]
    loaded = load(database(write(tmp_path, {"m.c": ""}), *commands, directory="out"))
    [file] = [fact for fact in loaded.facts if isinstance(fact, File) and fact.objects]
    assert file.objects == ("out/CMakeFiles/app.dir/m.c.o", "out/CMakeFiles/lib.dir/m.c.o")
    assert file.targets == ("app", "lib")


@pytest.mark.parametrize(
    ("directory", "output", "target"),
    [
        ("build.dir", "CMakeFiles/app.dir/sub.dir/m.c.o", "app"),
        ("build.dir", "m.o", None),
        ("build.dir", "app.dir/Debug/m.obj", "app"),
        (".", "bazel-out/k8-opt/bin/net/_objs/util/m.pic.o", "//net:util"),
        (".", "bazel-out/k8-opt/bin/db/old/_objs/util/0/m.o", "//db/old:util"),
        (".", "bazel-out/k8-opt/bin/_objs/util/m.o", "//:util"),
        (".", "bazel-out/k8-opt/bin/external/zlib/_objs/util/m.o", "@zlib//:util"),
        ("out.p", "net/libutil.a.p/m.c.o", "net/libutil.a"),
        ("out.p", "app.p/m.c.o", "app"),
    ],
)
def test_a_target_is_named_so_that_no_other_has_its_name(tmp_path, directory, output, target):
    command = f"cc -o {output} -c {tmp_path}/m.c"
    loaded = load(database(write(tmp_path, {"m.c": ""}), command, directory=directory))
    [file] = [fact for fact in loaded.facts if isinstance(fact, File) and fact.objects]
    assert file.targets == ((target,) if target else ())


def test_headers_outside_the_root_are_external_sized_and_followed(tmp_path):
    write(
        tmp_path,
        {"p/m.c": "#include <lib/a.h>", "ext/lib/a.h": '#include "b.h"\n', "ext/lib/b.h": "int b;\n"},
    )
    loaded = load(database(tmp_path, "cc -isystem ext -c p/m.c"))
    assert loaded.root == tmp_path / "p"
    sizes = {file.spelling: (file.bytes, file.lines) for file in loaded.files.values() if file.spelling}
    assert sizes == {"lib/a.h": (15, 1), "b.h": (7, 1)}


def test_the_root_is_the_checkout_though_the_build_generates_a_source_outside(tmp_path):
    write(tmp_path, dict.fromkeys(["p/.git/HEAD", "p/src/a.c", "p/src/b.c", "out/gen.c"], ""))
    assert (
        load(database(tmp_path, "cc -c p/src/a.c", "cc -c p/src/b.c", "cc -c out/gen.c")).root
        == tmp_path / "p"
    )


def test_a_tree_adds_the_files_that_the_build_leaves_out(tmp_path):
    write(tmp_path / "p", TWINS | {"idle.c": '#include "b/x.h"'})
    loaded = load(database(tmp_path, "cc -Ip/a -c p/m.c"), tmp_path / "p")
    assert (loaded.edges, loaded.complete) == ({"m.c -> a/x.h", "idle.c -> b/x.h"}, True)


@pytest.mark.tools
@pytest.mark.parametrize("system", [False, True])
def test_no_program_of_the_input_runs_without_exact(tmp_path, system):
    write(tmp_path, {"gcc": f"#!/bin/sh\ntouch {tmp_path}/ran"}).joinpath("gcc").chmod(0o755)
    loaded = build(tmp_path, {"m.c": "#include <stdio.h>"}, f"{tmp_path}/gcc -B. -c m.c", system=system)
    assert not (tmp_path / "ran").exists()
    assert any(file.spelling == "stdio.h" for file in loaded.files.values()) == system


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_database_is_known_by_its_content(tmp_path, encoding):
    entries = [{"directory": ".", "file": "m.c", "arguments": ["cc", "-Ia", "m.c"]}]
    path = write(tmp_path, TWINS | {"db.txt": json.dumps(entries, indent=1).encode(encoding)}) / "db.txt"
    assert code.claims(path)
    assert load(path).edges == {"m.c -> a/x.h"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[\n{"directory": ', ":2: not valid JSON"),
        ("\n", "the file is empty"),
        ("{}", "a JSON list"),
        ("[]", "lists no C or C"),
        ("[" * 100_000, "not a compile database"),
        ("[1]", "entry 1: expected an object"),
        ('[{"directory": ".", "command": "cc"}]', 'entry 1: "file": field required'),
        ('[{"directory": ".", "file": "m.c"}]', 'neither "command" nor "arguments"'),
        ('[{"directory": ".", "file": "m.c", "command": "", "output": "m.o"}]', 'neither "command" nor'),
        ('[{"directory": ".", "file": "m.c", "command": "cc \'m.c"}]', "never closed"),
        ('[{"directory": "/moved", "file": "m.c", "command": "cc m.c"}]', "none of its sources exists"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_database_gets_its_name_and_the_cause(tmp_path, text, cause):
    write(tmp_path, {"compile_commands.json": text})
    with pytest.raises(InputError, match=f"compile_commands.json.*{cause}"):
        load(tmp_path)


def test_entries_joined_from_clang_mj_end_in_a_comma(tmp_path):
    text = '[\n{"directory": ".", "file": "m.c", "command": "cc -Ia m.c"},\n]\n'
    assert load(write(tmp_path, TWINS | {"compile_commands.json": text})).edges == {"m.c -> a/x.h"}


def test_one_bad_entry_or_lost_source_among_many_is_skipped(tmp_path):
    loaded = build(tmp_path, TWINS, "cc -Ia -c m.c", "cc 'x n.c", "cc -c gen.c")
    assert loaded.edges == {"m.c -> a/x.h"}
    assert [path.rpartition("/")[2] for path, _ in loaded.skipped] == ["compile_commands.json", "gen.c"]
