"""The Cypher in docs/browser.md, run on the example that it names."""

import re

from scenario import CHECKOUT, pick

PAGE = (CHECKOUT / "docs" / "browser.md").read_text("utf-8")


def test_the_ten_questions_agree_with_the_reports(weather):
    texts = re.findall(r"```cypher\n(.*?)```", PAGE, re.DOTALL)
    loaded, kinds, direct, shared, rebuilt, why, cycles, costs, cuts, lacks = (
        weather.graph.cypher(text).rows for text in texts
    )
    assert loaded == [{"files": sum(pick(kinds, "files")), "includes": 46, "complete": True}]
    assert sorted(pick(direct, "path")) == weather.rows("deps", "net/socket.h", "--depth", 1)
    assert pick(shared, "path") == weather.rows("hotspots", "--limit", 5)
    assert pick(rebuilt, "path") == sorted(weather.rows("impact", "log.h", "--sources"))
    assert len(why[0]["route"]) == 1 + len(weather.rows("why", "main.cpp", "json.h", keys="to"))
    assert pick(cycles, "files") == weather.rows("cycles", keys="files")
    assert pick(costs, "path") == weather.rows("hotspots", "--by", "cost", "--limit", 5)
    assert pick(cuts, "from line to") == weather.rows(
        "cuts", "--own-headers", "--limit", 3, keys="from line to"
    )
    assert sorted(path for row in lacks for path in row["paths"]) == sorted(weather.rows("doctor"))


def test_the_example_of_an_own_query_runs(weather):
    folder = weather.write({"large.cypher": re.search(r"```text\n(.*?)```", PAGE, re.DOTALL)[1]})
    found = weather.rows("queries", "large", "--run", "--queries", folder, "--param", "lines=0")
    assert sorted(found) == sorted(weather.rows("hotspots"))
