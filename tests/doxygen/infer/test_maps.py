"""Image maps: what one proves, which way it points, and which files it names."""

import pytest

from doxygen.documents import MAP, MAP_INCLUDES, XML, XML_INCLUDES, edge_map, node_map, page
from doxygen.scoring import load
from files import write
from incgraph.errors import InputError
from incgraph.facts import File, Root, Skipped
from incgraph.readers.doxygen.model import pagenames
from incgraph.readers.options import InputKind

HEADER_MAP = node_map("lib/net.h", (2, "other_8h", 1))


def test_a_layout_proves_includes_and_the_graph_is_partial(tmp_path):
    loaded = load(write(tmp_path, {"main_8c__incl.map": MAP}))
    assert loaded.derived == loaded.includes == MAP_INCLUDES
    assert loaded.files == {"app/main.c", "net.h", "log.h", "types.h"}
    assert "Not named: 1 of" in loaded.notes
    assert (loaded.complete, loaded.problems) == (False, {"node-only-maps"})


def test_a_box_that_two_files_could_include_is_only_reached(tmp_path):
    loaded = load(write(tmp_path, {"m.map": node_map("m.c", (2, "a_8h", 1), (3, "b_8h", 2))}))
    assert (loaded.includes, loaded.reaches) == ({("m.c", "a.h")}, {("m.c", "b.h")})


def test_an_order_that_fits_no_graph_proves_no_include(tmp_path):
    loaded = load(write(tmp_path, {"m.map": node_map("m.c", (3, "b_8h", 1), (2, "a_8h", 1))}))
    assert (loaded.includes, loaded.reaches) == (set(), {("m.c", "a.h"), ("m.c", "b.h")})


def test_a_row_of_unlinked_boxes_shows_that_they_include_files(tmp_path):
    loaded = load(write(tmp_path, {"m.map": node_map("m.c", (2, None, 1), (3, "b_8h", 2))}))
    assert (loaded.includes, loaded.reaches) == (set(), {("m.c", "b.h")})


def test_a_map_from_before_1_8_15_has_no_root_and_no_unlinked_boxes(tmp_path):
    old = "".join(line for line in MAP.splitlines(True) if "href" in line or "map" in line)
    loaded = load(write(tmp_path, {"main_8c__incl.map": old.replace("app/main.c", "G")}))
    assert loaded.includes == {("main.c", "net.h"), ("main.c", "log.h"), ("net.h", "types.h")}


def test_edges_are_stated_where_a_map_has_them(tmp_path):
    text = edge_map("m.c", ["a_8h", "b_8h"], [(1, 2), (2, 3), (1, 3)])
    loaded = load(write(tmp_path, {"m_8c__incl.map": text}))
    assert loaded.includes == {("m.c", "a.h"), ("a.h", "b.h"), ("m.c", "b.h")}
    assert (loaded.derived, loaded.complete) == (set(), False)


def test_a_stated_list_overrules_a_derived_edge(tmp_path):
    write(tmp_path, {**XML, "old/main_8c__incl.map": MAP})
    assert load(tmp_path).includes == XML_INCLUDES


def test_a_files_own_map_refutes_an_edge_from_another(tmp_path):
    own = node_map("lib/net.h", (2, "log_8h", 1))
    loaded = load(write(tmp_path, {"main_8c__incl.map": MAP, "net_8h__incl.map": own}))
    assert loaded.includes == {("app/main.c", "lib/net.h"), ("app/main.c", "log.h"), ("lib/net.h", "log.h")}


@pytest.mark.parametrize(
    "saved",
    [
        "1\n2\n3\n|\n" + MAP + "|\n",
        "latest/main_8c__incl.map\n\n" + MAP,
        "".join(f"{number} {line}" for number, line in enumerate(MAP.splitlines(True))),
        MAP.replace("\n", "\r\n").encode("utf-8-sig"),
        MAP.encode("utf-16"),
        MAP.replace('"', "'").replace("<area", "<AREA").replace("/>", ">"),
    ],
)
def test_a_map_as_people_save_it(tmp_path, saved):
    write(tmp_path, {"saved.txt": saved})
    assert load(tmp_path / "saved.txt").includes == load(tmp_path).includes == MAP_INCLUDES


@pytest.mark.parametrize(
    ("name", "title", "kind", "edge"),
    [
        ("net_8h__incl.map", "", None, ("lib/net.h", "other.h")),
        ("net_8h__dep__incl.map", "", None, ("other.h", "lib/net.h")),
        ("net_8h__dep__incl (1).map", "", None, ("other.h", "lib/net.h")),
        ("saved.txt", "docs/net_8h__dep__incl.map\n", None, ("other.h", "lib/net.h")),
        ("saved.txt", "", InputKind.INCLUDE_MAP, ("lib/net.h", "other.h")),
        ("saved.txt", "", InputKind.INCLUDED_BY_MAP, ("other.h", "lib/net.h")),
        ("net_8h__incl.map", "", InputKind.INCLUDED_BY_MAP, ("other.h", "lib/net.h")),
    ],
)
def test_direction(tmp_path, name, title, kind, edge):
    write(tmp_path, {name: title + HEADER_MAP})
    assert load(tmp_path / name, kind=kind).includes == {edge}


def test_a_header_with_no_sign_of_direction_asks_for_it(tmp_path):
    write(tmp_path, {"saved.txt": HEADER_MAP})
    with pytest.raises(InputError, match=r"saved\.txt: .*--as include-map or --as included-by-map"):
        load(tmp_path / "saved.txt")


def test_among_several_maps_the_option_turns_none_around(tmp_path):
    write(tmp_path, {"main_8c__incl.map": MAP, "saved.txt": node_map("x/y.h", (2, "z_8h", 1))})
    assert load(tmp_path, kind=InputKind.INCLUDED_BY_MAP).includes == MAP_INCLUDES | {("z.h", "x/y.h")}


def test_a_hashed_name_gives_the_direction_and_the_page(tmp_path):
    name = "long" * 40 + ".h"
    escaped = pagenames.encode(name, case_sense=True)
    files = {
        pagenames.shorten(escaped + "__dep__incl") + ".map": node_map(
            f"lib/{name}", (2, "a_8c", 1), (3, "b_8c", 1)
        ),
        "b_8c__incl.map": node_map("b.c", (2, pagenames.shorten(escaped), 1)),
    }
    assert load(write(tmp_path, files)).includes == {("a.c", f"lib/{name}"), ("b.c", f"lib/{name}")}


def test_a_map_within_a_page_gives_edges_by_their_outlines(tmp_path):
    areas = (
        '<area shape="rect" coords="5,5,90,30"/><area shape="rect" href="a_8h.html" coords="5,80,90,105"/>'
        '<area shape="rect" href="b_8h.html" coords="5,155,90,180"/>'
        '<area shape="poly" coords="50,105,50,141,45,141,45,105"/>'
        '<area shape="poly" coords="80,30,300,141,295,141,75,30"/>'
    )
    figure = f'<div class="dyncontent"><img src="m_8c__incl.png"/><map name="m">{areas}</map></div>'
    text = page("m.c").replace('"textblock">', '"textblock">' + figure)
    assert load(write(tmp_path, {"m_8c.html": text})).derived == {("m.c", "a.h"), ("a.h", "b.h")}


def test_a_link_that_names_no_file_is_passed_through(tmp_path):
    text = edge_map("m.c", ["a00005", "b_8h"], [(1, 2), (2, 3)])
    loaded = load(write(tmp_path, {"m_8c__incl.map": text}))
    assert (loaded.includes, loaded.reaches) == (set(), {("m.c", "b.h")})
    assert "unnamed-files" in loaded.problems


@pytest.mark.parametrize("name", ["net_8h__incl.map", "elsewhere/net_8h__incl.map", "saved.txt"])
def test_a_file_has_its_full_path_as_soon_as_any_map_gives_it(tmp_path, name):
    write(tmp_path, {"main_8c__incl.map": MAP, name: node_map("lib/net.h", (2, None, 1), (3, "types_8h", 1))})
    loaded = load(tmp_path, kind=InputKind.INCLUDE_MAP)
    assert loaded.files == {"app/main.c", "lib/net.h", "log.h", "types.h"}


def test_two_files_of_one_base_name_stay_two(tmp_path):
    files = {
        "m_8c__incl.map": node_map("m.c", (2, "util_8h", 1), (3, "net_2util_8h", 1)),
        "saved.txt": node_map("src/net/util.h", (2, "util_8h", 1)),
    }
    loaded = load(write(tmp_path, files), kind=InputKind.INCLUDE_MAP)
    assert loaded.includes == {("m.c", "util.h"), ("m.c", "src/net/util.h"), ("src/net/util.h", "util.h")}


def test_one_page_id_in_two_projects_is_two_files(tmp_path):
    for project in ("one", "two"):
        maps = {
            "m_8c__incl.map": node_map(f"{project}/m.c", (2, "u_8h", 1)),
            "u_8h__dep__incl.map": node_map(f"{project}/u.h", (2, "m_8c", 1)),
        }
        write(tmp_path / project, maps)
    assert load(tmp_path).includes == {("one/m.c", "one/u.h"), ("two/m.c", "two/u.h")}


@pytest.mark.parametrize(
    ("root", "edge", "folder"),
    [(None, ("app/m.c", "lib/u.h"), "/home/p/src"), ("/home/p", ("src/app/m.c", "src/lib/u.h"), "/home/p")],
)
def test_absolute_paths_become_relative(tmp_path, root, edge, folder):
    maps = {
        "m_8c__incl.map": node_map("/home/p/src/app/m.c", (2, "u_8h", 1)),
        "u_8h__dep__incl.map": node_map("/home/p/src/lib/u.h", (2, "m_8c", 1)),
    }
    loaded = load(write(tmp_path, maps), root=root and tmp_path / root)
    assert (loaded.includes, loaded.of(Root)) == ({edge}, [Root(folder)])


def test_exclude_and_docs_url(tmp_path):
    loaded = load(
        write(tmp_path, {"main_8c__incl.map": MAP}), exclude=("net.h",), docs_url="https://d.example/"
    )
    assert loaded.includes == {("app/main.c", "log.h")}
    assert File("log.h", url="https://d.example/log_8h.html") in loaded.facts
    assert File("app/main.c", url="https://d.example/main_8c.html") in loaded.facts


@pytest.mark.parametrize("broken", [MAP[:-40], b"", b"\0\1\2", MAP.replace("100,5", "nan,5")])
def test_one_broken_map_among_many_is_skipped(tmp_path, broken):
    loaded = load(write(tmp_path, {"main_8c__incl.map": MAP, "x_8h__incl.map": broken}))
    assert loaded.includes == MAP_INCLUDES
    assert [fact.path for fact in loaded.of(Skipped)] == [str(tmp_path / "x_8h__incl.map")]


@pytest.mark.parametrize(
    "text",
    [
        node_map("Circle", (2, "classShape", 1)),
        node_map("ns::run", (2, "a_8c.html#a1f", 1)),
        node_map("src/net", (2, "dir_3d69f64eaf81436fe2b22361382717e5", 1)),
    ],
)
def test_other_graphs_are_refused_alone_and_ignored_in_a_folder(tmp_path, text):
    write(tmp_path, {"other.map": text, "main_8c__incl.map": MAP})
    with pytest.raises(InputError, match=r"other\.map: this is not an include graph"):
        load(tmp_path / "other.map", kind=InputKind.INCLUDE_MAP)
    assert (load(tmp_path).includes, load(tmp_path).of(Skipped)) == (MAP_INCLUDES, [])
