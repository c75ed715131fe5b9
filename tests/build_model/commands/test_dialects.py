"""Each compiler's spellings and search order. GCC's and Clang's are compared with the compilers."""

import random
import subprocess

import pytest

from build_model.commands.reading import entry, units, written
from files import write
from incgraph.build.compiler import environment, listed_folders
from incgraph.build.include_paths import IncludePaths
from incgraph.files.disk import Disk
from incgraph.files.project import Project
from workshop import build, load

FILES = {
    "m.c": "#include <x.h>",
    "a/x.h": "",
    "b/x.h": "",
    "p.h": "",
    "a.txt": "-Ia",
    "notes.txt": "# -Ib\n/* -Ib */ -Ia\n",
    "environment.x64": "Path=b\0INCLUDE=none;a;b\0\0",
}


@pytest.mark.parametrize(
    "command",
    [
        "nvcc -I none,a,b",
        "nvcc -isystem=b --include-path=none,a",
        "nvcc -Ib -Xcompiler -Wall,-Ia",
        "nvcc '--compiler-options=-Wall -I a'",
        "nvcc --options-file=a.txt,a.txt",
        "NVCC_PREPEND_FLAGS=-Ia nvcc -Ib",
        "iccarm -f notes.txt",
        "C_INCLUDE='none;a' iccrx --system_include_dir b",
        "armcl --include_path=a -Ib",
        "cl2000 -i a",
        "cl430 --cmd_file=notes.txt",
        "cl6x -@a.txt",
        "TI_ARM_C_DIR='none;a;b' armcl",
        "armcc -Ib -Jnone,a",
        "armcc --via=a.txt",
        "ARMCC5INC=a armcc -Ib",
        "armclang -Ia",
        "INCLUDE=a cl",
        "INCLUDE=b cl /X /external:I a",
        "CL=/Ia cl /Ib",
        "SDK=a cl /external:env:SDK",
        "ninja -t msvc -e environment.x64 -- cl.exe",
        "cmd.exe /C set INCLUDE=a && cl.exe /Ia",
        "clang -cxx-isystem b -idirafter a",
        "clang -iprefix ./ -iwithprefix b -isystem a",
        "gcc -iprefix ./ -iwithprefix a -isystem b",
    ],
)
def test_spellings_of_the_search_path(tmp_path, command):
    loaded = build(tmp_path, FILES, f"{command} -c m.c")
    assert (loaded.edges, loaded.complete) == ({"m.c -> a/x.h"}, True)


@pytest.mark.parametrize(
    "command",
    [
        "nvcc -include=p.h -D X=1,H=<x.h> -Ia",
        "iccarm --preinclude=p.h -DH=<x.h> -Ia",
        "armcl --preinclude p.h --define=H=<x.h> -ia",
        "armcc --preinclude=p.h -DH=<x.h> -Ia",
    ],
)
def test_spellings_of_forced_includes_and_macros(tmp_path, command):
    loaded = build(tmp_path, FILES | {"m.c": "#include H"}, f"{command} m.c")
    assert loaded.edges == {"m.c -> p.h", "m.c -> a/x.h"}


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("iccarm -Ib", "app"),
        ("armcl -Ib", "b"),
        ("armcc -Ja -Ib", "b"),
        ("armcc --kandr_include -Ib", "app"),
    ],
)
def test_where_quotes_look(tmp_path, command, found):
    files = FILES | {"app/m.c": '#include "../c/h.h"', "c/h.h": '#include "x.h"', "app/x.h": ""}
    assert f"c/h.h -> {found}/x.h" in build(tmp_path, files, f"{command} app/m.c").edges


def test_ti_names_its_source_and_object_by_options(tmp_path):
    command = "armcl --c_file=m.c --obj_directory=out --run_linker -Ib"
    [unit] = units(write(tmp_path, FILES), entry(tmp_path, command))
    assert (unit.dialect, unit.arguments, unit.flags.folders) == ("ti", command.split(), ())
    assert unit.output == str(tmp_path / "out/m.o")


OF_BOTH = ["-I", "-iquote", "-isystem", "-idirafter", "-iwithprefix", "-iwithprefixbefore"]
VARIABLES = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"]


@pytest.mark.tools
@pytest.mark.parametrize("compiler", ["gcc", "g++", "clang", "clang++"])
def test_the_search_order_is_the_compilers(tmp_path, compiler):
    write(tmp_path, {"m.c": ""} | {f"{name}/x.h": "" for name in "abcdef"})
    options = OF_BOTH + ["-cxx-isystem"] * ("clang" in compiler)
    chance = random.Random(compiler)
    for _ in range(25):
        variables = [f"{name}={chance.choice('abcdef')}" for name in VARIABLES if chance.random() < 0.3]
        given = [f"{chance.choice(options)} {chance.choice('abcdef')}" for _ in range(6)]
        command = " ".join([*variables, compiler, "-nostdinc -iprefix ./", *given, "-E -v m.c"])
        [unit] = units(tmp_path, entry(tmp_path, command))
        done = subprocess.run(
            unit.arguments, cwd=tmp_path, env=environment(unit.environment), capture_output=True, text=True
        )
        quoted, angled = listed_folders(done.stderr, str(tmp_path))
        ours = IncludePaths(Project(str(tmp_path), Disk()), [], False).of(unit)
        assert (ours.folders, ours.angled_from) == ((*quoted, *angled), len(quoted)), command


EXACT_OR_NOT = pytest.mark.parametrize("exact", [False, pytest.param(True, marks=pytest.mark.tools)])


@EXACT_OR_NOT
@pytest.mark.parametrize("option", ["--config cfg/t.cfg", "--config-user-dir=cfg --config t.cfg"])
def test_a_config_file_comes_before_the_command(tmp_path, option, exact):
    files = {"cfg/t.cfg": "# -Ib\n@more.cfg \\\n -include p.h\n", "cfg/more.cfg": "-I<CFGDIR>/../a"}
    loaded = build(tmp_path, FILES | files, f"clang -Ib {option} -c m.c", exact=exact)
    assert (loaded.edges, loaded.complete) == ({"m.c -> a/x.h", "m.c -> p.h"}, True)


@EXACT_OR_NOT
def test_specs_add_their_plain_options(tmp_path, exact):
    specs = (
        "%rename cpp old_cpp\n\n*cpp:\n%(old_cpp) -isystem a %{O2:-DFAST} -include p.h\n\n*link:\n+ -Ib\n\n"
    )
    loaded = build(tmp_path, FILES | {"t.specs": specs}, "gcc -isystem b -specs=t.specs -c m.c", exact=exact)
    assert (loaded.edges, loaded.complete) == ({"m.c -> a/x.h", "m.c -> p.h"}, True)


@pytest.mark.parametrize(
    ("command", "complete"),
    [
        ("gcc --specs=nano.specs", True),
        ("gcc -specs=./gone.specs", False),
        ("gcc -specs=t.specs", False),
        ("clang --config=./gone.cfg", False),
    ],
)
def test_option_files_that_cannot_be_read_are_reported(tmp_path, command, complete):
    loaded = build(tmp_path, FILES | {"t.specs": "*cpp:\n+ %{O2:-Ib}\n"}, f"{command} -Ia -c m.c")
    assert loaded.complete == complete


@EXACT_OR_NOT
@pytest.mark.parametrize(
    ("made", "used"),
    [
        ("gcc -x c-header -c pch/all.h -o app.gch/c", "gcc -include app"),
        ("gcc -c pch/all.h -o out/all.h.gch", "gcc -Iout -Wp,-DX,-include,all.h"),
        ("clang -c pch/all.h -o out/all.h.pch", "clang -include out/all.h"),
        ("clang -x c-header pch/all.h -o p.pch", "clang -include-pch p.pch"),
        ("clang -x c-header pch/all.h -o p.pch", "clang -include pch/all.h -include-pch p.pch"),
    ],
)
def test_a_precompiled_header_stands_for_its_header(tmp_path, made, used, exact):
    write(tmp_path, {"m.c": "", "pch/all.h": '#include "in.h"', "pch/in.h": "", "app": ""})
    entries = [entry(tmp_path, f"{used} -c m.c"), entry(tmp_path, made, "pch/all.h")]
    loaded = load(written(tmp_path, *entries), root=tmp_path, exact=exact)
    assert (loaded.edges, loaded.complete) == ({"m.c -> pch/all.h", "pch/all.h -> pch/in.h"}, True)
    assert loaded.sources == {"m.c"}


@pytest.mark.parametrize(
    ("made", "file", "used"),
    [
        ("gcc -c pch/all.h -o out/all.h.gch", "pch/all.h", "gcc -Iout"),
        ("cl /Ycall.h /Fpout/p.pch /c pch/all.c", "pch/all.c", "cl /Yuall.h /Fpout\\p.pch"),
    ],
)
def test_an_include_that_only_a_precompiled_header_answers(tmp_path, made, file, used):
    write(tmp_path, {"m.c": '#include "all.h"', "pch/all.h": "", "pch/all.c": '#include "all.h"'})
    loaded = load(written(tmp_path, entry(tmp_path, f"{used} -c m.c"), entry(tmp_path, made, file)))
    assert "m.c -> pch/all.h" in loaded.edges


def test_a_precompiled_header_that_no_entry_makes_is_reported(tmp_path):
    loaded = build(tmp_path, {"m.c": ""}, "clang -include-pch p.pch -c m.c")
    assert (len(loaded.rows("unknown-precompiled-header")), loaded.complete) == (1, False)


@pytest.mark.parametrize(
    "command",
    [
        "cc -Wp,-MD,m.d,-Ia -c m.c",
        "cc -Xpreprocessor -MMD -Xpreprocessor m.d -Xpreprocessor -Ia -c m.c",
        "clang-cl /clang:-MD /clang:-Ia /c m.c",
        "nvcc -Xcompiler -MD,-Ia -c m.c",
    ],
)
def test_only_the_preprocessors_own_md_is_followed_by_a_file(tmp_path, command):
    (unit,) = units(write(tmp_path, {"m.c": ""}), entry(tmp_path, command))
    assert unit.flags.folders == (("include", "a"),)
