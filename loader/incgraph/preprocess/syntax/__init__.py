"""Reads the text of one C or C++ file: its comments and literals, its directives and their tokens.

Nothing here looks for another file or expands a macro. `scan` gives the include lines of one file, and
`Scans` does so for many files in parallel and keeps the results.
"""

from incgraph.preprocess.syntax.directives import Directive, Scan, is_computed, scan
from incgraph.preprocess.syntax.guard import include_guard
from incgraph.preprocess.syntax.lexer import (
    has_tokens,
    lines_within_comments,
    without_comments_and_literals,
    without_raw_strings,
)
from incgraph.preprocess.syntax.scan_cache import Scans
from incgraph.preprocess.syntax.source_text import SourceText

__all__ = [
    "Directive",
    "Scan",
    "Scans",
    "SourceText",
    "has_tokens",
    "include_guard",
    "is_computed",
    "lines_within_comments",
    "scan",
    "without_comments_and_literals",
    "without_raw_strings",
]
