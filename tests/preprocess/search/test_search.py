"""The search on all of a build's paths at once gives what the search on each one does."""

import random

import pytest

from files import write
from incgraph.build.include_paths import IncludePath
from incgraph.files.disk import Disk
from incgraph.files.project import Project
from incgraph.preprocess.scan.build_resolver import BuildResolver
from incgraph.preprocess.scan.headers import ScannedHeaders
from incgraph.preprocess.search import look_up


@pytest.mark.parametrize("seed", range(10))
def test_all_paths_at_once_agree_with_each_alone(tmp_path, seed):
    chance, names = random.Random(seed), ["x.h", "X.h", "s/x.h", "../a/x.h", f"{tmp_path}/b/x.h"]
    write(tmp_path, {f"{folder}/{name}": "" for folder in "abcde" for name in chance.sample(names[:3], 2)})
    disk, folders = Disk(), [str(tmp_path / folder) for folder in "abcde"]
    drawn = {
        IncludePath(
            tuple(chance.sample(folders, 3)), chance.randrange(3), *chance.choices([True, False], k=2)
        ): 0
        for _ in range(12)
    }
    paths = {path: 1 << number for number, path in enumerate(drawn)}
    headers = ScannedHeaders(disk.real)
    resolver = BuildResolver(Project(str(tmp_path), disk), headers, paths, unbuilt=False)
    for _ in range(40):
        folder, is_next = chance.choice(folders), chance.random() < 0.3
        spelling = chance.choice(['"{}"', "<{}>"]).format(chance.choice(names))
        answer = resolver.resolve(headers.at(f"{folder}/m.h", folder), spelling, is_next)
        for path, bit in paths.items():
            after = path.folders.index(folder) if is_next and folder in path.folders else None
            beside = [] if is_next and spelling[1] != "/" else [folder]
            found = look_up(disk, path, spelling, beside, after)
            [target] = [target for target, units in answer if units & bit]
            assert getattr(target, "real", None) == (found and found.path)
