"""What a printed query answers when its arguments are wrong, and which files its parameters mean."""

import random
import zipfile
from urllib.parse import parse_qs, urlsplit

import pytest

from incgraph import catalogue
from incgraph.facts import Compilation, Include, Known, Opened, Taken
from incgraph.reports.cypher import with_examples
from incgraph.store.captions import captions
from incgraph.views import browser, guard

TREE = ("src/main.c -> net/socket.h", "net/socket.h -> base/log.h", "db/log.h -> base/log.h")


def ask(project, text, **params):
    with project.database.connection().session() as session:
        return session.run(text, params).data()


def linked(project, *arguments):
    address = project.run("browse", *arguments, "--no-open").out.splitlines()[0]
    return parse_qs(urlsplit(address).query)["arg"][0]


def pasted(project, name, graph=None, *, guarded=True, **params):
    """With the values bound, as after `:param`, so that the server plans each query once."""
    query = catalogue.built_in(name)
    params = with_examples(project.database.connection(), query, params, None)
    return ask(
        project, (guard.guarded(query) if guarded else query).text, graph=graph or project.name, **params
    )


def test_files_are_named_as_for_any_command(project):
    project.load(*TREE)
    [row] = ask(project, linked(project, "picture-why", "--param", "start=main.c", "--param", "end=socket.h"))
    assert [file["path"] for file in row["route"][::2]] == ["src/main.c", "net/socket.h"]
    assert project.rows("queries", "impact", "--run", "--param", "paths=socket.h") == ["src/main.c"]
    assert (
        ":param paths => ['net/socket.h'];"
        in project.run("queries", "impact", "--param", "paths=socket.h").out
    )
    for command in ("browse", "queries"):
        assert 'matches "sockt.h"' in project.error(command, "picture-impact", "--param", "path=sockt.h")
        assert "matches 2 files" in project.error(command, "impact", "--param", 'paths=["log.h"]')


def test_an_own_query_has_only_whole_paths_resolved(project):
    project.load(*TREE)
    text = "MATCH (:File {graph: $graph, path: $file})-->(to) WHERE to.path > $path RETURN to.path AS to"
    statement = linked(project, text, "--param", "file=socket.h", "--param", "path=base/")
    assert ask(project, statement) == [{"to": "base/log.h"}]


@pytest.mark.parametrize("name", [name for name in catalogue.everything() if name != "graphs"])
def test_a_query_says_which_graph_or_file_is_missing_and_else_answers_as_before(project, name):
    project.load(*TREE, costs=True)
    query = catalogue.built_in(name)
    assert "no graph named nowhere" in str(pasted(project, name, "nowhere")[0])
    files = dict(zip(query.files, ["src/main.c", "base/log.h"], strict=False))
    files = {key: [path] if key in query.lists else path for key, path in files.items()}
    rows = pasted(project, name, **files)
    if name in ("units", "binaries", "tests"):
        assert "Load a" in str(rows[0])
        assert "Load a" in project.json("queries", name, "--run")["notes"][0]
        return
    assert rows == pasted(project, name, guarded=False, **files)
    for key in files:
        first = pasted(project, name, **files | {key: "socket.h"})[0]
        assert "The graph has no file socket.h. Did you mean net/socket.h?" in first.values()


def test_the_diff_favourite_calls_nothing_added_against_a_graph_that_is_not_there(project):
    project.load(*TREE)
    assert [row["change"] for row in pasted(project, "diff", old="gone")] == ["There is no graph named gone"]


def test_set_anew_a_path_is_a_list_of_one_and_a_limit_of_0_is_all(project):
    project.load(*TREE)
    statement = project.run("queries", "impact").out.split(";\n")[-2]
    rows = ask(project, statement, graph=project.name, paths="base/log.h", sources_only=False, limit=0)
    assert [row["path"] for row in rows] == ["db/log.h", "net/socket.h", "src/main.c"]


@pytest.mark.parametrize(
    ("options", "count"), [([], 50), (["--limit", 3], 3), (["--limit", 0], 61), (["--param", "limit=0"], 61)]
)
def test_browse_takes_a_limit(project, options, count):
    project.load(*(f"main.c -> h{number}.h" for number in range(60)))
    assert len(ask(project, linked(project, *options))) == count


def test_browse_says_how_to_get_the_style_and_only_the_real_arrows(project):
    project.load(*TREE, costs=True)
    said = project.run("browse", "picture-cuts", "--no-open").out
    assert "incgraph queries --export" in said and "Connect result nodes" in said
    assert "Connect result nodes" in pasted(project, "picture-cuts")[0]["note"]
    assert "No chain" in pasted(project, "picture-why", start="base/log.h", end="src/main.c")[0]["note"]


def test_the_favourites_begin_with_the_pictures_and_cover_the_build(project):
    project.run("queries", "--export", project.folder)
    with zipfile.ZipFile(project.folder / browser.FAVOURITES) as favourites:
        titles = sorted(favourites.read(name).decode().splitlines()[0] for name in favourites.namelist())
    assert [" Picture " in title for title in titles] == [True] * 6 + [False] * (len(titles) - 6)
    assert {"Units:", "Seconds:", "Binaries:", "Tests:"} <= {title.split()[1] for title in titles}


def test_a_caption_keeps_a_names_end_in_four_short_lines():
    paths = [
        "a/NeonConvolution2dWorkload.hpp",
        "write_batch_internal.h",
        "a/log.h",
        "b/log.h",
        "x" * 90 + ".c",
    ]
    *short, long = captions(paths)
    assert [text.replace(" ", "") for text in short] == [paths[0][2:], *paths[1:4]]
    assert long.endswith("x.c") and "…" in long
    assert all(len(text.split()) <= 4 and max(map(len, text.split())) <= 11 for text in [*short, long])


def arrows(rows):
    routes = [route for row in rows for route in row.get("includes", [row.get("route")]) if route]
    return {
        (route[at]["path"], route[at + 2]["path"]) for route in routes for at in range(0, len(route) - 2, 2)
    }


def reached(edges, start):
    """Each file's distance."""
    found, nearest = {start: 0}, [start]
    for file in nearest:
        for included in sorted(to for includer, to in edges if includer == file and to not in found):
            found[included] = found[file] + 1
            nearest.append(included)
    return found


@pytest.mark.parametrize("seed", range(3))
def test_on_an_exact_graph_a_picture_holds_only_what_one_unit_takes(project, seed):
    chance = random.Random(seed)
    headers, sources = [f"h{n}.h" for n in range(7)], ["a.c", "b.c", "c.c", "c.c"]
    lines = [(one, to) for at, one in enumerate(headers) for to in headers[at + 1 :] if chance.random() < 0.5]
    units, facts = [], []
    for number, source in enumerate(sources):
        edges = {(source, "h0.h"), (source, "h1.h"), *(line for line in lines if chance.random() < 0.6)}
        files = reached(edges, source)
        units.append((source, {edge for edge in edges if edge[0] in files}))
        facts += [Compilation(number, source, f"{number}.o", Known.INCLUDES)]
        facts += [Opened(file, 1 << number) for file in files]
        facts += [fact for edge in units[-1][1] for fact in (Include(*edge), Taken(*edge, 1 << number))]
    project.load(*facts)
    for source in set(sources):
        own = [edges for name, edges in units if name == source]
        assert arrows(pasted(project, "picture-deps", path=source)) == set().union(*own)
    for header in sorted({to for _, edges in units for _, to in edges})[-3:]:
        leading = {edge for _, edges in units for edge in edges if header in reached(edges, edge[1])}
        assert arrows(pasted(project, "picture-impact", path=header)) == leading
        own = [edges for name, edges in units if name == "c.c" and header in reached(edges, "c.c")]
        least = min((reached(edges, "c.c")[header] for edges in own), default=0)
        on_chains = {
            (one, to)
            for edges in own
            for one, to in edges
            if reached(edges, "c.c")[one] + 1 + reached(edges, to).get(header, 99) == least
        }
        assert arrows(pasted(project, "picture-why", start="c.c", end=header)) == on_chains, header
