"""What a row says of its commit."""

import json

import pytest

from changes.branch import BASE, size
from changes.history.past import HEAVIER
from files import write
from incgraph.changes.history.summary import sparkline
from repositories import git
from scenario import pick

pytestmark = pytest.mark.tools

CAUSES = "growth source_growth from line to line_growth rebuilt"
LINE = len('\n#include "big.h"\n')


@pytest.mark.parametrize("flag", ["--exact", "--no-exact"])
def test_each_kind_of_change_has_its_cause(past, flag):
    past.flags = [flag]
    new = '#include "leaf.h"\n'
    past.of(
        HEAVIER,
        {"leaf.h": BASE["leaf.h"] + "\n"},
        {"app/new.c": new},
        {"app/alone.c": BASE["app/alone.c"], "app/new.c": None},
        {"notes": "text"},
    )
    big, new_size = size("big.h"), len(new) + size("leaf.h") + 1
    assert past.rows(CAUSES)[1:] == [
        (big + LINE, 0, "app/alone.c", 2, "big.h", big, 1),
        (3, 0, None, None, None, None, 3),
        (new_size, new_size, None, None, None, None, 1),
        (-big - LINE - new_size, -new_size, "app/alone.c", 2, "big.h", -big, 1),
        (0, 0, None, None, None, None, 0),
    ]


def test_all_of_a_root_commit_is_new_sources(past):
    past.of()
    [(size_after, growth, of_sources)] = past.rows("bytes growth source_growth")
    assert size_after == growth == of_sources > 0


def test_the_line_to_blame_is_the_one_that_the_commit_wrote(past):
    past.flags = ["--exact", "--system"]
    past.of({"leaf.h": BASE["leaf.h"] + '#include "new.h"\n', "new.h": "#include <stdio.h>\n"})
    assert past.rows("from line to")[-1] == ("leaf.h", 7, "new.h")


def test_a_line_is_not_blamed_for_a_header_that_grew(past):
    past.of(HEAVIER | {"leaf.h": "int leaf;\n" * 1000})
    assert past.rows("from")[-1] is None


def test_a_removed_line_has_the_number_that_it_last_had(past):
    past.of(HEAVIER, {"app/alone.c": "\n\n" + HEAVIER["app/alone.c"]}, {"app/alone.c": BASE["app/alone.c"]})
    assert past.rows("line")[1:] == [2, None, 4]


@pytest.mark.parametrize("flag", ["--exact", "--no-exact"])
def test_a_renamed_source_keeps_its_own_flags_and_is_not_new(past, project, flag):
    moved = {"app/main.c": None, "other/start.c": BASE["app/main.c"]}
    header = {"leaf.h": None, "twig.h": BASE["leaf.h"]}
    header |= {name: BASE[name].replace('"leaf.h"', '"twig.h"') for name in ("core.h", "app/alone.c")}
    past.flags = [flag]
    past.of(moved, header)
    database = past.folder / "build/compile_commands.json"
    database.write_text(database.read_text().replace("-c other/start.c", "-DTOOL -c other/start.c"))
    project.run("load", database, flag)
    today = project.json("hotspots", "--by", "cost")["totals"]["expanded"]
    assert past.rows("bytes growth source_growth from")[1:] == [(today, 0, 0, None)] * 2
    assert past.rows("bytes", "HEAD~2") == [today]
    assert len(set(past.rows("cost dependents", "--file", "twig.h"))) == 1


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_a_source_that_changed_its_language_is_read_in_todays(past, project, compiler):
    source = '#ifdef __cplusplus\n#include "big.h"\n#endif\n'
    past.commit({"a.c": source, "big.h": BASE["big.h"]}, {"a.c": None, "a.cc": source})
    entry = {"directory": str(past.folder), "file": "a.cc", "command": f"{compiler} -std=c++17 -c a.cc"}
    write(past.folder, {"compile_commands.json": json.dumps([entry])})
    project.run("load", "compile_commands.json", "--exact")
    assert past.rows("growth") == [len(source) + size("big.h"), 0]
    assert past.review("--max-growth", "0%", revisions="HEAD^!")["causes"] == []


def test_a_deleted_source_counts_if_its_like_is_compiled(past, project):
    old = {"app/old.c": "1" * 10, "app/old_test.c": "2" * 200, "windows/old.c": "3" * 3000}
    past.of(old | {"app/main_test.c": "", "windows/port.c": ""}, dict.fromkeys(old))
    database = past.folder / "build/compile_commands.json"
    entries = [each for each in json.loads(database.read_text()) if each["file"] in BASE]
    database.write_text(json.dumps(entries))
    project.run("load", database, "--exact")
    answer = past.history()
    assert pick(answer["rows"], "source_growth")[1:] == [10, -10]
    assert "neighbour's flags: up to 1 in a commit." in str(answer["notes"])


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        ("#error old\n", "app/alone.c cannot be preprocessed"),
        ('#include "lost.h"\n', '"lost.h", which is not'),
    ],
)
def test_a_commit_that_cannot_be_read_whole_says_so(past, project, broken, cause):
    own = {"app/alone.c": '#include "own.h"\n', "own.h": "\n"}
    hashes = past.of(own, {"own.h": broken}, {"notes": ""}, own, {"notes": "later"})
    answer = past.history()
    assert [bool(gap) for gap in pick(answer["rows"], "gap")] == [False, False, True, True, True, False]
    assert not answer["complete"]
    assert cause in answer["warnings"][0]
    assert project.run("history").out.count(" incomplete ") == 3
    assert past.rows("bytes")[-1] == past.size_of(hashes[-1])


def test_rebuilds_have_the_seconds_that_the_build_recorded(past, project):
    past.of(HEAVIER, {"leaf.h": ""})
    assert past.rows("seconds") == [None] * 3
    log = "# ninja log v5\n0\t1500\t0\tapp/alone.c.o\t1\n0\t250\t0\tapp/main.c.o\t2\n"
    past.load(write(past.folder, {"build/.ninja_log": log}) / "build/.ninja_log")
    answer = past.history()
    assert pick(answer["rows"], "rebuilt seconds")[1:] == [(1, 1.5), (3, 1.75)]
    assert "2 rebuilds of units with no record" in str(answer["notes"])


def test_the_ranking_has_the_largest_growth_first_and_filters_choose_commits(past, project):
    root, heavier, longer, shorter = past.of(HEAVIER, {"leaf.h": BASE["leaf.h"] + "\n"}, {"big.h": ""})
    assert project.rows("history", keys="commit") == [root, heavier, longer, shorter]
    assert project.rows("history", "--only", "big.h", keys="commit") == [root, shorter]
    assert project.rows("history", "--file", "ui/view.h", "--limit", 1, keys="commit cost_growth") == [
        (root, size("ui/view.h"))
    ]
    assert project.graph.history("HEAD~2..", limit=1).truncated


def test_the_table_has_the_line_and_a_sparkline_and_a_subject_stays_text(past, project):
    past.of(HEAVIER)
    git(past.folder, "commit", "-q", "--amend", "-m", "=1+1 \x1b[31m größe")
    table = project.run("history").out
    assert "=1+1 \\x1b[31m größe" in table
    assert f"app/alone.c:2 -> big.h (+{size('big.h'):,})" in table
    assert "\n▁▅█\n" in table or "\n▁▄█\n" in table
    assert "'=1+1" in project.run("history", "--format", "csv").out


def test_a_sparkline_keeps_its_ends_and_fits_a_line():
    assert sparkline([5, 5]) == "▁▁"
    assert sparkline(range(8)) == "▁▂▃▄▅▆▇█"
    long = sparkline(range(1000))
    assert (len(long), long[0], long[-1]) == (60, "▁", "█")


def test_bad_requests_are_explained(past, project):
    past.of()
    assert "no range of commits" in project.error("history", "HEAD -- app")
    assert 'no revision "nowhere"' in project.error("history", "nowhere")
    assert "no file of graph" in project.error("history", "--file", "none.h")
    project.load("a.c -> a.h")
    assert "history reads the code" in project.error("history")
