"""However a unit reaches a header, the proof reads the edited copy, and nothing is written."""

import shutil
import subprocess

import pytest

from scenario import CHECKOUT

pytestmark = pytest.mark.tools

CUT = "include/a.h", "include/lost.h"


def files(include, lost):
    return {
        "include/lost.h": f"#pragma once\nPADDING\n{lost}\n",
        "include/a.h": '#pragma once\n#include "lost.h"\nstruct A { char c; int i; };\n',
        "include/outer.h": '#include "a.h"\n',
        "src/main.cc": f"{include}\nint main() {{ return sizeof(A); }}\n",
    }


ROUTES = {
    "dots and once": ('#include "../include/a.h"\n#include <a.h>', ""),
    "absolute": ('#include "ROOT/include/a.h"', ""),
    "linked folder": ("#include <lib/a.h>", "-Ilinks"),
    "system folder": ("#include <outer.h>", "-isystem ROOT/include"),
    "forced": ("", "-include ROOT/include/a.h"),
    "precompiled": ('#include "a.h"', ""),
}


@pytest.mark.parametrize("route", ROUTES)
def test_the_edited_copy_is_what_gets_compiled(either, unplanned, route):
    include, flags = (text.replace("ROOT", str(either.root)) for text in ROUTES[route])
    (either.root / "build/links").mkdir(parents=True)
    (either.root / "build/links/lib").symlink_to(either.root / "include")
    for lost, verdict in (("#pragma pack(1)", "rejected"), ("", "proved")):
        either.write(files(include, lost))
        if route == "precompiled":
            subprocess.run(
                [either.cxx, "-w", "-xc++-header", "include/a.h", "-o", "include/a.h.gch"],
                cwd=either.root,
                check=True,
            )
        either.load(files(include, lost), f"-w {flags}")
        row = either.fix("--only", "a.h")[CUT]
        assert row["verdict"] == verdict
        assert ("generated code" in row["reason"]) == (verdict == "rejected")


def test_the_checkout_and_the_build_folder_stay_as_they_are(either):
    flags = "-g -gsplit-dwarf -MD -MF main.d --coverage -save-temps -fstack-usage -Wp,-MMD,other.d"
    either.write({"build/main.d": "old", "build/0.o": "old", "build/main.ii": "old"})
    either.load(files('#include "a.h"', ""), flags)
    before = either.snapshot()
    assert either.fix("--patch", either.patch)[CUT]["verdict"] == "proved"
    assert either.snapshot() == before


def test_the_example_as_a_unity_build_with_a_precompiled_header(checkout, project):
    shutil.copytree(CHECKOUT / "examples/weather", checkout.root)
    with (checkout.root / "CMakeLists.txt").open("a") as script:
        script.write("target_precompile_headers(weather PRIVATE include/base/time.h)\n")
    build = checkout.root / "build"
    configure = ["cmake", "-S", checkout.root, "-B", build, "-DCMAKE_UNITY_BUILD=ON"]
    subprocess.run([*configure, "-DCMAKE_UNITY_BUILD_BATCH_SIZE=3"], check=True, capture_output=True)
    assert project.run("load", build, "--root", checkout.root).status == 0
    row = checkout.fix("--limit", 1, "--apply")["include/model/reading.h", "include/base/json.h"]
    assert (row["action"], row["verdict"]) == ("declare", "proved")
    subprocess.run(["cmake", "--build", build], check=True, capture_output=True)
