import pytest

from incgraph.facts import Compilation, File, Include, Timing, external_key
from repositories import commit

SOURCES = [f"s{number}.c" for number in range(4)]
VECTOR = external_key("vector")


def everywhere(*headers):
    return [Include(source, header) for source in SOURCES for header in headers]


def sized(**sizes):
    return [File(f"{name}.h", bytes=size) for name, size in sizes.items()] + [
        File(source, bytes=100) for source in SOURCES
    ]


def written(project, *arguments):
    outcome = project.run("pch", "--write", project.folder / "pch.h", *arguments)
    assert outcome.status == 0, outcome.err
    return sorted(line.split()[1][1:-1] for line in (project.folder / "pch.h").read_text().splitlines()[1:])


@pytest.fixture(autouse=True)
def outside_any_repository(project, monkeypatch):
    monkeypatch.chdir(project.folder)


def test_the_header_is_chosen_by_what_it_saves_and_not_cut_at_the_limit(project):
    tiny = {f"tiny{number}": 1 for number in range(25)}
    heavy = {f"heavy{number}": 9000 for number in range(22)}
    project.load(*sized(**tiny, **heavy), *everywhere(*(f"{name}.h" for name in tiny | heavy)))
    assert written(project) == written(project, "--limit", 1) == sorted(f"{name}.h" for name in heavy)
    assert project.rows("pch", "--by", "bytes", keys="path saved_bytes chosen")[0] == (
        "heavy0.h",
        36000,
        True,
    )


def test_what_another_choice_surely_brings_in_is_left_out(project):
    edges = ["outer.h -> inner.h", f"inner.h -> {VECTOR}", Include("outer.h", "maybe.h", conditional=True)]
    project.load(
        *sized(outer=900, inner=900, maybe=900), *edges, *everywhere("outer.h", "inner.h", "maybe.h")
    )
    assert written(project) == ["maybe.h", "outer.h"]
    assert project.json("pch")["totals"]["saved_bytes"] == 4 * 2700


def test_a_system_header_that_was_not_read_is_chosen_and_said_to_be(project):
    project.load(*sized(), *everywhere(VECTOR))
    assert written(project) == ["vector"]
    assert "without a size: 1 system header" in project.run("pch").out


def test_seconds_decide_where_they_are_known(project):
    facts = [*sized(long=90000, slow=10), *everywhere("long.h", "slow.h")]
    project.load(*facts)
    assert "-ftime-trace" in project.error("pch", "--by", "seconds")
    for number, source in enumerate(SOURCES):
        facts += [Compilation(number, source, source + ".o"), Timing(source + ".o", 1, {"slow.h": 0.5})]
    project.load(*facts)
    assert (written(project), written(project, "--by", "bytes")) == (["slow.h"], ["long.h"])
    assert project.rows("pch", "--by", "seconds", keys="path saved_seconds basis")[0] == (
        "slow.h",
        2,
        "measured",
    )


@pytest.mark.tools
def test_a_header_that_changes_often_gives_way_to_what_it_includes(project):
    hot = '#include "calm.h"\n' + "int hot;\n" * 50
    files = dict.fromkeys(SOURCES, '#include "hot.h"\n') | {"hot.h": hot, "calm.h": "int calm;\n" * 50}
    project.run("load", commit(project.folder, files))
    assert written(project) == ["hot.h"]
    for number in range(3):
        commit(project.folder, {"hot.h": f"{hot}// {number}\n"})
    assert written(project) == ["calm.h"]
