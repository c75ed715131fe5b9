"""Compares binaries, tests and seconds with what ninja, ctest and Clang's traces say, on googletest.

It is built twice: with CMake and all its tests, and with Meson and its samples. Both builds are kept.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench.timing import Result

import incgraph

GOOGLETEST = Path("/usr/src/googletest")
MESON = """
project('googletest', 'cpp', default_options: ['buildtype=plain', 'cpp_std=c++14'])
folders = include_directories('include', '.')
gtest = shared_library('gtest', 'src/gtest-all.cc', include_directories: folders)
main = static_library('gtest_main', 'src/gtest_main.cc', include_directories: folders)
foreach name : ['sample1', 'sample2', 'sample4']
  subject = static_library(name, 'samples' / name + '.cc')
  test(name, executable(name + '_unittest', 'samples' / name + '_unittest.cc',
                        include_directories: folders, link_with: [subject, main, gtest]))
endforeach
"""

Commands = dict[str, list[str]]
"""Each test's command and environment, by its name."""


def output(folder: Path, *command: str) -> str:
    environment = os.environ | {"CC": "clang", "CXX": "clang++", "CXXFLAGS": "-O0 -ftime-trace"}
    return subprocess.run(
        command, cwd=folder, env=environment, check=True, capture_output=True, text=True
    ).stdout


def with_cmake(work: Path) -> tuple[Path, dict[str, str], Commands]:
    """The root, each target's name by its file, and the tests."""
    root = work / "googletest"
    if not root.exists():
        (shutil.copytree(GOOGLETEST, root) / "build/.cmake/api/v1/query").mkdir(parents=True)
        (root / "build/.cmake/api/v1/query/codemodel-v2").touch()
        options = ["-Dgtest_build_tests=ON", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        output(root, "cmake", "-B", "build", "-G", "Ninja", *options)
    targets = [json.loads(path.read_text()) for path in root.glob("build/.cmake/api/v1/reply/target-*")]
    output(root, "ninja", "-C", "build")
    tests = json.loads(output(root / "build", "ctest", "--show-only=json-v1"))["tests"]
    names = {target["artifacts"][0]["path"]: target["name"] for target in targets}
    commands = {}
    for test in tests:
        properties = {each["name"]: each["value"] for each in test["properties"]}
        commands[test["name"]] = test["command"] + properties.get("ENVIRONMENT", [])
    return root, names, commands


def with_meson(work: Path) -> tuple[Path, dict[str, str], Commands]:
    root = work / "googletest-meson"
    if not root.exists():
        (shutil.copytree(GOOGLETEST / "googletest", root) / "meson.build").write_text(MESON)
        output(root, "meson", "setup", "build")
    output(root, "ninja", "-C", "build")
    about = json.loads(output(root, "meson", "introspect", "build", "--targets", "--tests"))
    names = {os.path.relpath(each["filename"][0], root / "build"): each["name"] for each in about["targets"]}
    return root, names, {test["name"]: test["cmd"] for test in about["tests"]}


def dry_run(build: Path, touched: Path) -> list[str]:
    """The outputs that ninja would compile or link."""
    status = touched.stat()
    os.utime(touched, (time.time() + 5,) * 2)
    try:
        return re.findall(r"(?:Building|Compiling|Linking) .* (\S+)$", output(build, "ninja", "-n"), re.M)
    finally:
        os.utime(touched, ns=(status.st_atime_ns, status.st_mtime_ns))


def names_any(command: list[str], files: set[Path]) -> bool:
    """Whether it names one of them, or a folder with one, as googletest's scripts do with `--build_dir=`."""
    named = [Path(word.rpartition("=")[2]) for word in command]
    return any(file.is_relative_to(path) for file in files for path in named)


def traced(build: Path) -> Counter[Path]:
    """By header, the microseconds that ClangBuildAnalyzer sums, less those of the headers directly in it."""
    own: Counter[Path] = Counter()
    for path in build.rglob("*.cc.json"):
        events = [event for event in json.loads(path.read_text())["traceEvents"] if event["name"] == "Source"]
        ends = iter(event["ts"] for event in events if event["ph"] == "e")
        finished: list[tuple[int, int]] = []  # Clang writes a header after those in it.
        for event in (event for event in events if event["ph"] != "e"):
            length = event["dur"] if event["ph"] == "X" else next(ends) - event["ts"]
            header = (build / event["args"]["detail"]).resolve()
            own[header] += length
            while finished and finished[-1][0] >= event["ts"]:
                own[header] -= finished.pop()[1]
            finished.append((event["ts"], length))
    return own


def compare(
    graph: incgraph.Graph, root: Path, names: dict[str, str], tests: Commands
) -> Iterator[tuple[str, list[bool]]]:
    build = root / "build"
    lines = [line.split("\t") for line in (build / ".ninja_log").read_text().splitlines()[1:]]
    logged = {made: int(end) - int(start) for start, end, _, made, _ in lines}
    query = "MATCH (f:File {graph: $graph, external: false}) RETURN f.path AS path, f.own_seconds AS own"
    files = graph.cypher(query).rows
    checks: dict[str, list[bool]] = {"binaries": [], "tests": [], "seconds": []}
    for path in (file["path"] for file in files):
        made, answer = dry_run(build, root / path), graph.impact(path, by="binary")
        linked = {build / each for each in made if each in names}
        checks["binaries"].append(
            [row["target"] for row in answer.rows] == sorted(names[each] for each in made if each in names)
        )
        checks["tests"].append(
            {row["test"] for row in graph.impact(path, by="test").rows}
            == {name for name, command in tests.items() if names_any(command, {root / path, *linked})}
        )
        seconds = sum(logged[each] for each in made if each.endswith(".o")) / 1000
        checks["seconds"].append(answer.totals["seconds"] == seconds)
    yield from ((f"Files whose {what} are the build's own", same) for what, same in checks.items())
    own = traced(build)
    yield (
        "Headers whose traced time is the recomputed one, to 0.1 ms",
        [
            abs((file["own"] or 0) - own[root / file["path"]] / 1e6) < 1e-4
            for file in files
            if root / file["path"] in own
        ],
    )


def run(work: Path) -> Iterator[Result]:
    if not GOOGLETEST.is_dir():
        sys.exit("the benchmark needs Debian's googletest package")
    with incgraph.connect() as database:
        for system, prepare in [("CMake", with_cmake), ("Meson", with_meson)]:
            root, names, tests = prepare(work)
            database.load(root / "build", graph="build", root=root, exact=True, system=True)
            for what, same in compare(database.graph("build"), root, names, tests):
                yield (
                    f"{what}, googletest with {system}",
                    sum(same) / len(same),
                    "1",
                    f"{sum(same)} of {len(same)}",
                )
        database.drop("build")
