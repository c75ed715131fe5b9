"""The README's query for impact lists what `impact --sources` lists, on every kind of graph."""

import json
import re

import pytest

import unit_oracle
from doxygen.documents import MAP
from scenario import CHECKOUT, EXAMPLE, pick

_, QUERY = re.findall(r"```cypher\n(.*?)```", (CHECKOUT / "README.md").read_text("utf-8"), re.DOTALL)
ANY_ROUTE = """MATCH (:File {graph: $graph, path: $path})<-[:INCLUDES|REACHES*]-(source:Source)
               RETURN DISTINCT source.path AS path"""


def compare(project):
    """Asserts that the two agree for each file, and returns the sources by file."""
    text = QUERY.replace("'demo'", "$graph").replace("'include/net/socket.h'", "$path")
    found = {}
    for path in pick(project.cypher("MATCH (file:File {graph: $graph}) RETURN file.path AS path"), "path"):
        found[path] = pick(project.cypher(text, path=path), "path")
        assert found[path] == sorted(pick(project.graph.impact(path, sources=True).rows, "path")), path
    return found


def test_it_has_at_most_six_lines():
    assert len(QUERY.splitlines()) <= 6


def test_on_a_scan(project):
    project.run("load", EXAMPLE, "--root", EXAMPLE)
    assert len(compare(project)["include/net/socket.h"]) == 4


@pytest.mark.parametrize("seed", range(3))
def test_on_generated_builds_of_several_variants(project, seed):
    build = unit_oracle.build(seed)
    project.load(*build.facts())
    assert compare(project) == {path: sorted(build.sources_reaching(path)) for path in build.sizes}


@pytest.mark.tools
def test_on_an_exact_load_where_a_plain_search_lists_too_much(project):
    names = ["a", "b", "c"]
    commands = [
        {"directory": str(project.folder), "file": f"{name}.c", "command": f"cc -DUSE_{name} -c {name}.c"}
        for name in names
    ]
    folder = project.write(
        {f"{name}.c": '#include "all.h"\n' for name in names}
        | {f"{name}.h": f"int {name};\n" for name in names}
        | {"all.h": "".join(f'#ifdef USE_{name}\n#include "{name}.h"\n#endif\n' for name in names)}
        | {"compile_commands.json": json.dumps(commands)}
    )
    assert project.run("load", folder / "compile_commands.json", "--root", folder, "--exact").status == 0
    assert compare(project)["b.h"] == ["b.c"]
    assert len(project.cypher(ANY_ROUTE, path="b.h")) == 3


def test_on_doxygens_maps(project):
    assert project.run("load", project.write({"main_8c__incl.map": MAP})).status == 0
    assert ["app/main.c"] in compare(project).values()


def test_on_routes_that_the_input_does_not_show(project):
    project.load("a.c -> m.h", "m.h ~> z.h", "b.c ~> m.h", "c.c -> y.h", "y.h -> c.c")
    assert compare(project)["z.h"] == ["a.c", "b.c"]
