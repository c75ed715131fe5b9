import random

import pytest

from incgraph.facts import Compilation, File, Include, Known, Opened, Probe, Taken, external_key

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


def budget(bound, most):
    return f'[[rule]]\nname = "b"\ntype = "budget"\nfiles = "core.h"\nmax_{bound} = {most}\n'


def sized(project, heavy=4000):
    sizes = {"a.c": 1, "b.c": 2, "core.h": 30, "mid.h": 0, "other.h": 0, "heavy.h": heavy, "shared.h": 500}
    project.load(
        *(File(path, bytes=size) for path, size in sizes.items()),
        *("a.c -> core.h", "mid.h -> core.h", "other.h -> core.h", "b.c -> mid.h", "a.c -> shared.h"),
        *("core.h -> heavy.h", "core.h -> shared.h", "heavy.h -> x.h", "heavy.h -> y.h", "heavy.h -> z.h"),
    )


@pytest.mark.parametrize(
    ("bound", "figure"),
    [("sources", 2), ("direct", 3), ("dependents", 4), ("deps", 5), ("expanded", 4530), ("cost", 8560)],
)
def test_each_bound_of_a_budget_passes_at_its_figure_and_fails_below(project, bound, figure):
    sized(project)
    assert check(project, budget(bound, figure)).status == 0
    outcome = check(project, budget(bound, figure - 1))
    assert (outcome.status, f"{bound} is {figure:,}, over {figure - 1:,}" in outcome.out) == (1, True)


def test_a_ratchet_lets_a_recorded_figure_shrink_but_not_grow(project):
    rules, baseline = budget("expanded", 100), ("--baseline", project.folder / "baseline.json")
    sized(project)
    assert check(project, rules, *baseline, "--update-baseline", "--ratchet").status == 0
    assert check(project, rules, *baseline).status == 0
    sized(project, heavy=4001)
    outcome = check(project, rules, *baseline)
    assert (outcome.status, "4,531, over 100, and has grown from 4,530" in outcome.out) == (1, True)
    sized(project, heavy=3000)
    assert check(project, rules, *baseline, "--update-baseline").status == 0
    sized(project, heavy=3001)
    assert check(project, rules, *baseline).status == 1


def test_a_tolerance_is_recorded_and_outlives_an_update(project):
    rules, path = budget("expanded", 100), project.folder / "baseline.json"
    sized(project, heavy=3470)
    check(project, rules, "--baseline", path, "--update-baseline", "--ratchet", "--tolerance", "0.3%")
    check(project, rules, "--baseline", path, "--update-baseline")
    assert (
        path.read_text() == '{"version": 3, "violations": [\n  ["b", "core.h", "expanded", 4000, 0.3]\n]}\n'
    )
    sized(project, heavy=3470 + 12)
    assert check(project, rules, "--baseline", path).status == 0
    assert check(project, rules, "--baseline", path, "--tolerance", "0").status == 1
    sized(project, heavy=3470 + 13)
    outcome = check(project, rules, "--baseline", path)
    assert (outcome.status, "has grown from 4,000 by more than 0.3%" in outcome.out) == (1, True)


def test_a_baseline_of_version_2_is_written_and_read_as_released(project):
    rules, path = budget("expanded", 100), project.folder / "baseline.json"
    sized(project)
    check(project, rules, "--baseline", path, "--update-baseline", "--ratchet")
    assert path.read_text() == '{"version": 2, "violations": [\n  ["b", "core.h", "expanded", 4530]\n]}\n'
    sized(project, heavy=4012)
    assert check(project, rules, "--baseline", path, "--ratchet").status == 1
    assert check(project, rules, "--baseline", path, "--ratchet", "--tolerance", "1%").status == 0
    assert "not a percentage" in check(project, rules, "--baseline", path, "--tolerance", "-1").err


def test_a_project_without_rules_is_an_error_unless_that_is_allowed(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    project.load("a.c -> a.h")
    assert "there are no rules" in project.error("check")
    outcome = project.run("check", "--allow-no-rules", "--format", "github")
    assert (outcome.status, "::warning title=incgraph::No rule was checked" in outcome.out) == (0, True)
    assert check(project, "", "--allow-no-rules").status == 2


def test_a_baseline_of_version_1_is_written_and_read_as_released(project):
    rules, path = budget("expanded", 100), project.folder / "baseline.json"
    sized(project)
    check(project, rules, "--baseline", path, "--update-baseline")
    assert path.read_text() == '{"version": 1, "violations": [\n  ["b", "core.h", "expanded"]\n]}\n'
    sized(project, heavy=9000)
    assert check(project, rules, "--baseline", path).status == 0
    outcome = check(project, rules, "--baseline", path, "--ratchet")
    assert (outcome.status, "has no figures" in outcome.out) == (0, True)


def test_of_equally_short_chains_the_one_that_sorts_first_is_shown(project):
    hops = [
        (a, b) for a in ("db/a.h", "n.h", "o.h") for b in ("k.h", "l.h", "m.h")[:: 1 if a == "db/a.h" else -1]
    ]
    includes = [Include(*(hop if hop[0] == "db/a.h" else hop[::-1])) for hop in hops]
    includes += [Include(path, "ui/w.h") for path in ("n.h", "o.h")]
    for seed in range(3):
        project.load(*random.Random(seed).sample(includes, len(includes)))
        assert "db/a.h -> k.h -> n.h -> ui/w.h" in check(project, LAYERS).out


def test_a_route_and_a_budget_count_only_what_one_unit_takes(project):
    taken = {
        ("db/a.c", "core.h"): 0b01,
        ("core.h", "glue.h"): 0b01,
        ("ui/b.c", "core.h"): 0b10,
        ("core.h", "ui/w.h"): 0b10,
        ("ui/b.c", "glue.h"): 0b10,
        ("glue.h", "ui/x.h"): 0b10,
    }
    project.load(
        *(
            Compilation(number, path, path + ".o", Known.INCLUDES)
            for number, path in enumerate(["db/a.c", "ui/b.c"])
        ),
        *(
            fact
            for hop, units in taken.items()
            for fact in (Include(*hop), Taken(*hop, units), Opened(hop[1], units))
        ),
    )
    assert check(project, LAYERS).status == 0
    assert "deps is 2, over 1" in check(project, budget("deps", 1)).out
    rule = '[[rule]]\nname = "r"\ntype = "forbidden"\nfrom = ["db/a.c", "ui/b.c"]\nto = "ui/w.h"\n'
    rows = project.graph.check(project.write({"routes.toml": rule}) / "routes.toml").rows
    assert [row["chain"] for row in rows] == [["ui/b.c", "core.h", "ui/w.h"]]


def test_rules_and_baseline_come_from_the_projects_settings(project, monkeypatch):
    project.load("db/a.h -> ui/w.h")
    monkeypatch.chdir(project.write({"sub/x": ""}) / "sub")
    assert "--rules" in project.error("check")
    project.write({"incgraph.toml": f'baseline = "known.json"\nexact = false\n{LAYERS}'})
    assert project.run("check").status == 1
    assert project.run("check", "--update-baseline").status == 0
    assert (project.run("check").status, (project.folder / "known.json").exists()) == (0, True)
    assert check(project, LAYERS).status == 1


def test_a_stale_graph_is_said_first_and_fails_if_strict(project):
    root = project.write({"code/db/a.h": "", "code/ui/w.h": ""}) / "code"
    project.run("load", root)
    assert check(project, LAYERS, "--strict").status == 0
    project.write({"code/db/a.h": '#include "../ui/w.h"'})
    outcome = check(project, LAYERS)
    assert (outcome.status, outcome.out.startswith("warning:")) == (0, True)
    assert check(project, LAYERS, "--strict").status == 1
    update = ("--strict", "--baseline", project.folder / "known.json", "--update-baseline")
    assert (check(project, LAYERS, *update).status, (project.folder / "known.json").exists()) == (2, False)


def test_asking_whether_a_header_exists_breaks_no_rule(project):
    project.load("db/a.h -> ui/w.h", Probe("db/a.h", "ui/w.h"), "ui/w.h -> db/a.h")
    direct = '[[rule]]\nname = "direct"\ntype = "forbidden"\nfrom = "db/"\nto = "ui/"\ndirect_only = true\n'
    assert check(project, LAYERS + CYCLES + direct).status == 0
