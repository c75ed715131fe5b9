"""`review` of a ten-file change, beside a load of the same build."""

import contextlib
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench import timing
from bench.timing import Result

GOOGLETEST = Path("/usr/src/googletest")
# Every unit reaches gtest-port.h, so that none can be passed over.
CHANGED = [
    "googletest/include/gtest/internal/gtest-port.h",
    "googletest/include/gtest/gtest-message.h",
    "googletest/include/gtest/gtest-spi.h",
    "googletest/src/gtest-internal-inl.h",
    "googletest/src/gtest-filepath.cc",
    "googletest/src/gtest_main.cc",
    "googletest/test/gtest_unittest.cc",
    "googlemock/include/gmock/gmock-actions.h",
    "googlemock/src/gmock.cc",
    "googlemock/test/gmock_test.cc",
]
ADDED = ["regex", "future", "random", "complex", "valarray", "bitset", "fstream", "deque", "thread", "locale"]


def pull_request(project: Path) -> None:
    """googletest with its tests, configured, and a last commit that adds an include to each of ten files."""

    def run(*command: str) -> None:
        subprocess.run(command, cwd=project, check=True, capture_output=True)

    commit = (
        "git",
        "-c",
        "user.name=bench",
        "-c",
        "user.email=bench@example.com",
        "commit",
        "-qam",
        "change",
    )
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(GOOGLETEST, project)
    run("git", "init", "-q")
    run("git", "add", "-A")
    run(*commit)
    for name, header in zip(CHANGED, ADDED, strict=True):
        text = (project / name).read_text("utf-8")
        (project / name).write_text(f"#include <{header}>\n{text}", "utf-8")
    run(*commit)
    tests = ("-Dgtest_build_tests=ON", "-Dgmock_build_tests=ON")
    run("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *tests)


def run(work: Path) -> Iterator[Result]:
    if not GOOGLETEST.is_dir():
        sys.exit("the benchmark needs Debian's googletest package")
    pull_request(project := work / "reviewed")
    load = timing.incgraph("load", "build", "--exact", "--system", "--graph", "review")
    review = timing.incgraph("review", "HEAD~1...HEAD", "--graph", "review")
    with contextlib.chdir(project):
        timing.measure(load)
        # A load with nothing changed would write nothing, so each goes to a graph that is then dropped.
        fresh = [*load[:-1], "review-load"]
        pairs = []
        for _ in range(5):
            pairs.append((timing.measure(review).seconds, timing.measure(fresh).seconds))
            timing.measure(timing.incgraph("drop", "review-load"))
        timing.measure(timing.incgraph("drop", "review"))
    ours, theirs = map(median, zip(*pairs, strict=True))
    what = "`review` of a ten-file change that every unit reaches / `load --exact --system`, googletest"
    yield what, median(a / b for a, b in pairs), "≤ 1.5", f"{ours:.2f} s, {theirs:.2f} s"
