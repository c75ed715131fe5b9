import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from incgraph.readers.doxygen.model import pagenames


@pytest.mark.parametrize(
    ("page", "name"),
    [
        ("net_2util_8h", "net/util.h"),
        ("a__8b_8h", "a_8b.h"),
        ("_test_case_8h", "TestCase.h"),
        ("c_09_09compat_01x-y_8h", "c++compat x-y.h"),
        ("gr_xC3_xB6_xC3_x9Fe_8h", "größe.h"),
        ("_x86_8h", "X86.h"),
        ("_x11_8h", "X11.h"),
        ("gr_xF6_xDFe_8h", "gr\\xf6\\xdfe.h"),
        ("a00062", None),
        ("x" * 96 + "0123456789abcdef" * 2, None),
    ],
)
def test_decode(page, name):
    assert pagenames.decode(page) == name


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("$a_8h.html", ("a_8h", "a_8h.html", True, False)),
        ("../../d9/d49/a_8h_source.xhtml", ("a_8h", "d9/d49/a_8h_source.xhtml", True, True)),
        ("$a__source.html", ("a__source", "a__source.html", True, False)),
        ("/tags/other.tag$a_8h.html.html", ("a_8h", "a_8h.html.html", False, False)),
        ("../other/html/a_8h.html", ("a_8h", "../other/html/a_8h.html", False, False)),
    ],
)
def test_links(href, expected):
    assert pagenames.parse_link(href)[:4] == expected


def test_pages_that_only_resemble_those_of_files():
    others = [
        "dir_8af83c0dc83a45a35ca6968cdc29a7af",
        "main_8c_a840291bc02cba5474a4cb46a9b9566fe",
        "a_8c-example",
    ]
    assert [page for page in ["class_8h", *others] if pagenames.is_file_id(page)] == ["class_8h"]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.text(st.sampled_from("aXx_8609AF./ +-&ö語😀"), max_size=20), st.booleans())
def test_decoding_undoes_encoding(name, case_sense):
    assert pagenames.decode(pagenames.encode(name + ".h", case_sense=case_sense)) == name + ".h"


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.binary(max_size=80).map(lambda data: data.decode("latin-1")) | st.text("_x0189ACEFal$#/.%"))
def test_any_link_decodes_to_text_no_longer_than_itself(href):
    page = pagenames.parse_link(href).page
    assert len((pagenames.decode(page) or "").encode().decode()) <= len(href)
