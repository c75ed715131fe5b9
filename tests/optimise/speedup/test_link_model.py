"""The model of a link takes members from static libraries in the order in which GNU ld does."""

import random
import re
import subprocess

import pytest

from files import write
from incgraph.build.path_map import PathMap
from incgraph.build.system import Locator, read_links
from incgraph.files.disk import Disk
from incgraph.optimise.prover import LinkModel
from incgraph.optimise.prover.assembly.objects import ObjectReader

pytestmark = pytest.mark.tools

LIBRARIES = [
    "libx.a liby.a",
    "libx.a liby.a libx.a",
    "-Wl,--start-group libx.a liby.a -Wl,--end-group",
    "-Wl,--push-state,--whole-archive libx.a -Wl,--pop-state liby.a",
    "-L. -l y -l:libx.a -uf3",
    "-Wl,--wrap=f1 libx.a liby.a",
]


@pytest.mark.parametrize("seed", range(len(LIBRARIES) * 2))
def test_it_takes_the_members_that_gnu_ld_takes_in_the_same_order(tmp_path, seed):
    chance = random.Random(seed)
    names = [*(f"f{number}" for number in range(11)), "__wrap_f1"]
    scripts = {
        "x": "ar qc libx.a " + " ".join(f"{name}.o" for name in names[::2]),
        "y": "ar qc liby.a " + " ".join(f"{name}.o" for name in names[1::2]),
        "app": "gcc -nostdlib -emain -Wl,-Map=map,--unresolved-symbols=ignore-all main.o -o app "
        + LIBRARIES[seed % len(LIBRARIES)],
    }
    write(tmp_path, {f"CMakeFiles/{name}.dir/link.txt": text for name, text in scripts.items()})
    write(tmp_path, {"CMakeFiles/TargetDirectories.txt": "".join(f"CMakeFiles/{n}.dir\n" for n in scripts)})
    objects = {}
    for name in ["main", *names]:
        calls = "".join(f"\tcall {callee}\n" for callee in chance.sample(names, 2))
        text = f"\t.text\n\t.globl {name}\n\t.type {name}, @function\n{name}:\n{calls}\tret\n"
        subprocess.run(["as", "-o", f"{name}.o"], input=text, text=True, cwd=tmp_path, check=True)
        objects[f"{tmp_path}/{name}.o"] = ObjectReader(text, outlines=False).contents()
    subprocess.run(" && ".join(scripts.values()), shell=True, cwd=tmp_path, check=True)
    taken = re.findall(r"^ \.text .*\((\w+)\.o\)$", (tmp_path / "map").read_text(), re.M)

    model = LinkModel(read_links([str(tmp_path)], Disk(), Locator(PathMap()), objects), objects, objects)
    positions = {name: model.position(f"{tmp_path}/{name}.o") for name in names}
    assert sorted(filter(positions.get, names), key=positions.get) == taken
