"""How often a node-only map yields a wrong edge: `python -m bench.accuracy_maps`. Needs `dot`."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from tests.doxygen import layouts
from tests.doxygen.scoring import in_full, load


def measure(projects: int, back_edges: float, max_nodes: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for seed in range(projects):
        includes = layouts.project(seed, files=40, back_edges=back_edges)
        truth = layouts.edges(includes)
        with tempfile.TemporaryDirectory() as folder:
            maps = layouts.write_maps(includes, Path(folder), max_nodes=max_nodes)
            together = in_full(load(folder).includes, truth)
            counts.update(true=len(truth), found=len(together & truth), wrong=len(together - truth))
            for path in maps:
                alone = in_full(load(path).includes, truth)
                counts.update(
                    maps=1, bad_maps=bool(alone - truth), lone=len(alone), lone_wrong=len(alone - truth)
                )
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=25, help="generated projects for each row")
    projects = parser.parse_args().projects
    print("| Includes that point back | Cut at | Lone maps with a wrong edge | Their wrong edges ", end="")
    print("| Together: includes found | Together: wrong |\n|---|---|---|---|---|---|")
    for back_edges, max_nodes in ((0, 1000), (0, 12), (0.05, 1000), (0.2, 1000), (0.2, 12)):
        counts = measure(projects, back_edges, max_nodes)
        print(
            f"| {back_edges:.0%} | {f'{max_nodes} nodes' if max_nodes < 1000 else 'not cut'} "
            f"| {counts['bad_maps']} of {counts['maps']:,} | {counts['lone_wrong']} of {counts['lone']:,} "
            f"| {counts['found']:,} of {counts['true']:,} | {counts['wrong']} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
