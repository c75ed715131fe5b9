"""Tests the comparison of code by mutation: each small change to real assembly must show in the digests.

A mutant that does not show must assemble to the very same object file, or have a reason in `why_harmless`.
Lines of one shape are tried once in each section. INCGRAPH_TEST_EVERY_LINE=1 tries them all.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest

from incgraph.optimise.prover.assembly.digests import Assembly

pytestmark = pytest.mark.tools

PROGRAM = r"""
    asm(".pushsection .data\n.globl blob\nblob: .long 11\nrest: .long 12\n.popsection");
    struct Error { virtual ~Error(); int code = 3; };
    struct Other {};
    Error::~Error() {}
    int work(const char*, double);
    [[gnu::weak]] int optional();
    static int calls;
    thread_local int own = 5;
    [[gnu::visibility("hidden")]] alignas(32) int table[] = {1, 2, 3};
    [[gnu::used]] static const char version[] = "1.0";
    [[gnu::used, gnu::section("plugins")]] static int (*plugin)() = optional;
    template <class T> struct Shared { static int value; };
    template <class T> int Shared<T>::value = work("shared", 0.5);
    [[gnu::constructor(200)]] static void early() { calls = work("early", 2); }
    [[gnu::destructor]] static void late() { work("late", calls); }
    extern "C" int pick(int n) {
      asm volatile("nop\ninside%=: nop" :::);
      switch (n) { case 0: return ++calls; case 1: return own; case 2: return table[calls];
                   case 3: return Shared<int>::value; case 4: return optional(); }
      try { return work("text", 1.25); } catch (const Error& error) { return error.code; } catch (Other) {}
      return 9;
    }
    extern "C" [[gnu::alias("pick")]] int choose(int);
"""
FLAGS = {
    "g++": ["-ftoplevel-reorder", "-fno-section-anchors"],
    "clang++": ["-fno-addrsig"],
}
SWITCH = re.compile(r"\.(?:section|pushsection|popsection|text|data|bss)\b")
# These say something of a symbol or of the file, and it is all the same where they stand.
DECLARATION = re.compile(r"\.(?:globl|weak|hidden|local|comm|set|type|size|ident|file)\b")
LAST_PADDING = re.compile(r"(?<=\d:)\n\.p2align.*(?=\n\.(?:section|text))")
LABEL = re.compile(r"([\w.$]+):")
NUMBER = re.compile(r"(?<![\w.])\d+\b|(?<=0x)\d")
NAME = re.compile(r"(?<=[\s,$*+-])(?:[A-Za-z_]|\.L)[\w.$]*")


def assembly_of(program, flags, source):
    command = [program, *flags, *FLAGS[Path(program).name], "-std=c++17", "-fno-verbose-asm", "-w"]
    return subprocess.check_output([*command, "-S", "-xc++", "-", "-o", "-"], input=source, text=True)


@pytest.fixture(params=["g++", "clang++", "newest g++", "newest clang++"])
def compiler(request):
    age, _, name = request.param.rpartition(" ")
    return str(request.getfixturevalue("new_compilers") / name) if age else name


def mutations(line):
    """Yields the lists of lines that may take the place of `line`."""
    yield [".unheard_of", line]
    yield [".byte 7", line]
    if line.endswith(":"):
        return
    yield []
    for found in NUMBER.finditer(line):
        yield [f"{line[: found.start()]}{int(found[0]) * 2 or 1}{line[found.end() :]}"]
    for found in NAME.finditer(line):
        yield [f"{line[: found.end()]}x{line[found.end() :]}"]
    if line.startswith((".string", ".ascii", ".asciz", ".ident")):
        yield [line.replace('"', '"x', 1)]
    if line.startswith(".globl"):
        yield [line.replace(".globl", ".weak")]
        yield [line, line.replace(".globl", ".protected")]
    if SWITCH.match(line):
        yield ['.section .elsewhere,"aw"']
        yield [line.replace(',"a', ',"Ra')]
        yield [line.replace(',"aw', ',"a').replace(',"ax', ',"awx').replace(',""', ',"x"')]
    elif not line.startswith("."):
        yield [f"x{line}"]


def mutants(lines):
    """Yields the index of a line, and all the lines after one change there."""
    section, shapes = "", set()
    for index, line in enumerate(lines):
        shape = section, re.sub(r"\d+|%\w+|_Z\w+", "", line) if line[0] == "." else line.split()[0]
        if SWITCH.match(line):
            section = re.sub(r"_Z\w+", "", line)
        if shape in shapes and not os.environ.get("INCGRAPH_TEST_EVERY_LINE"):
            continue
        shapes.add(shape)
        for replacement in mutations(line):
            if replacement != [line]:
                yield index, [*lines[:index], *replacement, *lines[index + 1 :]]
        pair = set(lines[index : index + 2])
        if len(pair) == 2 and not any(map(DECLARATION.match, pair)):
            yield index, [*lines[:index], lines[index + 1], line, *lines[index + 2 :]]


def why_harmless(lines, mutant):
    """Returns why a mutant is the same program even if its object file differs, or None."""
    text = "\n".join(lines)
    if LAST_PADDING.sub("", text) == LAST_PADDING.sub("", "\n".join(mutant)):
        return "nothing reads the padding after an exception table, and the next one aligns itself"

    def without(is_incidental, lines):
        return [line for line in lines if not is_incidental(line)]

    def is_idle_label(line):
        label = LABEL.fullmatch(line)
        return label and len(re.findall(rf"{re.escape(label[1])}\b", text)) == 1

    reasons = {
        "the name of the source is only for debuggers": lambda line: line.startswith(".file"),
        "so is the place of a local label that nothing names": is_idle_label,
        "GCC puts this label at the start of a cold part, if there is one": re.compile(r"\.LCOLDB\d+:").match,
    }
    return next((why for why, test in reasons.items() if without(test, lines) == without(test, mutant)), None)


@pytest.mark.parametrize("flags", ["-O0", "-O2 -fPIC"])
def test_every_change_to_the_assembly_is_noticed(compiler, flags, tmp_path):
    def digests(lines):
        return Assembly("\n".join(lines)).digests()

    def object_file(lines):
        (tmp_path / "a.s").write_text("\n".join(lines) + "\n")
        done = subprocess.run([compiler, "-c", "a.s"], cwd=tmp_path, capture_output=True)
        return None if done.returncode else (tmp_path / "a.o").read_bytes()

    text = assembly_of(compiler, flags.split(), PROGRAM)
    text = re.sub(r"(?m)^\s*(\w+:) ", r"\1\n", text)  # GCC copies inline assembly as it was written.
    lines = [line for line in map(str.strip, text.split("\n")) if line and line[0] != "#"]
    original, original_object = digests(lines), object_file(lines)
    assert original_object
    tried, missed = 0, []
    for index, mutant in mutants(lines):
        tried += 1
        if digests(mutant) != original or why_harmless(lines, mutant):
            continue
        if object_file(mutant) != original_object:
            missed.append(f"{lines[index - 1 : index + 3]} -> {mutant[index : index + 2]}")
    assert tried > 500
    assert not missed, "\n".join(missed)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_unused_standard_headers_change_nothing(compiler, level):
    def digests(includes):
        text = assembly_of(compiler, [level, "-D__ioinit=*__ioinit"], includes + PROGRAM)
        return Assembly(text).digests()

    assert digests("#include <vector>\n#include <regex>\n#include <iostream>\n") == digests("")
