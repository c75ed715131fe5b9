import pytest


def test_graph_and_parameters_are_bound(project):
    project.load("a.c -> a.h")
    query = "MATCH (f:File {graph: $graph, path: $p}) RETURN f.direct + $n AS sum, f.kind AS kind"
    assert project.rows("cypher", query, "--param", "p=a.h", "--param", "n=2", keys="sum kind") == [
        (3, "header")
    ]


def test_a_query_needs_no_graph_unless_it_names_one(project):
    assert project.rows("cypher", "RETURN 1 AS one;", keys="one") == [1]
    assert "there is no graph" in project.error("cypher", "RETURN $graph")


def test_any_value_can_be_printed(project):
    project.load("a.c -> a.h")
    query = """MATCH p = (:Source {graph: $graph})-[r]->(h)
               RETURN h, r, p, date('2020-02-03') AS day, duration('P1D') AS span, 0.0 / 0.0 AS nan"""
    [row] = project.json("cypher", query)["rows"]
    assert (row["h"]["path"], row["r"]["evidence"], [file["path"] for file in row["p"]]) == (
        "a.h",
        "stated",
        ["a.c", "a.h"],
    )
    assert (row["day"], row["span"], row["nan"]) == ("2020-02-03", "P1D", "nan")
    assert all(
        project.run("cypher", query, "--format", format).status == 0
        for format in ("table", "csv", "markdown")
    )


@pytest.mark.parametrize(
    "query",
    [
        "MATCH (f:File {graph: $graph}) DETACH DELETE f",
        "PROFILE MATCH (f:File {graph: $graph}) SET f.path = 'x'",
        "MATCH (f:File {graph: $graph}) CALL { WITH f DETACH DELETE f } IN TRANSACTIONS",
        "RETURN 1; MATCH (f:File {graph: $graph}) DETACH DELETE f",
        "CREATE INDEX sneaked FOR (f:File) ON (f.dir)",
        "CALL db.createLabel('Sneaked')",
        "CREATE USER sneaked SET PASSWORD 'long-enough'",
        "USE system CREATE USER sneaked SET PASSWORD 'long-enough'",
    ],
)
def test_a_query_cannot_write(project, query):
    project.load("a.c -> a.h")
    project.error("cypher", query)
    assert project.rows("impact", "a.h") == ["a.c"]
    for listing in ("SHOW INDEXES YIELD name", "SHOW USERS YIELD user", "CALL db.labels()"):
        assert "sneaked" not in str(project.cypher(listing)).lower()


def test_a_limit_stops_an_endless_query(project):
    endless = "/" * 200 + "\nUNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b RETURN b"
    assert project.rows("cypher", endless, "--limit", 2, "--timeout", 30, keys="b") == [1, 2]


def test_a_syntax_error_is_bad_input(project):
    assert "Invalid input" in project.error("cypher", "METCH (n) RETURN n")


@pytest.mark.parametrize(
    ("query", "place"),
    [
        ("RETURN nope", "(line 1, column 8)"),
        ("WITH 1 AS one\nRETURN one, nope", "(line 2, column 13)"),
        ("PROFILE RETURN nope", "(line 1, column 16)"),
    ],
)
def test_an_error_points_into_the_users_own_text(project, query, place):
    assert place in project.error("cypher", query)


def test_a_runaway_query_ends_at_the_timeout(project):
    runaway = "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b RETURN sum(a * b % 7)"
    assert "ran out of time" in project.error("cypher", runaway, "--timeout", 0.5)
    assert project.rows("cypher", "RETURN 1 AS one", keys="one") == [1]
