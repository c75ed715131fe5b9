"""Any bytes give facts or a clear error."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from files import write
from incgraph.build.commands import splitting
from incgraph.build.flags import parser
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.dialects.msvc import MSVC
from incgraph.build.records.depfiles import parse_depfile
from incgraph.errors import InputError
from incgraph.preprocess.syntax import lexer, scan
from incgraph.readers.kinds import kind_of_file
from workshop import load

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

C = [
    "#",
    "include ",
    "#include ",
    "#define A",
    "#if ",
    "#ifndef A",
    "#elif ",
    "#else",
    "#endif",
    "\n",
    "\n",
    "\r",
]
C += [*"\"'<>\\()0A ,!/*", "/*", "*/", "//", 'R"(', ')"', "##", "||", "...", "a.h"]
SHELL = [
    *"\"'\\ =,@/\n",
    "cc ",
    "cl ",
    "-I",
    "-D",
    "-U",
    "-include",
    "-Wp,",
    "-Xclang",
    "-o",
    "--sysroot",
    "m.c",
    "..",
]
SHELL += [
    *"`;()$&|<>",
    " && ",
    "cd ",
    "env ",
    "sh -c ",
    " -- ",
    "CPATH=",
    "nvcc ",
    "-Xcompiler",
    "armcc ",
    " -c ",
]
SHELL += [" m.c ", " -include-pch ", " --config ", " -specs=", " -x ", " /Yu", "cmake -E chdir ", "libtool "]
MAKE = [*"\\ :\n#$|\t/", "m.o", "m.c", "a.h", "C:", "\\\n", ": "]


def mixtures(pieces):
    piece = st.sampled_from([text.encode() for text in pieces])
    return st.lists(st.one_of(piece, piece, piece, st.binary(max_size=3)), max_size=40).map(b"".join)


def outcome(files, name):
    """The project's files, or the error's text."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            loaded = load(
                write(Path(folder), {"m.c": '#include "a.h"', "a.h": ""} | files) / name, root=Path(folder)
            )
        except InputError as error:
            return str(error)
    assert repr(loaded.facts).encode()
    return set(loaded.files)


@seeded
@given(mixtures(C))
def test_source_text(data):
    found = scan(data)
    lines = [line for line, *_ in found.includes]
    assert lines == sorted(set(lines))
    assert all(1 <= line <= found.lines for line in lines)
    assert "x.c" in outcome({"x.c": data + b"\n#include A\n#include A(0,A)"}, "x.c")


@settings(seeded, max_examples=600)
@given(
    st.lists(
        st.sampled_from(["\n#include <a>", "\n#if A", "\n", " x ", " /* ", " */ ", "//", '"', "'", "\n#x"])
    )
)
def test_the_quick_search_finds_what_the_careful_one_does(pieces):
    text = "".join(["\n", *pieces]).encode()
    quick, careful = (
        [found.groups()[:2] for found in find(text)] for find in (lexer.directives, lexer._between_literals)
    )
    assert quick == careful


@seeded
@given(mixtures(SHELL))
def test_command_lines(data):
    entry = {"directory": ".", "file": "m.c", "command": data.decode(errors="surrogateescape")}
    result = outcome({"compile_commands.json": json.dumps([entry])}, "compile_commands.json")
    assert "m.c" in result or "compile_commands.json: entry 1" in result


@seeded
@given(mixtures(MAKE))
def test_depfiles(data):
    result = outcome({"m.d": data}, "m.d")
    assert isinstance(result, set) or "m.d: " in result


# Longer than any recursion survives, and so long that quadratic work overruns the limit many times over.
REPEATS = 100_000
in_linear_time = pytest.mark.time_limit(cpu=5)


@in_linear_time
@pytest.mark.parametrize("lead", ["", "\n#if ", "\n#include ", 'R"()"'])
@pytest.mark.parametrize(
    "piece", ["/* ", ' R"(', "'\\", "\\ ", " #if", "<", "(", "!", "0||", "/**/", "\n#/*", " ", "\n"]
)
def test_runs_in_source_text(lead, piece):
    found = scan(f"#include <a>\n{lead}{piece * REPEATS}#".encode())
    assert found.includes[0][:2] == (1, "<a>")


@in_linear_time
@pytest.mark.parametrize("piece", ['"', "\\", "'a' ", "-I", "-Wp,", " "])
def test_runs_in_a_command(piece):
    for windows in (False, True):
        parsed, _ = parser.parse(
            splitting.split("cc -Ia " + piece * REPEATS, windows), MSVC if windows else GNU
        )
        assert parsed.folders[0] == ("include", "a")


@in_linear_time
@pytest.mark.parametrize("piece", ["\\", "\\\n", "$", "a:", " ", "\n", "#"])
def test_runs_in_a_depfile(tmp_path, piece):
    assert parse_depfile("m.o: m.c " + piece * REPEATS)["m.o"][0] == "m.c"
    assert kind_of_file(str(write(tmp_path, {"x": piece * REPEATS}) / "x")) is None
