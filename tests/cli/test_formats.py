"""A file's name stays text in every format."""

import csv
import html
import io
import re

import pytest
from markdown_it import MarkdownIt

from incgraph.facts import Include
from incgraph.reports.report import Report
from incgraph.views import text

NAMES = [
    "<script>",
    "=1+1",
    'a"b',
    "[red]",
    "`x`",
    "a|b",
    "*a*_b_",
    "a\\b",
    "&amp;",
    "x'}) DELETE f //",
    "日本.h",
]


@pytest.fixture
def odd(project):
    project.load(*(Include(name, "base.h") for name in NAMES))
    return project


def test_json_and_the_table_give_names_as_they_are(odd):
    assert odd.rows("impact", "base.h") == sorted(NAMES)
    lines = odd.run("impact", "base.h").out.splitlines()[2 : 2 + len(NAMES)]
    assert [line.split("  ")[0] for line in lines] == sorted(NAMES)


def test_each_name_works_as_an_argument(odd):
    assert all(odd.rows("deps", name) == ["base.h"] for name in NAMES)


def test_csv_keeps_a_spreadsheet_from_running_a_name(odd):
    rows = csv.DictReader(io.StringIO(odd.run("impact", "base.h", "--format", "csv").out))
    assert [row["path"] for row in rows] == [name.replace("=1+1", "'=1+1") for name in sorted(NAMES)]


def test_markdown_renders_names_as_text(odd):
    page = MarkdownIt().enable("table").render(odd.run("impact", "base.h", "--format", "markdown").out)
    assert [html.unescape(cell) for cell in re.findall("<tr>\n<td>([^<]*)</td>", page)] == sorted(NAMES)


def test_control_characters_never_reach_the_terminal(project):
    project.load("\x1b[2Ja\n.c -> x.h")
    for format in ("table", "markdown", "json"):
        assert "\x1b" not in project.run("impact", "x.h", "--format", format).out
    assert "\\x1b[2J" in project.error("impact", "\x1b[2J")


def test_an_empty_answer_is_fine_and_keeps_its_csv_header(project):
    project.load("a.c -> a.h")
    assert project.run("impact", "a.c", "--format", "csv")[:2] == (0, "path,kind,distance\n")


def test_markdown_fits_a_pull_request_comment_and_counts_what_it_leaves_out():
    report = Report("g", True, ["path"], [{"path": f"some/folder/file{number}.h"} for number in range(9000)])
    comment = text.as_markdown(report)
    shown, left = comment.count("some/"), re.search(r"([\d,]+) more rows", comment)[1]
    assert (len(comment) < 65_536, shown + int(left.replace(",", ""))) == (True, 9000)
    assert text.as_markdown(report, None).count("some/") == 9000


def test_csv_keeps_a_line_end_inside_its_cell_and_passes_on_no_escape_code(project):
    project.load("a\rb.c -> x.h", "c\nd.c -> x.h", "e\x1b[2J\x9b.c -> x.h")
    rows = csv.DictReader(io.StringIO(project.run("impact", "x.h", "--format", "csv").out, newline=""))
    assert [row["path"] for row in rows] == ["a\rb.c", "c\nd.c", "e\\x1b[2J\\x9b.c"]


@pytest.mark.parametrize("view", [text.as_table, text.as_markdown])
def test_a_cycle_of_5000_files_is_one_short_row(view):
    files = [f"some/file{number}.h" for number in range(5000)]
    row = {"size": 5000, "chain": [*files, files[0]], "files": files}
    shown = view(Report("g", True, [*row], [row]))
    assert len(shown) < 1000
    assert "some/file9.h -> … 4,989 more … -> some/file4999.h -> some/file0.h" in html.unescape(shown)


def test_doctors_sentences_wrap_under_their_row():
    row = {"problem": "gap", "path": "a.h", "line": 3, "detail": "long words " * 30, "fix": "Mend it."}
    lines = text.as_table(Report("g", True, [*row], [row])).splitlines()
    assert (lines[2].split(), lines[-1]) == (["gap", "a.h", "3"], "    fix: Mend it.")
    assert max(map(len, lines)) <= 100
    assert " ".join(lines[3:-1]).split() == row["detail"].split()


@pytest.mark.parametrize("view", [text.as_table, text.as_markdown])
def test_a_warning_comes_first_and_once_and_seconds_are_rounded(view):
    rows = [{"path": "a.h", "seconds": 1234.5678}, {"path": "b.h", "seconds": 0.0041}]
    shown = view(Report("g", True, [*rows[0]], rows, ["A note.", "Mind!"], warnings=["Mind!"]))
    assert ("Mind!" in shown.splitlines()[0], shown.count("Mind!")) == (True, 1)
    assert re.findall(r"[\d,]+\.\d+", shown) == ["1,234.57", "0.004"]
