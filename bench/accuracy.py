"""Precision and recall of each Doxygen artefact: `python -m bench.accuracy RUNS...`.

RUNS are folders or tar archives. In them, each run is a folder named for its Doxygen version and a
variant, such as `1.9.1-svg`, with `html/`, `xml/` and `truth.tsv` (includer, included, resolved).
"""

import argparse
import re
import tarfile
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from tests.doxygen.scoring import ARTEFACTS, in_full, load, only, read_truth

COLUMNS = {"xml": "`xml/`", "html": "`html/`", "pages": "Pages", "dot": "Dot", "svg": "SVG", "map": "Maps"}
# Doxygen itself is wrong in the first, and leaves files out of the second, so they get rows of their own.
APART = ("nocase", "undocumented")


def inputs(run: Path, scratch: Path) -> Iterator[tuple[str, Path]]:
    yield "xml", run / "xml"
    yield "html", run / "html"
    for artefact in ARTEFACTS:
        if folder := only(run / "html", artefact, scratch / run.name / artefact):
            yield artefact, folder


def row_of(run: Path) -> tuple[str, list[int], str]:
    version = re.search(r"\d+\.\d+\.\d+", run.name)
    if version is None:
        raise SystemExit(f"{run}: the folder's name holds no Doxygen version")
    project = run.name[: version.start()].strip("-")
    group = next((variant for variant in APART if run.name.endswith(variant)), project)
    return group, [int(part) for part in version[0].split(".")], f"{version[0]} {group}".strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path)
    table: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    with tempfile.TemporaryDirectory() as name:
        scratch, runs = Path(name), []
        for number, path in enumerate(parser.parse_args().runs):
            folder = scratch / f"unpacked{number}" if path.is_file() else path
            if path.is_file():
                with tarfile.open(path) as archive:
                    archive.extractall(folder, filter="data")
            runs += [truth.parent for truth in folder.rglob("truth.tsv")]
        for run in sorted(runs, key=row_of):
            truth = read_truth(run / "truth.tsv")
            for column, folder in inputs(run, scratch):
                found = in_full(load(folder).includes, truth)
                table[row_of(run)[2]][column].update(
                    runs=1, true=len(truth), found=len(found), right=len(found & truth)
                )

    print(f"| Doxygen | Runs | {' | '.join(COLUMNS.values())} |\n|{'---|' * (len(COLUMNS) + 2)}")
    for label, row in table.items():
        cells = (
            f"{100 * counts['right'] / counts['found']:.1f} / {100 * counts['right'] / counts['true']:.1f}"
            if (counts := row.get(column))
            else ""
            for column in COLUMNS
        )
        print(f"| {label} | {row['xml']['runs']} | {' | '.join(cells).replace('100.0', '100')} |")


if __name__ == "__main__":
    main()
