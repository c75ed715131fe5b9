"""What `fix` writes, and what it says of the gain and of a budget that was too small."""

import json
import re

import pytest

from incgraph.optimise.fix.summary import _time_note

pytestmark = pytest.mark.tools

FILES = {
    "src/heavy.h": "#pragma once\nPADDING\n",
    "src/a.h": '#pragma once\n#include "heavy.h"\nenum { A };\n',
    "src/main.c": '#include "a.h"\nint main(void) { return A; }\n',
    "src/other.c": '#include "a.h"\nint other = A;\n',
}
CUT_HEADER = "#pragma once\nenum { A };\n"


@pytest.mark.parametrize("name", ["src/main.c", "build/compile_commands.json"])
def test_the_patch_does_not_replace_a_file_of_the_build(checkout, project, name):
    checkout.load(FILES)
    before = checkout.snapshot()
    assert "was not overwritten" in project.error("fix", "--patch", checkout.root / name)
    assert checkout.snapshot() == before


def test_a_run_that_proves_nothing_leaves_an_older_patch_and_warns(checkout):
    checkout.load(FILES)
    checkout.fix("--patch", checkout.patch)
    older = checkout.patch.read_bytes()
    checkout.fix("--patch", checkout.patch, "--only", "nothing/")
    assert checkout.patch.read_bytes() == older != b""
    assert "was left as it is" in checkout.answer["warnings"][0]


def test_a_dash_sends_the_patch_alone_to_stdout(checkout, project, monkeypatch):
    checkout.load(FILES)
    monkeypatch.chdir(checkout.root)
    outcome = project.run("fix", "--patch", "-", "--format", "json")
    assert json.loads(outcome.err.splitlines()[-1])["totals"]["proved"] == 1
    assert outcome.out.count("diff --git") == 1 and not (checkout.root / "-").exists()
    checkout.patch.write_text(outcome.out)
    checkout.git_apply()
    assert checkout.text("src/a.h") == CUT_HEADER


def test_apply_refuses_a_read_only_file_and_keeps_the_patch(checkout, project):
    checkout.load(FILES)
    (checkout.root / "src/a.h").chmod(0o444)
    before = checkout.snapshot()
    assert "a.h: it is read-only\nNo file was edited" in project.error(
        "fix", "--apply", "--patch", checkout.patch
    )
    assert checkout.snapshot() == before and b'-#include "heavy.h"' in checkout.patch.read_bytes()


def test_it_names_the_rebuilds_that_the_patch_spares(checkout):
    checkout.load(FILES | {"src/user.c": '#include "heavy.h" // IWYU pragma: keep\n'})
    checkout.fix()
    assert checkout.answer["totals"]["rebuilds"] == [
        {"path": "src/heavy.h", "units_before": 3, "units_after": 1}
    ]
    assert "Fewer units rebuild after an edit of src/heavy.h (3 -> 1)." in checkout.answer["notes"]


@pytest.mark.parametrize(
    ("before", "after", "is_noise"),
    [(27.6, 28.7, True), (87, 81, True), (0.1, 0.02, True), (4.1, 2.6, False)],
)
def test_a_small_change_of_time_is_called_noise(before, after, is_noise):
    assert ("within the noise" in _time_note(7, before, after)) == is_noise


def test_a_budget_that_is_too_small_counts_the_cuts_and_says_what_would_do(checkout, project):
    sources = {f"src/s{number}.c": '#include "heavy.h"\n' for number in range(30)}
    checkout.load(FILES | sources)
    table = project.run("fix", "--budget", 0).out
    checkout.fix("--budget", 0)
    untried = checkout.answer["totals"]["untried"]
    assert untried == len(checkout.answer["rows"]) > 30
    assert f"with {untried} cuts untried" in table and len(table.splitlines()) < 10
    assert re.search(r"The next cut affects 2 units, and needs about --budget [1-9]", table)
