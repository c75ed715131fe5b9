"""The comparison of code, for other processors and object formats than this machine's."""

import subprocess

import pytest

from incgraph.optimise.prover.assembly.digests import Assembly

pytestmark = pytest.mark.tools

UNUSED = 'static int idle() { static int n; return ++n + *"idle"; }\nint before(int (*)() = idle);\n'
CODE = """
    struct Guard { ~Guard(); };
    void show(const char*, double);
    static int left, right;
    int* first() { return &left; }
    int* second() { return &right; }
    int* third() { return &left; }
    void run(int n) { Guard guard; while (n--) show("text", 1.25); }
    static int early = (run(1), 0);
"""


@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "aarch64-linux-gnu", "arm64-apple-macos11"])
def test_only_a_change_of_meaning_shows(target):
    def digests(code):
        command = [
            "clang++",
            "-target",
            target,
            "-S",
            "-fno-addrsig",
            "-fno-verbose-asm",
            "-w",
            "-xc++",
            "-",
            "-o",
            "-",
        ]
        return Assembly(subprocess.check_output(command, input=code, text=True)).digests()

    plain = digests(CODE)
    assert digests(UNUSED + CODE) == plain
    for old, new in [
        ('"text"', '"test"'),
        ("1.25", "1.26"),
        ("third() { return &left", "third() { return &right"),
        ("run(1)", "run(2)"),
        ("~Guard();", "~Guard() {}"),
    ]:
        assert digests(CODE.replace(old, new)) != plain, new


# Each function comes last once, and follows each kind of neighbour.
FUNCTIONS = [
    "int plain(int n) { return n + 1; }",
    "struct Guard { ~Guard(); }; void risky(); void guarded() { Guard guard; risky(); }",
    "struct Lock { ~Lock(); }; int wait(); int locked() { Lock lock; return wait(); }",
    "int a(), b(); int pick(int n) { switch (n) { case 0: return a(); case 1: return b() + 1;"
    " case 2: return a() * 3; case 3: return b() - 9; case 4: return a() ^ b(); } return 0; }",
    "[[gnu::weak]] int maybe(); int ask() { return maybe ? maybe() : 0; }",
]
COMMANDS = [
    "g++ -O2",
    "g++ -O2 -fno-exceptions -fno-asynchronous-unwind-tables",
    "clang++ -O2",
    "clang++ -O2 -masm=intel",
    "clang++ -O2 -target arm64-apple-macos11",
    "clang++ -O2 -target x86_64-apple-macos11",
    "clang++ -O2 -target aarch64-linux-gnu",
    "clang++ -O2 -target thumbv7-linux-gnueabihf",
    "clang++ -O2 -target riscv64-linux-gnu",
]


@pytest.mark.parametrize("newest", [False, True])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_function_is_the_same_beside_any_neighbour(request, command, newest):
    program, *flags = command.split()
    if newest:
        program = request.getfixturevalue("new_compilers") / program
    flags += ["-fno-addrsig"] if command.startswith("clang") else ["-fno-toplevel-reorder"]

    def digests(functions):
        words = [program, *flags, "-S", "-fno-verbose-asm", "-w", "-xc++", "-", "-o", "-"]
        return Assembly(subprocess.check_output(words, input="\n".join(functions), text=True)).digests()

    assert digests(FUNCTIONS) == digests(FUNCTIONS[::-1]) == digests(FUNCTIONS[2:] + FUNCTIONS[:2])


def function(name, before=""):
    return f".type {name},@function\n{before}\n{name}:\n.cfi_startproc\nret\n.cfi_endproc\n.size {name},1\n"


@pytest.mark.parametrize(
    "line",
    ['.linker_option "-lz"', ".symver used,used@V1", ".no_dead_strip idle", ".unheard_of 1", ".Lx: .byte 1"],
)
def test_a_line_between_functions_is_not_lost_with_a_neighbour_that_nothing_uses(line):
    def digests(between):
        text = f".text\n.globl used\n{function('used')}{function('idle')}{between}\n{function('spare')}"
        return Assembly(text).digests()

    assert digests(line) != digests("")


def test_a_function_with_a_private_name_counts_for_its_caller():
    def digest(step):
        private = f".Lf:\n.Lbegin:\n.cfi_startproc\n.Lloop:\n{step}\njmp .Lloop\n.cfi_endproc\n"
        return Assembly(f".text\n{function('idle')}{private}.globl a\na:\ncall .Lf\n").digests()["a"]

    assert digest("inc %eax") != digest("dec %eax")


@pytest.mark.parametrize("line", [".prefalign 4", ".long 12345", ".thumb_func"])
def test_what_leads_up_to_a_function_belongs_to_it(line):
    def digests(before):
        return Assembly(f".text\n.globl a\n.globl b\n{function('a')}{function('b', before)}").digests()

    plain, led = digests(""), digests(line)
    assert [name for name in plain if plain[name] != led[name]] == ["b"]


def with_unused_function(body="nop", section=".text"):
    unused = function("idle").replace("ret", f"{body}\nret")
    return Assembly(f".text\n.globl used\n{function('used')}.section {section}\n{unused}").digests()


def test_an_unused_static_function_may_go_with_its_data():
    body = 'lea .LC0(%rip), %rdi\n.pushsection .rodata\n.LC0: .string "a;b"\n.popsection\ncall used'
    assert with_unused_function(body) == Assembly(f".text\n.globl used\n{function('used')}").digests()


@pytest.mark.parametrize(
    "body",
    [
        "call in_a_library",
        ".macro ret\n.endm",
        ".unheard_of",
        "#APP\na_macro\n#NO_APP",
        "nop; .globl idle",
        ".file 1; .globl idle",
        ".globl used, idle",
        ".hidden elsewhere",
        ".set here, .",
        ".pushsection .data\n.long 1\n.popsection",
        '.pushsection .note.mine,""\n.popsection',
    ],
)
def test_an_unused_function_counts_if_it_may_act_on_more_than_itself(body):
    assert with_unused_function(body) != with_unused_function()


@pytest.mark.parametrize("section", ['.text.vectors,"ax"', '.text,"axR"', '.init,"ax"'])
def test_an_unused_function_counts_in_a_section_that_the_linker_may_keep(section):
    assert with_unused_function(section=section) != with_unused_function()


def test_names_may_differ_in_a_byte_that_looks_like_white_space():
    assert with_unused_function(".globl idle\ncall f\xc3\xa0") != with_unused_function(
        ".globl idle\ncall f\xc3\x85"
    )
