"""Builds that were made under another path, and commands that only a settings file vouches for."""

import os

import pytest

from build_model.commands.reading import entry, units, written
from files import write
from incgraph.build.path_map import PathMap
from incgraph.build.trust import refusal
from incgraph.errors import InputError
from workshop import load

FILES = {"src/m.c": "#include <x.h>\n#include H", "inc/x.h": "", "p.h": "", "h.h": "", "out/Makefile": ""}
EDGES = {"src/m.c -> inc/x.h", "src/m.c -> p.h", "src/m.c -> h.h"}
CONTAINER = {
    "directory": "/app/out",
    "file": "/app/src/m.c",
    "command": """cd /app/out && CPATH=/none:/app/inc gcc @/app/f.rsp '-DH="/app/h.h"' -c /app/src/m.c""",
}
WINDOWS = {
    "directory": "C:\\Work\\My App\\out",
    "file": "c:/work/my app/SRC/m.c",
    "command": 'cl.exe "/IC:\\Work\\My App\\inc" /FI..\\p.h /DH=<../h.h> /c "C:\\Work\\My App\\src\\m.c"',
}


@pytest.mark.parametrize("exact", [False, pytest.param(True, marks=pytest.mark.tools)])
def test_a_build_from_a_container(tmp_path, exact):
    database = written(write(tmp_path, FILES | {"f.rsp": "-include/app/p.h"}), CONTAINER)
    loaded = load(database, root=tmp_path, path_map=(("/app/", str(tmp_path)),), exact=exact)
    assert (loaded.edges, loaded.complete) == (EDGES, True)


def test_a_build_from_windows(tmp_path):
    database = written(write(tmp_path, FILES), WINDOWS)
    loaded = load(database, root=tmp_path, path_map=(("C:/Work/My App", str(tmp_path)),))
    assert (loaded.edges, loaded.complete) == (EDGES, True)


def test_the_build_folder_and_the_sources_may_have_parted(tmp_path):
    write(tmp_path, {"p/m.c": "#include <x.h>", "p/inc/x.h": "", "far/out/Makefile": ""})
    database = written(
        tmp_path, {"directory": "/w/out", "file": "../m.c", "command": "cc -I../inc -c ../m.c"}
    )
    pairs = (("/w", str(tmp_path / "p")), ("/w/out", str(tmp_path / "far/out")))
    assert load(database, root=tmp_path / "p", path_map=pairs).edges == {"m.c -> inc/x.h"}


@pytest.mark.parametrize("word", ["-Isrc/app", "/application/a.c", "-I/usr/app", "-Iapp"])
def test_only_whole_paths_are_mapped(word):
    assert PathMap([("/app", "/here")]).argument(word) == word


@pytest.mark.parametrize(("made", "flag"), [(CONTAINER, "/app=."), (WINDOWS, "'c:/work/my app=.'")])
def test_the_error_suggests_the_mapping_that_fits(tmp_path, monkeypatch, made, flag):
    monkeypatch.chdir(write(tmp_path, FILES))
    with pytest.raises(InputError) as caught:
        load(written(tmp_path / "out", made))
    assert f"--map {flag}" in str(caught.value)
    assert f"{tmp_path}/out/C:" not in str(caught.value)


@pytest.fixture
def refused(tmp_path, monkeypatch):
    """Why a command may not run in the project `p`. The programs are empty, and none is run."""
    programs = ["bin/gcc", "bin/tool", "off/gcc", "p/gcc", "p/bin/clang"]
    write(tmp_path, dict.fromkeys([*programs, "p/m.c"], "") | {"p/r": "-fplugin=x", "p/c.cfg": "-Bp"})
    for name in programs:
        (tmp_path / name).chmod(0o755)
    (tmp_path / "bin/cc").symlink_to("../p/gcc")
    (tmp_path / "bin/c++").symlink_to("../p/hop")
    (tmp_path / "p/hop").symlink_to("../bin/gcc")
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path / "bin"), "bin"]))

    def ask(command):
        [unit] = units(tmp_path / "p", entry(tmp_path / "p", f"{command} -c m.c"))
        return refusal(unit, str(tmp_path / "p"))

    return ask


@pytest.mark.parametrize(
    "command",
    [
        "gcc",
        "../bin/gcc",
        "./wrapper gcc",
        "LANG=C CPATH=a gcc -DPLUGIN -Iplugins -Wl,-Bstatic -Xlinker -Bsymbolic -fmodule-mapper=m.modmap",
    ],
)
def test_the_users_own_compiler_may_run(refused, command):
    assert refused(command) is None


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("./gcc", "inside the project"),
        ("cc", "inside the project"),
        ("c++", "inside the project"),
        ("clang", "inside the project"),
        ("../off/gcc", "not on the PATH"),
        ("tool", "not a compiler"),
        ("PATH=../off gcc", "sets PATH"),
        ("LD_PRELOAD=./x.so gcc", "sets LD_PRELOAD"),
        ("env COMPILER_PATH=. gcc", "sets COMPILER_PATH"),
        *[
            (f"gcc {flag}", "can load code")
            for flag in [
                "-fplugin=x", "--plugin=x", "-fpass-plugin=x", "-B.", "--prefix=.", "-wrapper x", "-specs=x",
                "--specs x", "-Xclang -load -Xclang x", "-Xclang=-load", "-Wp,-DX,-fplugin=x", "-Wp,@r", "@r",
                "--config ./c.cfg", "'-fmodule-mapper=|x'",
            ]
        ],
    ],
)  # fmt: skip
def test_what_a_cloned_project_could_choose_may_not(refused, command, cause):
    assert cause in refused(command)
