"""Whatever a document holds, reading it ends in facts or in an error that names it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doxygen.documents import DOT, MAP, SVG, XML, edge_map, node_map, page
from doxygen.scoring import load
from files import write
from incgraph.errors import InputError
from incgraph.facts import EXTERNAL, tidy_path

EMBEDDED = (
    '<div class="textblock"><div class="dyncontent"><img src="m_8c__incl.png" usemap="#m"/><map name="m">'
    '<area shape="rect" coords="5,5,90,30"/><area shape="rect" href="a_8h.html" coords="5,80,90,105"/>'
    '<area shape="poly" coords="50,30,50,66,45,66,45,30"/></map></div></div></div><!--'
)
DOCUMENTS = {
    "main_8c__incl.map": MAP,
    "m_8c__dep__incl.map": edge_map("m.c", ["a_8h", None, "a00002"], [(1, 2), (2, 3), (3, 4)]),
    "main_8c__incl.dot": DOT,
    "net_8h__dep__incl.svg": SVG,
    "main_8c.xml": XML["xml/main_8c.xml"],
    "m_8c.html": page("a/m.c", [("a_8h", "a.h"), (None, "b")]).replace("</div><!--", EMBEDDED),
}
PIECES = st.binary(max_size=6) | st.sampled_from(
    [
        b'"',
        b"<",
        b"&",
        b"/",
        b"..",
        b"\\",
        b"0",
        b"1",
        b"9" * 30,
        b"inf",
        b"-",
        b"_x",
        b"$",
        b"#",
        b" ",
        b"&#0;",
    ]
)
EDITS = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 30), PIECES), min_size=1, max_size=4)


def check(path):
    try:
        loaded = load(path)
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        assert {key for edge in loaded.includes | loaded.reaches for key in edge} <= loaded.files
        for name in (key.removeprefix(EXTERNAL) for key in loaded.files):
            assert name and name == tidy_path(name).encode().decode()


@pytest.mark.parametrize("name", DOCUMENTS)
@settings(derandomize=True, database=None, deadline=None, max_examples=120)
@given(edits=EDITS)
def test_a_damaged_document(tmp_path_factory, name, edits):
    data = DOCUMENTS[name].encode()
    for place, length, piece in edits:
        start = place * len(data) // 1000
        data = data[:start] + piece + data[start + length :]
    check(write(tmp_path_factory.getbasetemp() / "damaged", {name: data}) / name)


@settings(derandomize=True, database=None, deadline=None, max_examples=120)
@given(name=st.sampled_from([*DOCUMENTS, "docs.zip"]), data=st.binary(max_size=200))
def test_any_bytes(tmp_path_factory, name, data):
    check(write(tmp_path_factory.getbasetemp() / "any", {name: data}) / name)


# At this size a scan that starts over at each repeat would run for hours.
@pytest.mark.time_limit(cpu=15)
@pytest.mark.parametrize(
    ("name", "after", "piece"),
    [
        ("main_8c__incl.map", "", "x__incl"),
        ("main_8c__incl.map", "", "<map id="),
        ("main_8c__incl.map", "$", "_"),
        ("main_8c__incl.map", 'name="', "a/"),
        ("main_8c__incl.dot", "{", '"\\'),
        ("main_8c__incl.dot", "{", "Node1 ["),
        ("main_8c__incl.dot", "Node1 [", "label  "),
        ("main_8c__incl.dot", "", " \n"),
        ("net_8h__dep__incl.svg", 'd="', "1"),
        ("main_8c.xml", "<compoundname>", "&"),
        ("m_8c.html", "<title>", "/m.c: "),
        ("m_8c.html", "<code>#include ", '"<'),
    ],
)
def test_a_megabyte_of_one_repeat(tmp_path, name, after, piece):
    text = DOCUMENTS[name].replace(after, after + piece * (1_000_000 // len(piece)), 1)
    check(write(tmp_path, {name: text}) / name)


@pytest.mark.time_limit(cpu=15)
def test_a_map_of_a_very_long_chain(tmp_path):
    chain = node_map("m.c", *((number, f"h{number}_8h", number) for number in range(2, 20_002)))
    loaded = load(write(tmp_path, {"m_8c__incl.map": chain}))
    assert len(loaded.includes | loaded.reaches) == 20_000
