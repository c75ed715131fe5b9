"""Reads one of Clang's `-ftime-trace` files: how long the compile took, and each header within it.

A trace is a JSON list of events, nearly all about templates and code generation. Only two kinds matter here:
`ExecuteCompiler` spans the whole compile, and `Source` spans the reading of one header. Searching the text
for those, a piece at a time, and parsing only them, is several times faster than parsing the file.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from incgraph.errors import FileError, readable

_PIECE = 1 << 22
_LONGEST_EVENT = 1 << 15
# Inside a JSON string the quotes would be escaped, so this finds only real keys.
_WANTED = re.compile(r'"name"\s*:\s*"(?:Source|ExecuteCompiler)"')
_DECODER = json.JSONDecoder()


class HeaderTime(NamedTuple):
    """One inclusion of a header."""

    name: str  # As the compiler opened it.
    includer: int  # Its includer's index in `TimeTrace.headers`, or -1 for the source.
    microseconds: float  # Without the headers that it includes.


class TimeTrace(NamedTuple):
    """The times of one compile."""

    seconds: float
    headers: list[HeaderTime]  # Each after its includer.


class _Span(NamedTuple):
    """When the compiler entered and left a header, in microseconds."""

    start: float
    end: float
    name: str


def read_traces(paths: Sequence[str]) -> list[TimeTrace | FileError]:
    """The trace in each file, or why it cannot be read. This is one job for a worker process."""
    results: list[TimeTrace | FileError] = []
    for path in paths:
        try:
            results.append(read_trace(path))
        except FileError as error:
            results.append(error)
    return results


def read_trace(path: str) -> TimeTrace:
    whole = None
    spans: list[_Span] = []
    begun: list[tuple[float, str]] = []  # From Clang 19, a header has one event for each end.
    try:
        for event in _events(path):
            at = float(event["ts"])
            if event["name"] == "ExecuteCompiler":
                whole = float(event["dur"])
            elif event["ph"] == "b":
                begun.append((at, str(event["args"]["detail"])))
            elif event["ph"] == "e":
                start, name = begun.pop()
                spans.append(_Span(start, at, name))
            else:
                spans.append(_Span(at, at + float(event["dur"]), str(event["args"]["detail"])))
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise FileError(path, f"an event is not as Clang writes it ({error!r})") from error
    if whole is None or not 0 <= whole < 1e15:
        raise FileError(path, "it has no ExecuteCompiler event, so it is cut short or not Clang's")
    return TimeTrace(whole / 1e6, _own_times(spans))


def _events(path: str) -> Iterator[dict[str, Any]]:
    """The wanted events, in the order of the file.

    A match is taken only when `_LONGEST_EVENT` characters after it have been read, and as many before it are
    kept. So its whole event is in `text`, wherever the pieces were cut.
    """
    with readable(path), open(path, encoding="utf-8", errors="surrogateescape") as file:
        text = ""
        searched = 0  # The matches that start before this index have been taken.
        while True:
            piece = file.read(_PIECE)
            text += piece
            end = len(text) - _LONGEST_EVENT if piece else len(text)
            for found in _WANTED.finditer(text, searched):
                if found.start() >= end:
                    break
                yield _event_around(text, found.start())
            if not piece:
                return
            dropped = max(0, end - _LONGEST_EVENT)
            text = text[dropped:]
            searched = max(searched, end) - dropped


def _event_around(text: str, index: int) -> dict[str, Any]:
    """Tries each `{` before `index`, nearest first, until one begins an object that reaches past it."""
    earliest = max(0, index - _LONGEST_EVENT)
    start = index
    while (start := text.rfind("{", earliest, start)) >= 0:
        try:
            event, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        if end > index:
            return dict(event)
    raise ValueError("it is cut short")


def _own_times(spans: list[_Span]) -> list[HeaderTime]:
    """Rebuilds the include tree from how the spans nest, and subtracts each header from its includer."""
    # Clang writes a header after those in it, so of two with the same ends the later is the outer.
    latest_first = spans[::-1]
    ordered = sorted(latest_first, key=lambda span: (span.start, -span.end))
    own_times = [span.end - span.start for span in ordered]
    includers: list[int] = []
    include_stack: list[int] = []
    for index, (start, end, _) in enumerate(ordered):
        # Start and length are rounded apart, so a header may seem to outlast its includer by a microsecond.
        # Its middle is safely inside.
        while include_stack and ordered[include_stack[-1]].end < (start + end) / 2:
            include_stack.pop()
        if include_stack:
            includers.append(include_stack[-1])
            own_times[include_stack[-1]] -= end - start
        else:
            includers.append(-1)
        include_stack.append(index)
    return [
        HeaderTime(span.name, includer, max(time, 0))
        for span, includer, time in zip(ordered, includers, own_times, strict=True)
    ]
