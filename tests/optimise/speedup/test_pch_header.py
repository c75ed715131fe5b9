"""The header of `pch --write`, which is proved as those of `speedup` are."""

import os
import subprocess

import pytest

import corpus
from workshop import database

pytestmark = [pytest.mark.tools, pytest.mark.usefixtures("own_cache")]

SOURCES = {
    f"{name}.c": f"#include <string.h>\nint {name}(void) {{ return strlen(__func__); }}\n" for name in "ab"
}


@pytest.mark.parametrize("how", [[], ["--exact", "--system"]], ids=["scan", "exact"])
@pytest.mark.parametrize("case", corpus.cases("proof-cases", "pch-*/expected.txt"))
def test_the_header_leaves_the_program_the_same(project, tmp_path, case, how):
    root = corpus.copy_project("proof-cases", case, tmp_path)
    header, out = root / "pch.h", tmp_path / "out"
    out.mkdir()
    assert project.run("load", root / "compile_commands.json", "--root", root, *how).status == 0
    assert project.json("pch", "--write", header)["totals"]["proved"]
    variables = os.environ | {"OUT": str(out), "PCH": str(header)}
    checked = subprocess.run(["sh", "check.sh"], cwd=root, env=variables, capture_output=True, text=True)
    assert checked.stdout == (root / "expected.txt").read_text()


def test_safe_headers_are_chosen_for_their_language_and_a_harmful_one_is_explained(project):
    vector = "#include <vector>\n#include <stdlib.h>\n"
    overloaded = "#include <vector>\n#include <cstdlib>\nint z() { return abs(-2.5) * 2; }\n"
    root = project.write(SOURCES | {"x.cpp": vector, "y.cpp": vector, "z.cpp": overloaded})
    commands = [
        f"{'gcc' if name.endswith('.c') else 'g++'} -c {name}"
        for name in ("a.c", "b.c", "x.cpp", "y.cpp", "z.cpp")
    ]
    project.run("load", database(root, *commands), "--root", root, "--exact", "--system")
    answer = project.json("pch", "--write", root / "pch.h")
    text = (root / "pch.h").read_text()
    assert "#include <vector>" in text.partition("#ifdef __cplusplus")[2].partition("#endif")[0]
    assert "#ifndef __cplusplus\n#include <string.h>\n#endif" in text
    assert "stdlib.h" not in text and "stdc-predef.h" not in text
    assert any("stdlib.h: in z.cpp, `z()` would compile to other code" in note for note in answer["notes"])


def test_its_own_output_does_not_make_the_graph_stale(project):
    root = project.write(SOURCES)
    project.run("load", database(root, "gcc -c a.c", "gcc -c b.c"), "--root", root, "--exact")
    assert "stale" not in project.json("pch", "--write", root / "pch.h")
    assert "stale" not in project.json("hotspots")
    project.write({"other.h": ""})
    assert project.json("hotspots")["stale"]


def test_without_a_compile_it_is_written_and_called_unproved(project):
    root = project.write(SOURCES | {"broken.c": "#include <string.h>\noops"})
    commands = database(root, "gcc -c a.c", "gcc -c b.c", "gcc -c broken.c")
    for inputs, cause in (
        ([commands], "broken.c cannot be compared"),
        ([root / "a.c", root / "b.c"], "no compile commands"),
    ):
        project.run("load", *inputs, "--root", root)
        answer = project.json("pch", "--write", root / "pch.h")
        [note] = [note for note in answer["notes"] if "It is unproved" in note]
        assert cause in note and not answer["totals"]["proved"]
        assert "<string.h>" in (root / "pch.h").read_text()
