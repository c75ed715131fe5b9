"""A generated build in which no two units take the same includes: 600 units in 600 variants."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

from bench import timing
from bench.timing import Result, in_turn, measure

import incgraph

UNITS, HEADERS = 600, 1_500
GRAPH = "variants"
# Every unit opens the first header, and the other lies near the top, with most of the rest below it.
BOTTOM, TOP = "h/h0.h", f"h/h{HEADERS - 1}.h"
RULES = f"""
[[rule]]
name = "forbidden"
type = "forbidden"
from = ["src/**"]
to = ["{BOTTOM}"]

[[rule]]
name = "budget"
type = "budget"
files = ["h/h14*.h"]
max_deps = {HEADERS}
"""


def run(work: Path) -> Iterator[Result]:
    root = tree(work)
    floor = timing.incgraph("cypher", "RETURN 1")
    load = ("load", root / "compile_commands.json", "--root", root, "--exact", "--graph", GRAPH)
    measure(timing.incgraph(*load))
    rules = ("--rules", root / "rules.toml", "--baseline", root / "baseline.json")
    measure(timing.incgraph("check", *rules, "--update-baseline", "--graph", GRAPH))
    questions: list[tuple[str, str, tuple[str | Path, ...]]] = [
        ("`impact` of the header that all open", "≤ 3", ("impact", BOTTOM)),
        ("`impact --sources` of it", "≤ 3", ("impact", BOTTOM, "--sources")),
        ("`deps` of a header", "none", ("deps", TOP)),
        ("`why` from a header", "none", ("why", TOP, BOTTOM)),
        ("`why --all` from a header", "none", ("why", TOP, BOTTOM, "--all")),
        ("`check` of a forbidden route and a budget", "none", ("check", *rules)),
        ("`picture-impact`", "none", ("queries", "picture-impact", "--run", "--param", f"path={BOTTOM}")),
    ]
    for what, target, arguments in questions:
        ratio, detail = in_turn(timing.incgraph(*arguments, "--graph", GRAPH), floor, runs=3)
        yield f"{what}, {UNITS} units in as many variants / `cypher 'RETURN 1'`", ratio, target, detail
    with incgraph.connect() as database:
        database.drop(GRAPH)


def tree(work: Path) -> Path:
    """The build on disk. Each source has a -D of its own, which decides the conditional includes."""
    root = work / f"variants-{UNITS}"
    rng = random.Random(1)
    for folder in ("h", "src"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    for number in range(HEADERS):
        (root / f"h/h{number}.h").write_text(_header(number, rng))
    entries = []
    for number in range(UNITS):
        path = f"src/s{number}.c"
        headers = [*rng.sample(range(HEADERS // 2, HEADERS - 1), 5), HEADERS - 1]
        (root / path).write_text("".join(map(_include, headers)))
        arguments = ["cc", "-I.", f"-DUNIT={number}", "-c", path, "-o", path + ".o"]
        entries.append({"directory": str(root), "file": path, "arguments": arguments})
    (root / "compile_commands.json").write_text(json.dumps(entries))
    (root / "rules.toml").write_text(RULES)
    return root


def _header(number: int, rng: random.Random) -> str:
    """It includes two earlier headers always, and two more in about half of the units each."""
    earlier = rng.sample(range(max(number - 300, 0), number), min(number, 4))
    text = "#pragma once\n" + "".join(map(_include, earlier[:2]))
    for header in earlier[2:]:
        text += f"#if (UNIT * {rng.randrange(1, 1009)} + {number}) % 1009 < 505\n{_include(header)}#endif\n"
    return text + "int f();\n" * 20


def _include(header: int) -> str:
    return f'#include "h/h{header}.h"\n'
