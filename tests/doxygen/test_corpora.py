"""The corpora beside the checkout, with their truths."""

import tarfile

import pytest

from doxygen.scoring import ARTEFACTS, SHARED, in_full, load, only, read_truth
from incgraph.facts import Problem
from oracle import reached

pytestmark = pytest.mark.skipif(not (SHARED / "corpora").is_dir(), reason="needs ../shared")

VARIANTS = "classes default depth2 interactive-svg max6 nocase nofullpath shortnames subdirs svg undocumented"
RUNS = [f"{version}-{variant}" for version in ("1.9.1", "1.18.0") for variant in VARIANTS.split()]
RUNS += ["1.9.4-default", "1.9.5-default", "1.9.7-default", "1.13.2-default", "1.18.0-svg-newdot"]


def unpack(name, folder):
    with tarfile.open(SHARED / "corpora" / name) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return unpack("doxygen/small.tar.xz", tmp_path_factory.mktemp("small")) / "small"


@pytest.mark.parametrize("run", RUNS)
def test_each_run(small, tmp_path, run):
    def trusted(edges):
        """Doxygen merges `Config.h` and `config.h` when names ignore case."""
        return {edge for edge in edges if "nocase" not in run or "config.h" not in " ".join(edge).lower()}

    truth = read_truth(small / run / "truth.tsv")
    for folder in ("xml", "html"):
        loaded = load(small / run / folder)
        if (folder, run.endswith("undocumented")) == ("html", True):
            no_page = {fact.path for fact in loaded.of(Problem) if fact.problem == "no-page"}
            assert loaded.includes <= truth
            assert {tail for tail, _ in truth - loaded.includes} & loaded.files <= no_page
            assert not loaded.complete
        else:
            assert trusted(loaded.includes) == trusted(truth)
            assert loaded.complete == ("nocase" not in run)
    for artefact in ARTEFACTS:
        if alone := only(small / run / "html", artefact, tmp_path / artefact):
            loaded = load(alone)
            assert set() < trusted(in_full(loaded.includes, truth)) <= truth
            assert loaded.includes == truth or not loaded.complete


def test_abseil(tmp_path):
    run = unpack("doxygen/real/abseil-1.9.4.tar.xz", tmp_path) / "abseil-1.9.4"
    truth = read_truth(run / "truth.tsv")
    for folder in (run / "xml", run / "html"):
        loaded = load(folder)
        assert (loaded.includes, loaded.complete, loaded.problems) == (truth, True, {"doubtful-include"})
    assert load(only(run / "html", "svg", tmp_path / "svg")).includes == truth
    from_maps = load(only(run / "html", "map", tmp_path / "map")).includes
    assert from_maps <= truth
    assert len(from_maps) >= 942


def test_each_sample_root_reaches_every_linked_file():
    samples = sorted((SHARED / "samples/armnn-pages").iterdir())
    assert len(samples) == 5
    for sample in samples:
        loaded = load(sample)
        (root,) = (path for path in loaded.files if path.startswith("src/"))
        assert len(reached(loaded.includes | loaded.reaches, root)) == sample.read_text().count("href=")


def test_sibling_folders():
    folder = SHARED / "corpora/doxygen/sibling-folders"
    truth = {tuple(line.split("\t")) for line in (folder / "truth.tsv").read_text().splitlines()[1:]}
    loaded = load(folder / "maps")
    assert (loaded.includes, loaded.files) == (truth, {path for edge in truth for path in edge})
