import pytest

from incgraph.facts import Include, external_key

LAYERS = '[[rule]]\nname = "tiers"\ntype = "layers"\nlayers = ["ui/", "db/"]\n'
CYCLES = '[[rule]]\nname = "loops"\ntype = "no-cycles"\n'
REGEX = '[[rule]]\nname = "regex"\ntype = "forbidden"\nfrom = "*.h"\nto = "regex"\n'


def check(project, rules, *more):
    (project.folder / "rules.toml").write_bytes(rules if isinstance(rules, bytes) else rules.encode())
    return project.run("check", "--rules", project.folder / "rules.toml", *more)


def test_a_violation_shows_its_chain_with_lines_and_exits_with_1(project):
    project.load(Include("db/a.h", "glue.h", 3), Include("glue.h", "ui/w.h", 8), "ui/w.h -> db/b.h")
    outcome = check(project, LAYERS)
    assert outcome.status == 1
    assert "db/a.h:3 -> glue.h:8 -> ui/w.h" in outcome.out
    project.load("ui/w.h -> db/b.h")
    assert check(project, LAYERS).status == 0


def test_a_baseline_outlives_moved_lines_and_a_shorter_chain_but_not_a_new_violation(project):
    baseline = ("--baseline", project.folder / "baseline.json")
    project.load(Include("db/a.h", "glue.h", 3), Include("glue.h", "ui/w.h", 8))
    assert check(project, LAYERS, *baseline, "--update-baseline").status == 0
    project.load(Include("db/a.h", "ui/w.h", 40))
    assert check(project, LAYERS, *baseline).status == 0
    project.load("db/a.h -> ui/w.h", "db/b.h -> ui/w.h")
    outcome = check(project, LAYERS, *baseline)
    assert (outcome.status, "db/b.h" in outcome.out, "db/a.h" in outcome.out) == (1, True, False)


def test_a_cycle_in_the_baseline_may_shrink_but_not_grow(project):
    baseline = ("--baseline", project.folder / "baseline.json")
    pair = ("a.h -> b.h", "b.h -> a.h")
    project.load(*pair, "b.h -> c.h", "c.h -> a.h")
    check(project, CYCLES, *baseline, "--update-baseline")
    project.load(*pair)
    assert check(project, CYCLES, *baseline).status == 0
    project.load(*pair, "b.h -> d.h", "d.h -> a.h")
    outcome = check(project, CYCLES, *baseline)
    assert (outcome.status, "b.h -> d.h -> a.h -> b.h" in outcome.out) == (1, True)


def test_a_header_that_nothing_includes_any_more_can_stay_forbidden(project):
    project.load("a.c -> a.h")
    assert "allow_absent" in check(project, REGEX).err
    assert check(project, REGEX + "allow_absent = true").status == 0
    project.load(f"a.h -> {external_key('regex')}")
    assert check(project, REGEX + "allow_absent = true").status == 1


def test_rules_saved_on_windows_are_read(project):
    project.load("db/a.h -> ui/w.h")
    assert check(project, LAYERS.replace("\n", "\r\n").encode("utf-8-sig")).status == 1


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (LAYERS.replace("ui/", "iu/"), '"iu/" matches no file'),
        (LAYERS.replace('"ui/"', '"*.h"'), "db/a.h is in layers 1 and 2"),
        (LAYERS + LAYERS, '2 rules are named "tiers"'),
        (LAYERS + "layres = 1", "layres"),
        ('[[rule]]\nname = "b"\ntype = "budget"\nfiles = "*.h"', "a budget needs a bound"),
        ("[[rule]\n", "line 1"),
        ("", "rule: Field required"),
        (b"\xff\xfe\x00", "not UTF-8"),
    ],
)
def test_bad_rules_name_the_file_and_the_cause(project, rules, cause):
    project.load("ui/w.h -> db/a.h")
    outcome = check(project, rules)
    assert (outcome.status, "rules.toml" in outcome.err, cause in outcome.err) == (2, True, True), outcome.err


def test_a_baseline_must_exist_and_never_overwrites_another_file(project):
    project.load("db/a.h -> ui/w.h")
    assert "no such baseline" in check(project, LAYERS, "--baseline", project.folder / "none.json").err
    assert (
        check(project, LAYERS, "--baseline", project.folder / "rules.toml", "--update-baseline").status == 2
    )
    assert (project.folder / "rules.toml").read_text() == LAYERS
