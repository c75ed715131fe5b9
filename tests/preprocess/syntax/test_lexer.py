"""Blanking comments and literals, as fix's outline and the readers of preprocessed output need it."""

import pytest

from incgraph.preprocess.syntax import without_comments_and_literals, without_raw_strings


def words_by_line(text):
    return [line.split() for line in text.decode().split("\n")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a /* x\ny */ b // z\nc", [["a"], ["b"], ["c"]]),
        ("a // x \\\r\ny\nb", [["a"], [], ["b"]]),
        ('a "x \\\n/* y" b', [["a"], ["b"]]),
        ("a '\"' b 1'000 c", [["a", "b", "1'000", "c"]]),
        ('a R"x(\n)" y)x" b', [["a"], ["b"]]),
        ('a R"( x\nb', [["a", "R"], ["b"]]),
    ],
)
def test_comments_and_literals_go_and_lines_stay(text, expected):
    assert words_by_line(without_comments_and_literals(text.encode())) == expected


def test_only_raw_strings_go_from_preprocessed_output():
    text = b'# 1 "m.cc"\nf("R",g(R"(\n#include <a>\n)"));'
    assert words_by_line(without_raw_strings(text)) == [["#", "1", '"m.cc"'], ['f("R",g('], [], ["));"]]
