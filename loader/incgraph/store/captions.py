"""Makes the `caption` property, which Neo4j Browser writes on a file's circle.

Browser breaks a caption only at spaces, and drops the end of a word that is too long, which is where `.cpp`
differs from `.hpp`. So a name is cut into pieces that each fit a line of the circles that
`views/incgraph.grass` sets up: `weather_station.hpp` becomes `weather_ station.hpp`.
"""

import re
from collections import Counter
from collections.abc import Sequence

_WIDTH = 11
_LINES = 4
_WIDTH_OF_ONE_LINE = 14  # A single line lies where the circle is widest.
# A word ends after `_`, `/` or `-`, and before a capital.
_WORD = re.compile(r"[A-Z]*[^A-Z_/-]*[_/-]*")
_SUFFIX = re.compile(r"(?=\.\w+$)")


def captions(paths: Sequence[str]) -> list[str]:
    """Each file's name, after its folder's if another file has the same."""
    parts = [path.rsplit("/", 2)[-2:] for path in paths]
    counts = Counter(part[-1] for part in parts)
    return [_wrapped("/".join(part) if counts[part[-1]] > 1 else part[-1]) for part in parts]


def _wrapped(name: str) -> str:
    if len(name) <= _WIDTH_OF_ONE_LINE:
        return name
    lines = _lines_of_words(name)
    if len(lines) > _LINES or max(map(len, lines)) > _WIDTH:
        lines = _full_lines(name)
    return " ".join(lines)


def _lines_of_words(name: str) -> list[str]:
    """Breaks the name between words, and a long word also before its suffix."""
    lines = [""]
    for word in _WORD.findall(name):
        for piece in _SUFFIX.split(word) if len(word) > _WIDTH else [word]:
            if lines[-1] and len(lines[-1]) + len(piece) > _WIDTH:
                lines.append("")
            lines[-1] += piece
    return lines


def _full_lines(name: str) -> list[str]:
    """Breaks the name anywhere. If it still does not fit, its middle is left out."""
    room = _WIDTH * _LINES
    if len(name) > room:
        name = f"{name[: room // 2 - 1]}…{name[-room // 2 :]}"
    return [name[start : start + _WIDTH] for start in range(0, len(name), _WIDTH)]
