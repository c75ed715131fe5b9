"""Reads what a compiler prints: its complaints, and the preprocessed text."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

_COMPLAINT = re.compile(r"(?:(.+?):(\d+):(?:\d+:)?|[^:]*:) (?:fatal )?(error|warning): (.*)")
_INSTANTIATION = re.compile(r"(.+?):\d+:(?:\d+:)? +(?:(?:recursively )?required|(note): in .* here)")
_MARKER = re.compile(rb'\n# \d+ "((?:[^"\\\n]|\\.)*)"[^\n]*')
_PRECOMPILED = re.compile(rb'\n#pragma GCC pch_preprocess "(.*)"')
_FORWARD = re.compile(rb"(?:template<[^;{}]*>)?(?:class|struct|union)\w+;")
_EMPTY_NAMESPACE = re.compile(rb"namespace[\w:]+\{\}")


class Diagnostic(NamedTuple):
    path: str  # Real; empty if the complaint is about the command.
    line: int
    message: str
    users: list[str]  # The files that asked for the template in which it arose, innermost first.


def complaints(report: str, real: Callable[[str], str]) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """The errors and the warnings."""
    found: dict[str, list[Diagnostic]] = {"error": [], "warning": []}
    before: list[str] = []  # GCC names the instantiations before a complaint, and Clang after it.
    last: Diagnostic | None = None
    for line in report.splitlines():
        if match := _COMPLAINT.match(line):
            last = Diagnostic(real(match[1]) if match[1] else "", int(match[2] or 0), match[4], before)
            found[match[3]].append(last)
            before = []
        elif match := _INSTANTIATION.match(line):
            (last.users if match[2] and last else before).append(real(match[1]))
    return found["error"], found["warning"]


def pieces(preprocessed: bytes) -> dict[str, list[bytes]]:
    """The text that came from each file, by the path under which the compiler opened it."""
    parts = _MARKER.split(b"\n" + preprocessed)
    found: defaultdict[bytes, list[bytes]] = defaultdict(list)
    for name, text in zip(parts[1::2], parts[2::2], strict=True):
        found[name].append(text)
    return {
        os.fsdecode(name.decode("unicode_escape").encode("latin-1")): texts for name, texts in found.items()
    }


def precompiled(preprocessed: bytes) -> list[str]:
    return [os.fsdecode(name) for name in _PRECOMPILED.findall(preprocessed)]


def text_digest(texts: list[bytes]) -> str:
    """Blind to layout, and to forward declarations, which are all that an edit adds to the text."""
    text = _FORWARD.sub(b"", b"".join(texts).translate(None, b" \t\r\n\f\v"))
    count = 1
    while count:
        text, count = _EMPTY_NAMESPACE.subn(b"", text)
    return hashlib.sha256(text).hexdigest()[:24]
