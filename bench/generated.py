"""Seeded code bases with a real project's shape: modules in layers, hub headers and a few cycles."""

import random
from collections.abc import Iterator
from pathlib import Path

LAYERS = 10
FILES_PER_MODULE = 50
HEADERS_PER_MODULE = 25
INCLUDES_PER_FILE = 10


def includes(files: int, seed: int = 1) -> Iterator[tuple[str, list[str]]]:
    """Each file with what it includes: exactly ten includes a file on average."""
    rng = random.Random(seed)
    modules = files // FILES_PER_MODULE

    def path(module: int, number: int) -> str:
        suffix = "h" if number < HEADERS_PER_MODULE else "cc"
        return f"layer{module * LAYERS // modules}/module{module}/file{module}_{number}.{suffix}"

    owed = 0
    for module in range(modules):
        # A module uses a few lower ones, and the lowest are the likeliest: those become the hubs.
        used = [int(module * rng.random() ** 3) for _ in range(6)] if module else []
        for number in range(FILES_PER_MODULE):
            own = min(number, HEADERS_PER_MODULE)
            choices = [(module, header) for header in range(own)]
            choices += [
                (lower, header) for lower in dict.fromkeys(used) for header in range(HEADERS_PER_MODULE)
            ]
            owed += INCLUDES_PER_FILE
            chosen = rng.sample(choices, min(len(choices), owed, 2 * INCLUDES_PER_FILE))
            if module and chosen and (0, 0) not in chosen and rng.random() < 0.2:
                chosen[-1] = (0, 0)  # The project's config.h.
            if chosen and number == 1 and module % 50 == 1:
                chosen[0] = (module, 2)
            if chosen and number == 2 and module % 50 == 1 and (module, 1) not in chosen:
                chosen[0] = (module, 1)
            owed -= len(chosen)
            yield path(module, number), [path(*each) for each in chosen]


def tree(work: Path, files: int) -> Path:
    """The code base on disk, written once."""
    root = work / f"generated-{files}"
    if not root.exists():
        draft = root.with_suffix(".draft")
        for path, included in includes(files):
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            lines = [f'#include "{each}"\n' for each in included]
            (draft / path).write_text(
                "".join(["#pragma once\n" * path.endswith(".h"), *lines, "int f();\n" * 40])
            )
        draft.rename(root)
    return root
