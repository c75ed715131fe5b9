"""What Neo4j Browser writes on a file's circle.

It breaks a caption only at spaces, and drops the end of a longer word, which is where `.cpp` differs from
`.hpp`. So a name is cut into pieces that each fit a line of the circles in `views/incgraph.grass`.
"""

import re
from collections import Counter
from collections.abc import Sequence

_WIDTH = 11
_LINES = 4
_WORD = re.compile(r"[A-Z]*[^A-Z_/-]*[_/-]*")
_SUFFIX = re.compile(r"(?=\.\w+$)")


def captions(paths: Sequence[str]) -> list[str]:
    """Each file's name, after its folder's if another file has the same."""
    parts = [path.rsplit("/", 2)[-2:] for path in paths]
    counts = Counter(part[-1] for part in parts)
    return [_wrapped("/".join(part) if counts[part[-1]] > 1 else part[-1]) for part in parts]


def _wrapped(name: str) -> str:
    if len(name) <= _WIDTH:
        return name
    lines = [""]
    for word in _WORD.findall(name):
        for piece in _SUFFIX.split(word) if len(word) > _WIDTH else [word]:
            if lines[-1] and len(lines[-1]) + len(piece) > _WIDTH:
                lines.append("")
            lines[-1] += piece
    if len(lines) > _LINES or max(map(len, lines)) > _WIDTH:
        room = _WIDTH * _LINES
        name = name if len(name) <= room else f"{name[: room // 2 - 1]}…{name[-room // 2 :]}"
        lines = [name[at : at + _WIDTH] for at in range(0, len(name), _WIDTH)]
    return " ".join(lines)
