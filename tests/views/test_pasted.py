"""What a printed query answers when its arguments are wrong, and which files its parameters mean."""

import random
import zipfile
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from incgraph import catalogue
from incgraph.facts import Compilation, File, Include, Known, Opened, Taken
from incgraph.facts.targets import Input, Target
from incgraph.reports.cypher import with_examples
from incgraph.store.captions import captions
from incgraph.views import binding, browser, guard, paste
from scenario import pick

TREE = ("src/main.c -> net/socket.h", "net/socket.h -> base/log.h", "db/log.h -> base/log.h")


def ask(project, text, **params):
    with project.database.connection().session() as session:
        return session.run(text, params).data()


def linked(project, *arguments):
    address = project.run("browse", *arguments, "--no-open").out.splitlines()[0]
    return parse_qs(urlsplit(address).query)["arg"][0]


def pasted(project, name, graph=None, *, guarded=True, **params):
    """As a favourite has it, but with parameters at its top, so that the server plans each query once."""
    query = catalogue.built_in(name)
    params = with_examples(project.database.connection(), query, params, None) | {
        "graph": graph or project.name
    }
    if not guarded:
        return ask(project, query.text, **params)
    values = {key: paste.literal(value) if key == "limit" else f"${key}" for key, value in params.items()}
    query = guard.guarded(query)
    return ask(project, binding.with_values_on_top(query, values), **params)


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
    if name in ("units", "binaries", "tests", "trend", "churn", "together"):
        advice = "Load a" if name in ("units", "binaries", "tests") else "Run: incgraph history"
        assert advice in str(rows[0])
        assert advice in project.json("queries", name, "--run")["notes"][0]
        return
    assert rows == pasted(project, name, guarded=False, **files)
    for key in files:
        first = pasted(project, name, **files | {key: "socket.h"})[0]
        assert "The graph has no file socket.h. Did you mean net/socket.h?" in first.values()


def test_a_favourite_has_each_value_once_and_answers_for_a_changed_one(project):
    project.load(*TREE)
    project.run("queries", "--export", project.folder)
    with zipfile.ZipFile(project.folder / browser.FAVOURITES) as favourites:
        texts = {Path(name).stem: favourites.read(name).decode() for name in favourites.namelist()}
    for name, text in texts.items():
        assert max(text.count(value) for value in (project.name, "base/log.h", "src/main.c")) <= 1, name
    changed = texts["impact"].replace("base/log.h", "net/socket.h")
    assert [row["path"] for row in ask(project, changed)] == ["src/main.c"]


def test_a_file_that_only_the_build_reads_is_not_called_missing(project):
    project.load(
        *TREE,
        Target("app", "executable", "app"),
        *(Input(path, configures=True) for path in ("CMakeLists.txt", "base/log.h")),
    )
    assert pasted(project, "binaries", paths=["base/log.h"]) == []
    [row] = pasted(project, "binaries", paths=["CMakeLists.txt"])
    assert row["target"] == (
        "The build reads CMakeLists.txt, but no unit includes it. Give its path to `incgraph impact`."
    )


def test_a_command_that_wants_code_sends_a_build_input_to_impact(project):
    project.load(*TREE, Compilation(0, "src/main.c", "main.o"), Input("my app/rules.cmake", configures=True))
    for command in (
        ("queries", "binaries", "--run", "--param", "paths=my app/rules.cmake"),
        ("browse", "binaries", "--no-open", "--param", "paths=my app/rules.cmake"),
        ("deps", "my app/rules.cmake"),
    ):
        assert "Run: incgraph impact 'my app/rules.cmake'" in project.error(*command)
    assert project.json("impact", "my app/rules.cmake")["totals"]["anything"]
    assert "The build reads" not in project.error("deps", "other.cmake")


def test_the_advice_on_a_build_input_picks_none_of_several_and_keeps_the_similar_files(project):
    project.load(*TREE, Compilation(0, "src/main.c", "main.o"), Input("a/log.h.in"), Input("b/log.h.in"))
    error = project.error("deps", "log.h.in")
    assert "Run: incgraph impact log.h.in" in error
    assert "Did you mean: base/log.h" in error
    assert "a/log.h.in, b/log.h.in" in project.error("impact", "log.h.in")


def test_a_chain_from_a_file_to_itself_is_refused_with_the_reason(project):
    project.load(*TREE)
    [row] = pasted(project, "picture-why", start="base/log.h", end="base/log.h")
    assert "one file" in row["route"]


def test_without_sizes_the_cuts_count_files_and_say_so(project):
    project.load(*TREE, costs=True)
    for name in "cuts", "picture-cuts":
        assert pick(pasted(project, name)[:1], "saved_bytes saved_files") == [(None, 2)]
    assert project.rows("cuts", keys="saved_bytes") == [2, 1]
    project.load(File("a.c", bytes=5), "a.c -> b.h", File("b.h", bytes=9), costs=True)
    assert pick(pasted(project, "cuts"), "saved_bytes saved_files") == [(9, None)]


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
    assert [" Picture " in title for title in titles] == [True] * 7 + [False] * (len(titles) - 7)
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
    assert captions(["string_piece.h"]) == ["string_piece.h"]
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
