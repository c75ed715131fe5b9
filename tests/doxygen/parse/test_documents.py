"""XML, pages, dot and SVG, each on small documents."""

import tracemalloc

import pytest

from doxygen.documents import DOT, SVG, XML, XML_INCLUDES, compound, page
from doxygen.scoring import load
from files import write
from incgraph.errors import InputError
from incgraph.facts import Problem, Skipped


def test_whole_xml_is_complete(tmp_path):
    loaded = load(write(tmp_path, XML))
    assert (loaded.includes, loaded.derived, loaded.complete) == (XML_INCLUDES, set(), True)


def test_one_xml_file_gives_its_includers_and_is_partial(tmp_path):
    loaded = load(write(tmp_path, XML) / "xml/net_8h.xml")
    assert loaded.includes == {("app/main.c", "lib/net.h")}
    assert [(fact.problem, fact.path) for fact in loaded.of(Problem)] == [("no-xml", "app/main.c")]


def test_a_file_that_only_the_index_names_is_a_gap(tmp_path):
    index = '<doxygenindex><compound refid="x_8h" kind="file"><name>x.h</name></compound></doxygenindex>'
    assert load(write(tmp_path, {**XML, "xml/index.xml": index})).problems == {"no-xml"}


def test_a_graph_that_the_user_names_is_read_beside_whole_xml(tmp_path):
    other = DOT.replace("main.c", "other.c")
    write(tmp_path, {**XML, "xml/index.xml": "<doxygenindex/>", "other.dot": other})
    loaded = load(tmp_path / "xml", tmp_path / "other.dot")
    assert loaded.includes == XML_INCLUDES | {("app/other.c", "lib/net.h")}


def test_a_page_fills_the_gap_that_missing_xml_leaves(tmp_path):
    files = {
        "xml/net_8h.xml": XML["xml/net_8h.xml"],
        "html/main_8c.html": page("app/main.c", [("net_8h", "net.h"), (None, "stdio.h")]),
    }
    loaded = load(write(tmp_path, files))
    assert loaded.includes == XML_INCLUDES
    assert "1 XML file, 1 file page" in loaded.notes


def test_ill_formed_xml_loses_no_edge(tmp_path):
    names = ["r&d.h", "a&amp;b.h", "gr\xf6.h", "gr\xe4.h"]
    text = compound("m_8c", "m.c", [(None, name) for name in names])
    loaded = load(write(tmp_path, {"m_8c.xml": text.encode("latin-1")}))
    expected = ["r&d.h", "a&b.h", "gr\\xf6.h", "gr\\xe4.h"]
    assert loaded.includes == {("m.c", f"<external>/{name}") for name in expected}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "iso-8859-1"])
def test_xml_in_another_encoding(tmp_path, encoding):
    text = compound("m_8c", "größe.c", [(None, "x.h")]).replace("UTF-8", encoding.removesuffix("-sig"))
    loaded = load(write(tmp_path, {"m_8c.xml": text.replace("\n", "\r\n").encode(encoding)}))
    assert loaded.includes == {("größe.c", "<external>/x.h")}


@pytest.mark.time_limit(cpu=15)
def test_xml_is_streamed_across_chunks_without_loss(tmp_path):
    names = [f"r&amp;d{number}&.h" for number in range(12_000)]
    listing = "<programlisting>" + '<codeline><location file="no"/></codeline>' * 30_000 + "</programlisting>"
    text = compound("m_8c", "m.c", [(None, name) for name in names], more=listing)
    expected = {("m.c", "<external>/" + name.replace("&amp;", "&")) for name in names}
    assert load(write(tmp_path, {"m_8c.xml": text})).includes == expected


def test_xml_is_not_held_in_memory(tmp_path):
    listing = "<programlisting>" + f"<codeline>{'x' * 200}</codeline>" * 100_000 + "</programlisting>"
    write(tmp_path, {"m_8c.xml": compound("m_8c", "m.c", [(None, "r&d.h")], more=listing)})
    load(write(tmp_path / "warm", XML))
    tracemalloc.start()
    loaded = load(tmp_path / "m_8c.xml")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert loaded.includes == {("m.c", "<external>/r&d.h")}
    assert peak < len(listing) / 5


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m_8c.xml", compound("m_8c", "m.c", [(None, "&e;")]).replace("<doxygen", "DTD<doxygen")),
        ("n_8h__incl.svg", SVG.replace("main.c", "&e;").replace(SVG.splitlines()[1], "DTD")),
    ],
)
def test_entities_are_refused(tmp_path, name, text):
    dtd = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    write(tmp_path, {"other.txt": "other.h", name: text.replace("DTD", dtd)})
    with pytest.raises(InputError, match="declares XML entities"):
        load(tmp_path / name)


def test_a_dtd_is_not_loaded(tmp_path):
    dtd = write(tmp_path, {"broken.dtd": "<!not a DTD"}) / "broken.dtd"
    xml = compound("m_8c", "m.c", [(None, "x.h")]).replace("<doxygen", f'<!DOCTYPE d SYSTEM "{dtd}"><doxygen')
    write(tmp_path, {"m_8c.xml": xml, "net_8h__dep__incl.svg": SVG.replace("svg11.dtd", str(dtd))})
    assert load(tmp_path).includes == {("m.c", "<external>/x.h"), ("app/main.c", "lib/net.h")}


def test_a_wrapper_includes_the_system_header_not_itself(tmp_path):
    text = compound("time_8h", "compat/time.h", [("time_8h", "time.h")]).replace('"yes"', '"no"')
    assert load(write(tmp_path, {"time_8h.xml": text})).includes == {("compat/time.h", "<external>/time.h")}


def test_an_unresolved_include_of_a_project_file_is_reported(tmp_path):
    files = {
        "m_8c.xml": compound("m_8c", "m.c", [(None, "u.h")]),
        "a_2u_8h.xml": compound("a_2u_8h", "a/u.h"),
        "b_2u_8h.xml": compound("b_2u_8h", "b/u.h"),
    }
    loaded = load(write(tmp_path, files))
    assert (loaded.includes, loaded.complete) == ({("m.c", "<external>/u.h")}, False)
    assert "a/u.h or b/u.h" in loaded.of(Problem)[0].detail


def test_a_page_that_a_browser_saved(tmp_path):
    text = page("app/main.c", [("https://docs.example/net_8h", "lib/net.h"), (None, "stdio.h")])
    loaded = load(write(tmp_path, {"demo_ app_main.c File Reference.html": text}))
    assert (loaded.includes, loaded.complete) == (XML_INCLUDES, False)


def test_dot_names_outside_headers_and_marks_a_cut(tmp_path):
    loaded = load(write(tmp_path, {"any.dot": DOT}))
    assert loaded.includes == {("app/main.c", "lib/net.h"), ("lib/net.h", "<external>/sys/socket.h")}
    assert ("truncated-graph", "lib/net.h") in {fact[:2] for fact in loaded.of(Problem)}


def test_an_svg_gives_its_direction_by_the_arrowhead(tmp_path):
    outward = SVG.replace("47,-46 50,-56 53,-46 47,-46", "47,-19 50,-9 53,-19 47,-19")
    write(tmp_path, {"back.svg": SVG, "out.svg": outward})
    assert load(tmp_path / "back.svg").includes == {("app/main.c", "lib/net.h")}
    assert load(tmp_path / "out.svg").includes == {("lib/net.h", "app/main.c")}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("xml/x_8h.xml", compound("x_8h", "x.h", [(None, "y.h")])[:-50]),
        ("html/x_8h.html", page("x.h", [(None, "y.h"), (None, "z.h")])[:-80]),
        ("html/x_8h__incl.dot", DOT[:-60]),
        ("html/x_8h__incl.svg", SVG[:-90]),
    ],
)
def test_a_document_that_is_cut_short_is_skipped(tmp_path, name, text):
    loaded = load(write(tmp_path, {**XML, name: text}))
    assert loaded.includes == XML_INCLUDES
    assert [fact.path for fact in loaded.of(Skipped)] == [str(tmp_path / name)]
