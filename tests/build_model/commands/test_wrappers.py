"""What stands before and around the compiler, and the steps in which there is none."""

import pytest

from build_model.commands.reading import entry, units, written
from files import write
from workshop import load

TWINS = {"m.c": "#include <x.h>", "a/x.h": "", "b/x.h": ""}


def loaded(root, command, **options):
    return load(written(write(root, TWINS), entry(root, command)), root=root, **options)


@pytest.mark.parametrize(
    "form",
    [
        "nice -n 5 timeout -s KILL 10m {}",
        "/usr/bin/time -f %e -o cc {}",
        "env -u X LANG=C -- {}",
        "ccache max_size=1G {}",
        "xcrun --sdk macosx {}",
        "cmake -E env --unset=X Y=1 {}",
        "cmake -E time {}",
        "cmake -E __run_co_compile --launcher=ccache '--iwyu=iwyu;-Ib' --source=m.c -- {}",
        "ctest --launch --target-name t --source m.c --language C -- ccache {}",
        "/bin/bash ./libtool --silent --tag CC --mode=compile {} -prefer-pic -static",
        "source='m.c' depmode=gcc3 /bin/sh ./depcomp {}",
        ": && {} && :",
        "set -e; echo '  CC m.o'; {}; fixdep m.d > m.cmd; rm -f m.d",
        "echo gcc -Ib -c m.c && {} 2>&1 | tee log",
        "mkdir -p out&&{} >log 2> errors",
        "(cd b && true) && {}",
        "if {}; then mv m.Tpo m.Po; else exit 1; fi",
        "/bin/sh -ec '{}'",
        'bash -o pipefail -c "cd . && {}"',
        "gcc -Ib -E m.c -o m.i && {}",
        "gcc -Ib gen.c -o gen && {}",
    ],
)
def test_the_compiler_is_found(tmp_path, form):
    write(tmp_path, {"gen.c": ""})
    command = form.format("gcc -Ia -c m.c")
    result = loaded(tmp_path, command)
    assert (result.edges, result.complete) == ({"m.c -> a/x.h"}, True)
    [unit] = units(tmp_path, entry(tmp_path, command))
    assert unit.arguments == ["gcc", "-Ia", "-c", "m.c"]


@pytest.mark.parametrize(
    "command",
    [
        "cd a && gcc -I. -c ../m.c",
        "env -C a gcc -I. -c ../m.c",
        "cmake -E chdir a gcc -I. -c ../m.c",
        ["cd", "a", "&&", "gcc", "-I.", "-c", "../m.c"],
        ["gcc", "-Ia", "-c", "`test", "-f", "m.c", "||", "echo", "./`m.c"],
        ["sh", "-c", "gcc -Ia -c m.c"],
        "export CPATH=a; gcc -c m.c",
        "CPATH=b; CPATH=a; export CPATH; gcc -c m.c",
        "env CPATH=none:a:b gcc -c m.c",
        "CPATH=b env -u CPATH gcc -isystem a -c m.c",
        "C_INCLUDE_PATH=a CPLUS_INCLUDE_PATH=b gcc -idirafter b -c m.c",
        "C_INCLUDE_PATH=b CPLUS_INCLUDE_PATH=a g++ -c m.c",
        "C_INCLUDE_PATH=b gcc -isystem a -c m.c",
        "gcc -I`pwd`/a -c m.c",
        'dir=a; gcc "-I$PWD/${dir}" -c m.c',
        "depbase=`echo m.o | sed 's|[^/]*$|.deps/&|;s|\\.o$||'`;\\\ngcc -Ia -MD -MF $depbase.Tpo -c m.c",
        "gcc -Ia -c `if test -f 'm.c'; then echo 'm.c'; else echo './m.c'; fi`",
        "gcc -DLIST=(1;2) -DHEADER=<x.h> -DOR=a||b -Ia -c m.c",
        "libtool --mode=compile gcc -Wc,-Ia,-O2 -c m.c",
    ],
)
@pytest.mark.parametrize("exact", [False, pytest.param(True, marks=pytest.mark.tools)])
def test_folders_and_variables_are_followed(tmp_path, command, exact):
    result = loaded(tmp_path, command, exact=exact)
    assert (result.edges, result.complete) == ({"m.c -> a/x.h"}, True)


def test_automake_finds_a_source_outside_the_build_folder(tmp_path):
    write(tmp_path, TWINS | {"out/Makefile": ""})
    [unit] = units(tmp_path, entry(tmp_path, "gcc -c `test -f 'm.c' || echo '../'`m.c", directory="out"))
    assert (unit.source, unit.arguments) == (str(tmp_path / "m.c"), ["gcc", "-c", "../m.c"])


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        ("./police --strict gcc -Ia -c m.c", "unknown-wrapper"),
        ("python3 tools/wrap.py --like clang -- gcc -Ia -c m.c", "unknown-wrapper"),
        ("checked-gcc gcc -Ia -c m.c", "unknown-wrapper"),
        ("acme-cc -Ia -x c++ -c m.c", "unknown-compiler"),
        ("ccache acme -Ia m.c -o m.o", "unknown-compiler"),
        ("$CC -Ia -c m.c", "unknown-compiler"),
        ("gcc -Ia `touch ran` -c m.c", "unknown-flags"),
        ("gcc -Ia $(pkg-config --cflags x) -c m.c", "unknown-flags"),
        ("gcc -Ia $CFLAGS -c m.c", "unknown-flags"),
        ("gcc -Ia -I${SDK}/include -c m.c", "unknown-flags"),
    ],
)
@pytest.mark.parametrize("exact", [False, pytest.param(True, marks=pytest.mark.tools)])
def test_what_is_unknown_is_a_row_and_never_complete(tmp_path, command, problem, exact):
    entries = [entry(tmp_path, command), entry(tmp_path, "gcc -c n.c", "n.c")]
    result = load(written(write(tmp_path, TWINS | {"n.c": ""}), *entries), root=tmp_path, exact=exact)
    assert (result.edges, len(result.rows(problem)), result.complete) == ({"m.c -> a/x.h"}, 1, False)
    assert not (tmp_path / "ran").exists()


def test_a_link_to_a_compiler_is_that_compiler(tmp_path):
    write(tmp_path, {"bin/gcc-12": ""}).joinpath("build-it").symlink_to("bin/gcc-12")
    assert loaded(tmp_path, "./build-it -Ia -c m.c").complete


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("", "all"),
        ("cp t.c share/t.c", "share/t.c"),
        ("cd . && cmake -E copy_if_different t.c u.c", "u.c"),
        ("python3 embed.py -Ia t.c", "t.inc"),
        ("./generate -Ia t.c -o made.c", "made.c"),
        ("./generate t.c", "made.txt"),
        ("gcc m.c -o generate && ./generate t.c", "made.h"),
        ("clang-tidy t.c -- gcc -Ia", "tidy.stamp"),
        ("gzip -c t.c > t.gz", "t.gz"),
    ],
)
@pytest.mark.parametrize("exact", [False, pytest.param(True, marks=pytest.mark.tools)])
def test_a_step_that_compiles_nothing_gives_no_source(tmp_path, command, output, exact):
    write(tmp_path, TWINS | {"t.c": '#include "b/x.h"', "generate": "#!/bin/sh\ntouch ran"})
    (tmp_path / "generate").chmod(0o755)
    entries = [
        entry(tmp_path, "gcc -Ia -c m.c"),
        entry(tmp_path, command, "t.c", output=output),
        entry(tmp_path, "gcc libz.so.1 m.o -o m", "libz.so.1", output="m"),
        entry(tmp_path, "gcc -E -Ib m.c -o m.ddi.i", output="m.ddi"),
    ]
    result = load(written(tmp_path, *entries), root=tmp_path, exact=exact)
    assert (result.sources, result.edges, result.complete) == ({"m.c"}, {"m.c -> a/x.h"}, True)
    assert "Left out 3 steps" in result.notes
    assert not (tmp_path / "ran").exists()


def test_each_source_of_a_command_gets_a_command_of_its_own(tmp_path):
    write(tmp_path, dict.fromkeys(["m.c", "n.c", "all.c"], ""))
    command = "cc -include all.c ./m.c -x c++ n.c -x none old.o -o prog"
    first, second = units(tmp_path, entry(tmp_path, command))
    assert " ".join(first.arguments) == "cc -include all.c ./m.c -x c++ -x none -o prog"
    assert " ".join(second.arguments) == "cc -include all.c -x c++ n.c -x none -o prog"
    assert [unit.flags.settings.get("language") for unit in (first, second)] == [None, "c++"]
    assert len(units(tmp_path, entry(tmp_path, command), entry(tmp_path, command, "n.c"))) == 2


@pytest.mark.tools
def test_a_command_runs_although_its_folder_is_gone(tmp_path):
    command = "CPATH=../a gcc -I. -isystem ../b -include ../p.h -c ../m.c"
    write(tmp_path, TWINS | {"p.h": "", "x.h": ""})
    result = load(written(tmp_path, entry(tmp_path, command, "../m.c", "out")), root=tmp_path, exact=True)
    assert (result.edges, result.skipped) == ({"m.c -> a/x.h", "m.c -> p.h"}, [])


@pytest.mark.parametrize("count", [1, 2])
def test_fragments_of_clang_need_no_brackets(tmp_path, count):
    text = '{ "directory": ".", "file": "m.c", "arguments": ["clang", "-Ia", "-c", "m.c"]},\n' * count
    assert load(write(tmp_path, TWINS | {"m.o.json": text}) / "m.o.json").edges == {"m.c -> a/x.h"}


@pytest.mark.parametrize(
    "form",
    [
        'ccache cc -Ia -DV=\\"1\\" -MD -MT {o} -MF {o}.d -o {o} -c {f}',
        "cc -DNAME={f} -o {o} -c {f}",
        "cc -I {o} -Wp,-MD,{o}.d -o {o} -c {f}",
        "cc -include {f} -o {o} -c {f}",
        "CPATH={o} cc -o {o} -c {f}",
        "cc @{o} -o {o} -c {f}",
        "cd a && cc -o {o} -c ../{f}",
    ],
)
@pytest.mark.parametrize("shaped", [str, str.split])
def test_an_entry_reads_the_same_after_one_like_it_as_alone(tmp_path, form, shaped):
    names = ["m.c", "n.c", "a/m.c", "gone.c"]
    write(tmp_path, dict.fromkeys(names[:3], "") | {"n.c.o": "-Ia"})
    entries = [entry(tmp_path, shaped(form.format(f=name, o=f"{name}.o")), name) for name in names]
    assert units(tmp_path, *entries) == [unit for one in entries for unit in units(tmp_path, one)]
