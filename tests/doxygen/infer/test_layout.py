"""The proof from a layout, on generated projects that the real `dot` lays out."""

import pytest

from doxygen import layouts
from doxygen.scoring import in_full, load
from oracle import reached

pytestmark = pytest.mark.tools


@pytest.mark.parametrize(("seed", "max_nodes"), [(0, 1000), (1, 1000), (2, 1000), (3, 8), (4, 12)])
def test_no_lone_map_of_an_acyclic_project_gives_a_wrong_edge(tmp_path, seed, max_nodes):
    includes = layouts.project(seed, files=30)
    truth = layouts.edges(includes)
    for path in layouts.write_maps(includes, tmp_path, max_nodes=max_nodes):
        loaded = load(path)
        assert in_full(loaded.includes, truth) <= truth
        assert all(head in reached(truth, tail) for tail, head in in_full(loaded.reaches, truth))


def test_maps_without_the_unlinked_boxes_as_before_1_8_15(tmp_path):
    includes = layouts.project(5, files=40)
    truth = layouts.edges(includes)
    for path in layouts.write_maps(includes, tmp_path):
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(line for line in lines if "href=" in line or "<area" not in line))
        assert in_full(load(path).includes, truth) <= truth
    assert 0.9 * len(truth) < len(load(tmp_path).includes & truth)


@pytest.mark.parametrize("seed", range(12))
def test_the_maps_of_a_project_with_cycles_give_no_wrong_edge_together(tmp_path, seed):
    includes = layouts.project(seed, files=40, back_edges=0.2)
    truth = layouts.edges(includes)
    layouts.write_maps(includes, tmp_path, max_nodes=1000 if seed % 3 else 12)
    loaded = load(tmp_path)
    assert loaded.includes <= truth
    assert len(loaded.includes) > 0.9 * len(truth)
    for path in includes:
        assert reached(loaded.includes | loaded.reaches, path) == reached(truth, path)
