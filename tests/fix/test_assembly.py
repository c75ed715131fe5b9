"""The comparison of code, for other processors and object formats than this machine's."""

import subprocess

import pytest

from incgraph.fix.proof.assembly import Assembly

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
        command = ["clang++", "-target", target, "-S", "-fno-verbose-asm", "-w", "-xc++", "-", "-o", "-"]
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
