"""Maps into the real server, and answers out of it."""

import pytest

from doxygen.documents import MAP, XML
from doxygen.scoring import SHARED, internal, read_truth
from oracle import reached, reverse

needs_shared = pytest.mark.skipif(not (SHARED / "corpora").is_dir(), reason="needs ../shared")


def test_a_map_answers_as_a_lower_bound_and_xml_exactly(project):
    folder = project.write({"maps/main_8c__incl.map": MAP, **XML})
    assert project.run("load", folder / "maps").status == 0
    assert project.rows("impact", "types.h", keys="path distance") == [("net.h", 1), ("app/main.c", 2)]
    assert project.json("impact", "types.h")["complete"] is False
    assert "node-only-maps" in project.rows("doctor", keys="problem")

    assert project.run("load", folder / "xml").status == 0
    assert project.json("impact", "net.h")["complete"] is True


@needs_shared
def test_the_five_samples(project):
    assert project.run("load", SHARED / "samples/armnn-pages").status == 0
    derived = "MATCH (:File {graph: $graph})-[i:INCLUDES {evidence: 'derived'}]->() RETURN count(i) AS n"
    assert project.cypher(derived)[0]["n"] >= 66
    assert len([path for path in project.rows("impact", "Tensor.hpp") if path.startswith("src/")]) == 5


@needs_shared
def test_arm_nn(project):
    truth = internal(read_truth(SHARED / "corpora/armnn/truth.tsv"))
    assert project.run("load", SHARED / "corpora/armnn/maps.tar.xz").status == 0
    edges = project.cypher("MATCH (a:File {graph: $graph})-[r]->(b:File) RETURN a.path, type(r), b.path")
    assert len(edges) == len(truth) == 3810
    assert {tuple(edge.values()) for edge in edges} == {(a, "INCLUDES", b) for a, b in truth}

    backwards = reverse(truth)
    counts = {row["path"]: row for row in project.json("hotspots", "--limit", "0")["rows"]}
    for header in sorted({included for _, included in truth if not included.endswith(".cpp")}):
        dependents = reached(backwards, header)
        assert {row["path"] for row in project.graph.impact(header).rows} == dependents
        assert [counts[header][key] for key in ("direct", "dependents", "sources")] == [
            sum(included == header for _, included in truth),
            len(dependents),
            sum(path.endswith((".cpp", ".c", ".cc")) for path in dependents),
        ]
