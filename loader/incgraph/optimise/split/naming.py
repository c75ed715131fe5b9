"""Names the parts after what they hold, in the style of the header's own name."""

import os
import re
from collections import Counter
from collections.abc import Sequence

from incgraph.optimise.split.blocks import Block

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# These say nothing of what a declaration is about.
_EMPTY_WORDS = frozenset(
    {"get", "set", "has", "new", "make", "from", "operator", "using", "namespace", "the", "for"}
)
_SHORTEST_WORD = 3


def part_paths(header: str, guard: str, parts: Sequence[Sequence[Block]]) -> list[str]:
    """For `util.h`, paths such as `util_path.h`: each ends in the word that most marks its declarations."""
    stem, ending = os.path.splitext(header)
    name = os.path.basename(stem)
    counts = [_word_counts(part) for part in parts]
    in_all: Counter[str] = sum(counts, Counter())
    # The project's name is in the guard, or as a prefix in every part.
    in_every_part = {word for word in in_all if all(word in own for own in counts)}
    taken = _EMPTY_WORDS | in_every_part | set(map(str.lower, _WORD.findall(f"{name} {guard}")))
    paths: list[str] = []
    for own in counts:
        # A word counts by how often the part has it, and by how little the other parts do.
        words = sorted(own, key=lambda word: -own[word] * (own[word] / in_all[word]) ** 2)
        candidates = [*(word for word in words if word not in taken), *(f"part{n}" for n in range(1, 1000))]
        spelled = (stem + _joint(name, word) + ending for word in candidates)
        paths.append(next(path for path in spelled if path not in paths and not os.path.lexists(path)))
    return paths


def part_guard(guard: str, header: str, part: str) -> str:
    """`LIB_UTIL_H_` becomes `LIB_UTIL_PATH_H_`. Any other guard gets the part's name at its end."""
    old, new = (re.sub(r"\W", "_", os.path.splitext(os.path.basename(path))[0]) for path in (header, part))
    places = [*re.finditer(re.escape(old), guard, re.IGNORECASE)]
    if not places:
        return f"{guard.rstrip('_')}_{new.upper()}"
    addition = new[len(old) :]
    if places[-1][0].isupper():
        addition = "_" + addition.lstrip("_").upper()
    return guard[: places[-1].end()] + addition + guard[places[-1].end() :]


def _word_counts(part: Sequence[Block]) -> Counter[str]:
    """In how many of its names each word stands. The words of the longest block come first."""
    blocks = sorted(part, key=lambda block: -len(block.lines))
    names = dict.fromkeys(key.name.rpartition("::")[2] for block in blocks for key in block.keys)
    without_macros = [name for name in names if not name.isupper()]
    words = (word.lower() for name in without_macros or names for word in dict.fromkeys(_WORD.findall(name)))
    return Counter(word for word in words if len(word) >= _SHORTEST_WORD)


def _joint(name: str, word: str) -> str:
    if name[0].isupper() and not name.isupper() and "_" not in name:
        return word.capitalize()
    return ("-" if "-" in name else "_") + word
