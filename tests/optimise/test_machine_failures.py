"""A failure of the machine is no verdict on a cut, and leaves nothing in the cache."""

import pytest

from incgraph.optimise.prover import pool

pytestmark = pytest.mark.tools

CUT = "include/a.h", "include/heavy.h"
FILES = {
    "include/heavy.h": "#pragma once\nPADDING\n",
    "include/a.h": '#pragma once\n#include "heavy.h"\nstatic inline int a(void) { return 0; }\n',
    "main.c": '#include "a.h"\nint main(void) { return a(); }\n',
}
# Patterns for the arguments of each kind of compile that a proof makes.
STEPS = {
    "preprocessing": "*-fpch-preprocess*",
    "unit": "*-S?-o*",
    "header alone": "*-fsyntax-only*",
    "inline functions": "*-fkeep-inline-functions*",
}
CRASH = "exit 139"  # How a shell script reports that its child died of SIGSEGV.


@pytest.fixture
def loaded(checkout, faulty_gcc):
    checkout.c = faulty_gcc.path
    checkout.load(FILES)
    return checkout


def assert_proved_once_mended(checkout, faulty_gcc):
    faulty_gcc.mend()
    assert checkout.fix("--limit", 1)[CUT]["verdict"] == "proved"


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize(
    ("action", "message"),
    [
        # GCC gives this one a file and a line, as it does a compile error.
        ("echo 'main.c:2:1: fatal error: error writing to o: No space left on device' >&2; exit 1", "space"),
        ("echo 'gcc: fatal error: Killed signal terminated program cc1' >&2; exit 1", "out of memory"),
        ("kill -KILL $$", "out of memory"),
    ],
    ids=["full disk", "child killed", "driver killed"],
)
def test_a_machine_that_runs_out_is_an_error(loaded, project, faulty_gcc, step, action, message):
    faulty_gcc.fail(STEPS[step], action)
    assert message in project.error("fix", "--apply")
    assert loaded.text("include/a.h") == FILES["include/a.h"]
    assert_proved_once_mended(loaded, faulty_gcc)


@pytest.mark.parametrize("step", STEPS)
def test_a_crash_leaves_the_cut_untried(loaded, faulty_gcc, step):
    faulty_gcc.fail(STEPS[step], CRASH)
    row = loaded.fix()[CUT]
    assert row["verdict"] == "untried" and "crashed with SIGSEGV" in row["reason"]
    assert "does not compile" not in str(loaded.answer)
    assert_proved_once_mended(loaded, faulty_gcc)


@pytest.mark.parametrize("message", ["", "main.c:2:1: internal compiler error: Segmentation fault"])
def test_a_failure_that_names_no_error_leaves_the_cut_untried(loaded, faulty_gcc, message):
    """A wrapper script may hide that the compiler was killed. This one fails only on the edited header."""
    faulty_gcc.fail(STEPS["unit"], f"grep -q heavy ../include/a.h || {{ echo '{message}' >&2; exit 1; }}")
    assert loaded.fix()[CUT]["verdict"] == "untried"
    assert_proved_once_mended(loaded, faulty_gcc)


def test_a_timeout_leaves_the_cut_untried(loaded, faulty_gcc, monkeypatch):
    faulty_gcc.block(STEPS["preprocessing"])  # It is the first step of every compile, so none can finish.
    with monkeypatch.context() as impatient:
        impatient.setattr(pool, "TIMEOUT_SECONDS", 0.1)
        row = loaded.fix()[CUT]
    assert row["verdict"] == "untried" and "was stopped after 0.1 seconds" in row["reason"]
    assert_proved_once_mended(loaded, faulty_gcc)


def test_a_crash_on_one_unit_blocks_only_its_own_cuts(checkout, faulty_gcc):
    checkout.c = faulty_gcc.path
    checkout.load(FILES | {"include/b.h": "PADDING\n", "other.c": '#include "b.h"\nint other;\n'})
    faulty_gcc.fail("*other.c*-S?-o*", CRASH)
    rows = checkout.fix()
    assert (rows[CUT]["verdict"], rows["other.c", "include/b.h"]["verdict"]) == ("proved", "untried")
    assert any(note.startswith("other.c could not be checked") for note in checkout.answer["notes"])


def test_a_gain_that_a_crash_hides_is_not_said_to_be_nothing(checkout, faulty_gcc):
    """Only the compiler can follow this unit, and it crashes when it is asked about the edited files."""
    checkout.c = faulty_gcc.path
    checkout.load(FILES | {"main.c": "#if 'ab'\n#endif\n" + FILES["main.c"]}, "-w")
    faulty_gcc.fail("*-fpch-preprocess*|*-S?-o*) ;; *-fno-canonical-system-headers*", CRASH)
    row = checkout.fix()[CUT]
    assert row["verdict"] == "untried" and "its gain in main.c could not be counted" in row["reason"]
    assert_proved_once_mended(checkout, faulty_gcc)
