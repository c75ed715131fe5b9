"""Reads one of Clang's `-ftime-trace` files, a piece at a time.

Nearly all its events are about templates and code generation. Searching for the two kinds that matter,
and parsing only those, is several times faster than parsing the file.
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
    name: str  # As the compiler opened it.
    includer: int  # Its place in the list, or -1 for the source.
    microseconds: float  # Without the headers that it includes.


class TimeTrace(NamedTuple):
    seconds: float
    headers: list[HeaderTime]  # Each after its includer.


def read_traces(paths: Sequence[str]) -> list[TimeTrace | FileError]:
    results: list[TimeTrace | FileError] = []
    for path in paths:
        try:
            results.append(read_trace(path))
        except FileError as error:
            results.append(error)
    return results


def read_trace(path: str) -> TimeTrace:
    whole = None
    spans: list[tuple[float, float, str]] = []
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
                spans.append((start, at, name))
            else:
                spans.append((at, at + float(event["dur"]), str(event["args"]["detail"])))
    except (KeyError, IndexError, TypeError, ValueError) as error:
        raise FileError(path, f"an event is not as Clang writes it ({error!r})") from error
    if whole is None or not 0 <= whole < 1e15:
        raise FileError(path, "it has no ExecuteCompiler event, so it is cut short or not Clang's")
    return TimeTrace(whole / 1e6, _own_times(spans))


def _events(path: str) -> Iterator[dict[str, Any]]:
    with readable(path), open(path, encoding="utf-8", errors="surrogateescape") as file:
        text, done = "", 0
        while True:
            piece = file.read(_PIECE)
            text += piece
            end = len(text) - _LONGEST_EVENT if piece else len(text)
            for found in _WANTED.finditer(text, done):
                if found.start() >= end:
                    break
                yield _event_around(text, found.start())
            if not piece:
                return
            dropped = max(0, end - _LONGEST_EVENT)
            text, done = text[dropped:], max(done, end) - dropped


def _event_around(text: str, at: int) -> dict[str, Any]:
    start = at
    while (start := text.rfind("{", max(0, at - _LONGEST_EVENT), start)) >= 0:
        try:
            event, end = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        if end > at:
            return dict(event)
    raise ValueError("it is cut short")


def _own_times(spans: list[tuple[float, float, str]]) -> list[HeaderTime]:
    # Clang writes a header after those in it, so of two with the same ends the later is the outer.
    spans.reverse()
    ordered = sorted(spans, key=lambda span: (span[0], -span[1]))
    own = [end - start for start, end, _ in ordered]
    includers: list[int] = []
    entered: list[int] = []
    for number, (start, end, _) in enumerate(ordered):
        # Start and length are rounded apart, so a header may seem to outlast its includer by a microsecond.
        while entered and ordered[entered[-1]][1] < (start + end) / 2:
            entered.pop()
        includers.append(entered[-1] if entered else -1)
        if entered:
            own[entered[-1]] -= end - start
        entered.append(number)
    return [
        HeaderTime(span[2], includer, max(time, 0))
        for span, includer, time in zip(ordered, includers, own, strict=True)
    ]
