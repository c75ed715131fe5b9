"""Generated macro programs, against both compilers. INCGRAPH_TEST_PROGRAMS=2000 makes it a long run."""

import os
import re

import pytest

from files import write
from incgraph.preprocess.interpreter import machine, native_machine, replay
from preprocess.interpreter.oracle import compilers, ours
from preprocess.interpreter.programs import Program
from workshop import build

pytestmark = pytest.mark.tools


@pytest.mark.parametrize("seed", range(int(os.environ.get("INCGRAPH_TEST_PROGRAMS", 12))))
def test_each_unit_opens_what_its_compiler_opens(tmp_path, monkeypatch, cc, seed):
    monkeypatch.setattr(replay, "Machine", (machine, native_machine)[seed % 2].Machine)
    program = Program(seed)
    write(tmp_path, program.files)
    commands = [f"{cc} {flags} -c u{number % 3}.c" for number, flags in enumerate(program.flags)]
    truth = {command: files for command in commands if (files := compilers(tmp_path, command))}
    assert truth or seed >= 12
    # A program may be in error, and then its unit must not pass for interpreted.
    loaded = build(tmp_path, {}, *commands, exact=True)
    found = dict(zip(commands, ours(loaded), strict=True))
    assert {command: found[command] for command in truth} == truth
    # Strict C++20 has no #elifdef, to GCC.
    sure = [command for command in truth if not (cc == "gcc" and "c++20" in command)]
    handed_over = int(re.search(r"Handed to the compiler: (\d+)", loaded.notes)[1])
    assert len(commands) - len(truth) <= handed_over <= len(commands) - len(sure)
