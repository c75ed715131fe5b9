"""The table of declarations on a header's sheet, in Chromium."""

import pytest

from declarations.kit import load
from report_page import rows

pytestmark = pytest.mark.tools


def test_a_headers_sheet_has_its_declarations_once_they_are_read(project, visit):
    header = "#pragma once\nstruct A {};\nbool operator<(A, A);\n"
    load(project, {"a.h": header, "a.cc": '#include "a.h"\nA a;\n'})
    assert rows(visit(at="#file=a.h"), "#file .declarations") == []
    project.run("uses", "a.h")
    assert rows(visit(at="#file=a.h"), "#file .declarations") == [
        ["Atype", "a.cc", "2", "1"],
        ["operator<function", "", "3", "0"],
    ]
