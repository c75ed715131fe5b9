"""The prover on its own, with no graph and no cuts: does a unit give the same code with files replaced?"""

import errno
import json
import os
import tempfile
import time

import pytest

from files import write
from incgraph.build.compiler import OverlayTree
from incgraph.errors import MachineError
from incgraph.optimise.prover import (
    Conclusion,
    OriginalContents,
    OutOfTime,
    Prover,
    UnitVersion,
    symbol_names,
)
from incgraph.readers.builds import open_build
from incgraph.readers.options import ReadOptions

pytestmark = pytest.mark.tools

HEADER = "enum { SIZE = 4 };\nint unused(void);\n"
FILES = {"size.h": HEADER, "main.c": '#include "size.h"\nint size(void) { return SIZE; }\n'}


class OneUnit:
    """A project whose only unit is main.c."""

    def __init__(self, root, compiler):
        self.root = root
        entry = {"directory": str(root), "file": "main.c", "arguments": [compiler, "-Wall", "-c", "main.c"]}
        write(root, FILES | {"compile_commands.json": json.dumps([entry])})
        self.build = open_build([root / "compile_commands.json"], ReadOptions(root=root, exact=True))

    def version(self, files):
        [unit] = self.build.units
        replaced = {str(self.root / path): text.encode() for path, text in files.items()}
        with self.build.tracer() as tracer:
            [trace] = tracer.trace([unit], replaced)
        return UnitVersion(unit, frozenset(trace.files), replaced)

    def prover(self, deadline=None):
        return Prover(self.build.project, OriginalContents("test"), jobs=1, deadline=deadline)

    def compare(self, prover, files):
        return prover.compare(self.version({}), self.version(files))()


@pytest.fixture
def unit(tmp_path, monkeypatch, faulty_gcc):
    monkeypatch.setenv("INCGRAPH_CACHE", str(tmp_path / "cache"))
    return OneUnit(tmp_path.resolve() / "checkout", faulty_gcc.path)


def test_a_file_that_only_looks_different_gives_the_same_code(unit):
    with unit.prover() as prover:
        comparison = unit.compare(prover, {"size.h": f"struct later;\n/* A comment. */ {HEADER}"})
    assert (comparison.conclusion, comparison.reason) == (Conclusion.SAME, "")
    assert (unit.root / "size.h").read_text() == HEADER


def test_a_file_may_be_added(unit):
    with unit.prover() as prover:
        files = {"copy.h": HEADER, "main.c": FILES["main.c"].replace("size.h", "copy.h")}
        assert unit.compare(prover, files).conclusion is Conclusion.SAME
    assert not (unit.root / "copy.h").exists()


@pytest.mark.parametrize(
    ("other_header", "reason"),
    [
        ("enum { SIZE = 8 };", "the generated code of main.c changes: size"),
        ("", "main.c:2: error: 'SIZE' undeclared"),
        ("enum { SIZE = 4 }; static int idle;", "a new warning: other.h:1: warning: 'idle' defined but"),
    ],
)
def test_a_difference_is_named(unit, other_header, reason):
    with unit.prover() as prover:
        files = {"other.h": other_header, "main.c": FILES["main.c"].replace("size.h", "other.h")}
        comparison = unit.compare(prover, files)
    assert comparison.conclusion is Conclusion.DIFFERENT
    assert comparison.reason.startswith(reason)


def test_a_unit_that_was_broken_already_is_not_comparable(unit):
    with unit.prover() as prover:
        comparison = prover.compare(unit.version({"size.h": ""}), unit.version({}))()
    assert comparison.conclusion is Conclusion.NOT_COMPARABLE


def test_the_deadline_ends_the_wait_and_the_compiler_is_killed(unit, faulty_gcc):
    version = unit.version({})
    faulty_gcc.block("*-S*")
    with unit.prover(deadline=time.monotonic()) as prover:
        pending = prover.compare(version, version)
        compiler = faulty_gcc.wait_until_blocked()
        with pytest.raises(OutOfTime):
            pending()
    with pytest.raises(ProcessLookupError):
        os.kill(compiler, 0)


def test_a_crash_is_undecided_and_the_same_prover_tries_again(unit, faulty_gcc):
    with unit.prover() as prover:
        faulty_gcc.fail("*-S*", "exit 139")
        assert unit.compare(prover, {}).conclusion is Conclusion.UNDECIDED
        faulty_gcc.mend()
        assert unit.compare(prover, {}).conclusion is Conclusion.SAME


def test_half_a_file_on_a_full_disk_is_not_compiled_later(unit, monkeypatch):
    files = {"size.h": HEADER + "\n"}
    show = OverlayTree.show

    def show_in_part(overlay, contents):
        show(overlay, contents)
        for path in contents:
            os.truncate(overlay.top + path, 5)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    version = unit.version(files)
    with pytest.raises(MachineError, match="No space left"), unit.prover() as prover:
        with monkeypatch.context() as full_disk, pytest.raises(OSError, match="No space left"):
            full_disk.setattr(OverlayTree, "show", show_in_part)
            prover.compare(version, version)()
        assert prover.compare(version, version)().conclusion is Conclusion.SAME
        monkeypatch.setattr(OverlayTree, "show", show_in_part)
        unit.compare(prover, {})


OTHER_SIZE = {"other.h": "enum { SIZE = 8 };", "main.c": FILES["main.c"].replace("size.h", "other.h")}
DAMAGE = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[:-9],
    "not text": lambda content: b"\xff" * 99,
    "wrong shape": lambda content: b"[null, [], 1, 2, 3, 4]",
    "one bit": lambda content: content[:-9] + bytes([content[-9] ^ 1]) + content[-8:],
}


def assert_finds_the_other_size(unit):
    with unit.prover() as prover:
        assert unit.compare(prover, OTHER_SIZE).reason == "the generated code of main.c changes: size"
    return prover.counts


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_result_is_compiled_again(unit, tmp_path, damage):
    assert_finds_the_other_size(unit)
    for entry in (tmp_path / "cache/fix").iterdir():
        entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
    assert assert_finds_the_other_size(unit).reused == 0
    assert assert_finds_the_other_size(unit).reused == 2


def test_a_result_under_another_name_proves_nothing(unit, tmp_path):
    assert_finds_the_other_size(unit)
    first, second = (tmp_path / "cache/fix").iterdir()
    second.write_bytes(first.read_bytes())
    assert assert_finds_the_other_size(unit).reused == 1


def test_a_cache_that_cannot_be_written_is_done_without(unit, monkeypatch):
    monkeypatch.setenv("INCGRAPH_CACHE", str(unit.root / "main.c"))
    assert assert_finds_the_other_size(unit).compiled == 2


def test_a_temporary_folder_that_cannot_be_written_is_an_error(unit, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(unit.root / "main.c"))
    with pytest.raises(MachineError, match=r"cannot make a scratch folder: Not a directory\n.*TMPDIR"):
        assert_finds_the_other_size(unit)


def test_a_scratch_folder_that_fails_during_the_run_is_an_error(unit, faulty_gcc):
    faulty_gcc.fail("*-S*", 'rm "$TMPDIR/output"; mkdir "$TMPDIR/output"; exit 0')
    with pytest.raises(MachineError, match="output: Is a directory"):
        assert_finds_the_other_size(unit)


def test_a_demangler_that_hangs_is_not_waited_for(unit, tmp_path, monkeypatch):
    write(tmp_path, {"bin/c++filt": "#!/bin/sh\nexec sleep 6000\n"})
    (tmp_path / "bin/c++filt").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setattr(symbol_names, "_DEMANGLING_SECONDS", 0.01)
    assert_finds_the_other_size(unit)
