"""Commands for macOS, with Clang's Apple target and a mock SDK. `-M` for each architecture is the oracle."""

import os
import subprocess

import pytest

from files import write
from scenario import pick
from workshop import build, database

FOO = "sdk/System/Library/Frameworks/Foo.framework"
SUB = f"{FOO}/Versions/A/Frameworks"
SDK = {
    "sdk/usr/include/plain.h": "#include <Baz/Through.h>\n",
    f"{FOO}/Versions/A/Headers/Foo.h": "#include <Bar/Bar.h>\n#include <Own/Own.h>\n#include <plain.h>\n"
    '#if __has_include(<Bar/Private.h>)\n#include "Bar/Private.h"\n#endif\n',
    f"{SUB}/Bar.framework/Headers/Bar.h": "#include <Baz/Baz.h>\n#include <Baz/Twice.h>\n",
    f"{SUB}/Bar.framework/PrivateHeaders/Private.h": "",
    f"{SUB}/Baz.framework/Headers/Baz.h": "#include <Baz/Twice.h>\n",
    f"{SUB}/Baz.framework/Headers/Twice.h": "#pragma once\n",
    f"{SUB}/Baz.framework/Headers/Through.h": "",
    f"{SUB}/Own.framework/Headers/Own.h": "",
    "include/Own/Own.h": "",
}
UNIVERSAL = {
    "m.c": "#ifdef __aarch64__\n#include <simd.h>\n#endif\n#ifdef WIDE\n#include <simd.h>\n#endif\n",
    "neon/simd.h": "",
    "avx/simd.h": "",
    "pch_arm64.h": "",
    "pch_x86_64.h": "",
}
OWN_FLAGS = {"arm64": "-Ineon -includepch_arm64.h", "x86_64": "-DWIDE -Iavx -includepch_x86_64.h"}
BOTH = "-arch arm64 -arch x86_64 " + " ".join(
    f"-Xarch_{name} {flag}" for name, flags in OWN_FLAGS.items() for flag in flags.split()
)
NONE_HANDED = "Handed to the compiler: 0 of"
MODES = {"scan": {}, "exact": {"exact": True}, "ask": {"exact": True, "ask_compiler": True}}


@pytest.fixture(params=["oldest", "newest"])
def clang(request):
    program = "clang" if request.param == "oldest" else request.getfixturevalue("new_compilers") / "clang"
    return f"{program} --target=x86_64-apple-macos11 -isysroot sdk"


def with_sdk(root, files):
    write(root, SDK | files)
    for name in ("Headers", "Frameworks"):
        (root / FOO / name).symlink_to(f"Versions/A/{name}")
    return root


def listed_by(command, root):
    rule = subprocess.run([*command.split(), "-M"], cwd=root, check=True, capture_output=True, text=True)
    paths = [(root / name).resolve() for name in rule.stdout.split() if name.endswith(".h")]
    return {os.path.relpath(path, root.resolve()) for path in paths}


@pytest.mark.tools
@pytest.mark.parametrize("mode", MODES)
def test_subframeworks_are_found_from_within_their_umbrella(tmp_path, clang, mode):
    command = f"{clang} -Iinclude -c m.c"
    root = with_sdk(tmp_path, {"m.c": "#include <Foo/Foo.h>\n"})
    loaded = build(root, {}, command, system=mode != "scan", **MODES[mode])
    assert (
        loaded.opened()["m.c"]
        == listed_by(command, root)
        == set(SDK) - {f"{SUB}/Own.framework/Headers/Own.h"}
    )
    assert f"{SUB}/Bar.framework/Headers/Bar.h -> {SUB}/Baz.framework/Headers/Twice.h" in loaded.edges
    assert loaded.complete
    assert mode != "exact" or NONE_HANDED in loaded.notes


@pytest.mark.tools
@pytest.mark.parametrize("mode", MODES)
def test_a_subframework_is_not_found_from_outside_its_umbrella(tmp_path, clang, mode):
    source = "#include <Foo/Foo.h>\n#if __has_include(<Bar/Bar.h>)\n#include <Bar/Bar.h>\n#endif\n"
    loaded = build(with_sdk(tmp_path, {"m.c": source}), {}, f"{clang} -c m.c", system=True, **MODES[mode])
    assert {edge for edge in loaded.edges if edge.startswith("m.c")} == {
        f"m.c -> {FOO}/Versions/A/Headers/Foo.h"
    }


@pytest.mark.tools
@pytest.mark.parametrize("options", [["--exact"], ["--exact", "--ask-compiler"]])
def test_each_architecture_is_a_unit_with_its_own_flags(project, clang, options):
    root = with_sdk(project.folder, UNIVERSAL)
    outcome = project.run("load", database(root, f"{clang} {BOTH} -o m.o -c m.c"), "--root", root, *options)
    assert "--ask-compiler" in options or NONE_HANDED in " ".join((outcome.out + outcome.err).split())
    ours = {}
    for header in UNIVERSAL.keys() - {"m.c"}:
        [unit] = pick(project.graph.query("units", {"paths": [header]}).rows, "id")
        ours.setdefault(unit, set()).add(header)
    theirs = [listed_by(f"{clang} -arch {name} {flags} m.c", root) for name, flags in OWN_FLAGS.items()]
    assert sorted(map(sorted, ours.values())) == sorted(map(sorted, theirs))


@pytest.mark.tools
@pytest.mark.parametrize("mode", ["exact", "ask"])
def test_a_header_is_followed_when_cmakes_precompiled_form_of_it_is_built(tmp_path, clang, mode):
    files = {"pch_arm64.h": '#include "inner.h"\n', "inner.h": "", "empty.c": ""}
    root = with_sdk(tmp_path, UNIVERSAL | files)
    precompile = "-arch arm64 -Xclang -include -Xclang pch_arm64.h -x c-header -o pch_arm64.h.pch -c empty.c"
    subprocess.run(f"{clang} {precompile}".split(), cwd=root, check=True)
    loaded = build(root, {}, f"{clang} {BOTH} -c m.c", **MODES[mode])
    assert {edge for edge in loaded.edges if "simd.h" not in edge} == {
        "m.c -> pch_arm64.h",
        "m.c -> pch_x86_64.h",
        "pch_arm64.h -> inner.h",
    }


@pytest.mark.parametrize(
    ("flags", "headers", "complete"),
    [
        ("-arch arm64 -arch x86_64", {"arm.h", "intel.h"}, True),
        ("-arch arm64 -arch arm64 -Xlinker -arch -Xlinker x86_64", {"arm.h"}, True),
        ("@both.rsp", {"arm.h", "intel.h"}, True),
        ("-arch i386 -Xarch_host -includehost.h -Xarch_device -includearm.h", {"host.h"}, True),
        ("-target aarch64-apple-ios", {"arm.h"}, True),
        ("--target=x86_64-linux-gnu", {"intel.h"}, False),
    ],
)
def test_a_scan_gives_each_flag_to_its_architecture(tmp_path, flags, headers, complete):
    files = dict.fromkeys(["m.c", "arm.h", "intel.h", "host.h"], "") | {
        "both.rsp": "-arch arm64 -arch x86_64"
    }
    command = f"clang {flags} -Xarch_arm64 -includearm.h -Xarch_x86_64 -includeintel.h -c m.c"
    loaded = build(tmp_path, files, command)
    assert (loaded.edges, loaded.complete) == ({f"m.c -> {name}" for name in headers}, complete)


@pytest.mark.tools
def test_a_universal_object_is_counted_timed_and_linked_once(project, clang):
    ninja = "build m.o: cc m.c\nbuild app: link m.o\n"
    log = "# ninja log v7\n0\t3000\t1\tm.o\tab\n"
    root = with_sdk(project.folder, UNIVERSAL | {"build.ninja": ninja, ".ninja_log": log})
    project.run("load", database(root, f"{clang} {BOTH} -o m.o -c m.c"), "--root", root, "--exact")
    for changed in ("neon/simd.h", "avx/simd.h", "m.c", "build.ninja"):
        answer = project.json("impact", changed, "--by", "binary")
        totals = answer["totals"]
        assert (totals["rebuilt_objects"], totals["seconds"], totals["untimed_objects"]) == (1, 3.0, 0)
        assert pick(answer["rows"], "target") == ["app"]
    assert project.json("impact", "neon/simd.h", "avx/simd.h")["totals"]["objects"] == 1
    assert project.json("hotspots", "--by", "seconds")["totals"]["build_seconds"] == 3.0


@pytest.mark.tools
def test_fix_proves_a_cut_for_every_architecture(project, clang, monkeypatch):
    monkeypatch.setenv("INCGRAPH_CACHE", str(project.folder / "cache"))
    padding = "/* " + "heavy " * 500 + "*/\n"
    files = {
        "m.c": '#include "a.h"\n#if defined(WIDE) && defined(FAST)\nint fast = 1;\n#endif\nint m = 1;\n',
        "a.h": '#include "unused.h"\n#include "fast.h"\n',
        "unused.h": padding,
        "fast.h": padding + "#define FAST\n",
    }
    root = with_sdk(project.folder / "checkout", UNIVERSAL | files)
    project.run("load", database(root, f"{clang} {BOTH} -o m.o -c m.c"), "--root", root, "--exact")
    assert "proved" in project.rows("fix", "--apply", keys="verdict")
    left = listed_by(f"{clang} -arch x86_64 -DWIDE m.c", root)
    assert ("fast.h" in left, "unused.h" in left) == (True, False)
