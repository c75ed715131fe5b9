"""Each language reads just what was proved for it in the header of `pch --write`."""

import pytest

from workshop import database

pytestmark = [pytest.mark.tools, pytest.mark.usefixtures("own_cache")]


def test_a_name_that_is_another_file_in_each_language_is_written_for_both(project):
    declarations = "".join(f"int library_{number}(void);\n" for number in range(200))
    files = {f"{folder}/library.h": "#pragma once\n" + declarations for folder in ("for_c", "for_cpp")}
    commands = []
    for name in ("a.c", "b.c", "x.cpp", "y.cpp"):
        files[f"own/{name}"] = f"#include <library.h>\nint {name[0]}(void) {{ return library_1(); }}\n"
        compiler = "gcc -isystem ../for_c" if name.endswith(".c") else "g++ -isystem ../for_cpp"
        commands.append(f"{compiler} -c {name}")
    root = project.write(files) / "own"
    project.run("load", database(root, *commands), "--root", root, "--exact", "--system")

    totals = project.json("pch", "--write", root / "pch.h")["totals"]

    assert totals["proved"]
    assert sum(path.endswith("library.h") for path in totals["chosen"]) == 2
    assert (root / "pch.h").read_text().splitlines()[1:] == ["#include <library.h>"]
