"""`incgraph load` on Doxygen's output, against the time that Doxygen takes to write it.

It needs `doxygen` and `dot`. The project is generated from a seed.
"""

import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench import timing
from bench.timing import Result

MODULES = 500  # A header and a source each.
_SYSTEM = ("vector", "string", "memory", "map", "cstdint", "algorithm", "utility")
_COMMON = "RECURSIVE=YES EXTRACT_ALL=YES INCLUDE_PATH=. GENERATE_LATEX=NO QUIET=YES WARNINGS=NO"
# Only include graphs, and as SVG, which dot draws faster than PNG: all else would flatter the ratio.
_GRAPHS = "HAVE_DOT=YES DOT_IMAGE_FORMAT=svg CLASS_GRAPH=NO COLLABORATION_GRAPH=NO DIRECTORY_GRAPH=NO"


def write_project(folder: Path) -> None:
    """Each header includes a few earlier ones, the first ones most, and declares a documented class."""
    rng = random.Random(1)
    names = [f"part{number // 25}/Unit{number}" for number in range(MODULES)]
    for number, name in enumerate(names):
        methods = range(rng.randint(4, 20))
        header = ["#pragma once", *(f"#include <{system}>" for system in rng.sample(_SYSTEM, 2))]
        header += [f'#include "{names[int(number * rng.random() ** 2)]}.h"' for _ in range(min(number, 2))]
        header += [f"/// Unit {number} of the pipeline.", f"class Unit{number} {{", "public:"]
        source = [f'#include "{other}.h"' for other in (name, *rng.sample(names, 3))]
        for method in methods:
            header += [
                f"  /// Runs step {method}.\n  /// @param input What to work on.\n  /// @return The sum.",
                f"  int step{method}(const std::vector<int>& input) const;",
            ]
            source += [
                f"int Unit{number}::step{method}(const std::vector<int>& input) const {{\n  int sum = 0;",
                f"  for (int value : input) {{\n    sum += value * {method};\n  }}\n  return sum;\n}}",
            ]
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.h").write_text("\n".join([*header, "};", ""]))
        (folder / f"{name}.cpp").write_text("\n".join([*source, ""]))


def _doxygen(project: Path, output: Path, settings: str) -> float:
    doxyfile = "\n".join([*f"{_COMMON} {settings}".split(), f'OUTPUT_DIRECTORY="{output}"', ""])
    start = time.perf_counter()
    subprocess.run(["doxygen", "-"], input=doxyfile, cwd=project, text=True, check=True, capture_output=True)
    return time.perf_counter() - start


def _load(path: Path) -> timing.Usage:
    """The median of three whole processes."""
    command = timing.incgraph("load", "--force", path, "--graph", "doxygen")
    return sorted(timing.measure(command) for _ in range(3))[1]


def _megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*")) / 1e6


def _padded(xml: Path, target: Path) -> Path:
    """The same graph in far more bytes: every listing repeats, and one of them to 100 MB."""
    shutil.copytree(xml, target)
    for number, file in enumerate(sorted(target.glob("*_8h.xml"))):
        head, opening, rest = file.read_bytes().partition(b"<programlisting>")
        listing, closing, tail = rest.partition(b"</programlisting>")
        repeats = 10 if number else 100_000_000 // len(listing)
        file.write_bytes(head + opening + listing * repeats + closing + tail)
    return target


def _rows(scratch: Path) -> Iterator[Result]:
    project, drawn, plain, maps = (scratch / name for name in ("project", "drawn", "plain", "maps"))
    write_project(project)
    with_graphs = _doxygen(project, drawn, _GRAPHS)
    without = _doxygen(project, plain, "HAVE_DOT=NO GENERATE_XML=YES")
    maps.mkdir()
    for file in drawn.glob("html/*__incl.map"):
        shutil.copy(file, maps)

    for what, folder, written in (
        ("HTML with graphs", drawn, with_graphs),
        ("its maps alone", maps, with_graphs),
        ("HTML and XML without graphs", plain, without),
    ):
        seconds, _ = _load(folder)
        sized = f"{what} ({2 * MODULES:,} files, {_megabytes(folder):.0f} MB)"
        yield (
            f"Loading {sized} / Doxygen writing it",
            seconds / written,
            "≤ 0.1",
            f"{seconds:.2f} s, {written:.1f} s",
        )

    small, large = plain / "xml", _padded(plain / "xml", scratch / "padded")
    (_, low), (_, high) = _load(small), _load(large)
    what = (
        f"Peak memory for one graph from {_megabytes(large):.0f} MB of XML / from {_megabytes(small):.0f} MB"
    )
    yield what, high / low, "≤ 1.2", f"{high:.0f} MB, {low:.0f} MB"


def run(work: Path) -> Iterator[Result]:
    """Doxygen's time is part of each ratio, so nothing is kept in `work` between runs."""
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        yield from _rows(Path(scratch))
    timing.measure(timing.incgraph("drop", "doxygen"))
