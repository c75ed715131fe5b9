"""The compiler, asked through an overlay, answers as it does once the overlay is written to the disk."""

import errno
import os
from contextlib import suppress

import pytest

from files import write
from incgraph.build.include_paths import IncludePaths
from incgraph.preprocess.fallback.run import run_jobs
from incgraph.preprocess.includes import Job
from incgraph.readers.builds import open_build
from incgraph.readers.options import ReadOptions
from workshop import database

pytestmark = pytest.mark.tools

FILES = {
    "lib/a.h": '#pragma once\n#include "old.h"\n',
    "lib/old.h": "",
    "lib/other.h": "",
    "lib/outer.h": '#include "a.h"\n',
    "late/old.h": "",
    "deep/er/up.h": '#include "../../lib/a.h"\n',
    "deep/er/absolute.h": '#include "ROOT/lib/outer.h"\n',
    "deep/er/asks.h": '#if __has_include("../../lib/new.h")\n#include "up.h"\n#endif\n',
}
LINKS = {"links/in/lib": "lib", "links/in/alias.h": "lib/a.h"}
CHANGED = {
    "lib/a.h": "#pragma once\n#include <lib/other.h>\n#ifdef SEEN\n#error twice\n#endif\n#define SEEN\n"
}
# For each case: the source, its flags and the overlay.
CASES = {
    "the source": ("", "", {"src/m.c": '#include "../lib/a.h"\n'}),
    "beside a changed file": ("#include <lib/a.h>", "", {"lib/a.h": '#include "other.h"\n'}),
    "a changed file beside": ("#include <lib/outer.h>", "", CHANGED),
    "forced": ("", "-include ROOT/lib/a.h", CHANGED),
    "forced through the path": ("", "-Ilinks -include in/lib/a.h", CHANGED),
    "system folder": ("#include <outer.h>", "-isystem ROOT/lib", CHANGED),
    "dots": ("#include <deep/er/up.h>", "", CHANGED),
    "absolute": ("#include <deep/er/absolute.h>", "", CHANGED),
    "absolute in a macro": ("#include CONFIG", """'-DCONFIG="ROOT/lib/a.h"'""", CHANGED),
    "linked folder": ("#include <links/in/lib/a.h>", "", CHANGED),
    "linked file": ("#include <links/in/alias.h>", "", CHANGED),
    "once by three routes": (
        "#include <lib/a.h>\n#include <links/in/alias.h>\n#include <deep/er/up.h>",
        "",
        CHANGED,
    ),
    "added folder": ("#include <b.h>", "-Inew/sub", {"new/sub/b.h": '#include "../../lib/a.h"\n'}),
    "added behind a link": ("#include <links/in/lib/new.h>", "", {"lib/new.h": '#include "a.h"\n'}),
    "added and probed": ("#include <deep/er/asks.h>", "", {"lib/new.h": ""}),
    "added in front": ("#include <old.h>", "-Inew -Ilate", {"new/old.h": ""}),
    "deleted": ("#include <lib/a.h>", "", {"lib/old.h": None}),
    "deleted in front": ("#include <links/in/lib/a.h>", "-Ilate", {"lib/old.h": None}),
    "a file for a folder": ("#include <late>", "-Ilate", {"late/old.h": None, "late": ""}),
    "a folder for a file": ("#include <lib/old.h/b.h>", "", {"lib/old.h": None, "lib/old.h/b.h": ""}),
}


def make(root, source, command):
    files = FILES | {"src/m.c": source + "\n"}
    write(root, {path: text.replace("ROOT", str(root)) for path, text in files.items()})
    (root / "links/in").mkdir(parents=True)
    for link, target in LINKS.items():
        (root / link).symlink_to(root / target)
    return database(root, command.replace("ROOT", str(root)))


def ask(root, commands, overlay):
    overlay = {f"{root}/{path}": None if text is None else text.encode() for path, text in overlay.items()}
    opened = open_build([commands], ReadOptions(root=root, exact=True, overlay=overlay))
    project, [unit] = opened.project, opened.units
    compiled = run_jobs([Job(unit, IncludePaths(project, [], system=False).of(unit), ())], overlay)
    return {step for steps in compiled.taken for step in steps}, compiled.failures


def snapshot(root):
    return {path: path.lstat().st_mtime_ns for path in root.rglob("*")}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("case", CASES)
def test_an_overlay_counts_as_the_same_files_on_disk(tmp_path, compiler, case):
    source, flags, overlay = CASES[case]
    commands = make(tmp_path, source, f"{compiler} -IROOT {flags} -MD -c src/m.c")
    untouched = snapshot(tmp_path)
    plain, overlaid = ask(tmp_path, commands, {}), ask(tmp_path, commands, overlay)
    assert snapshot(tmp_path) == untouched
    for path, text in overlay.items():
        if text is None:
            (tmp_path / path).unlink()
            with suppress(OSError):  # As in git, a folder goes with its last file.
                (tmp_path / path).parent.rmdir()
        else:
            write(tmp_path, {path: text})
    steps, failures = ask(tmp_path, commands, {})
    assert not failures
    assert plain != overlaid == (steps, {})


def test_a_folder_that_cannot_be_listed_is_passed_through(tmp_path, monkeypatch):
    commands = make(tmp_path, "#include <up.h>", "gcc -IROOT -IROOT/deep/er -c src/m.c")
    expected, scandir = ask(tmp_path, commands, CHANGED), os.scandir

    def refusing(folder):
        if folder == f"{tmp_path}/deep":
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", refusing)
    assert ask(tmp_path, commands, CHANGED) == expected


def test_clang_cl_reads_the_overlay(tmp_path):
    commands = make(tmp_path, "#include <lib/outer.h>", "clang --driver-mode=cl /IROOT /c -- ROOT/src/m.c")
    steps, _ = ask(tmp_path, commands, CHANGED)
    assert f"{tmp_path}/lib/other.h" in {step.included for step in steps}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_compiler_that_reads_past_the_overlay_is_not_believed(tmp_path, compiler):
    source = f'#define NAME "{tmp_path}/lib/a.h"\n#include NAME'
    steps, failures = ask(tmp_path, make(tmp_path, source, f"{compiler} -IROOT -c src/m.c"), CHANGED)
    assert not steps
    assert f"cannot be made to read another version of {tmp_path}/lib/a.h" in failures[0]
