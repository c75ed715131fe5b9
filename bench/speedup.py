"""`speedup` on four real CMake projects, beside the plain build and CMake's blind batches of 8.

Needs Debian's libgmock-dev, and in the benchmark's folder a git clone of each project with its history:
ninja-build/ninja, jbeder/yaml-cpp, google/leveldb and libgit2/libgit2. Without its tests, a project is built
three times in each way, in turn, and the median counts. With them it is built once, and they are run. The
part is long, so a run that was interrupted goes on after its last finished step.

A commit is replayed on today's files: ninja's record of what each object reads says which are rebuilt, and
its log what they took.
"""

import json
import os
import re
import shlex
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product
from operator import itemgetter
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

from bench import timing
from bench.timing import Result, kept, shell


class Project(NamedTuple):
    name: str  # That of its clone.
    extras: tuple[str, ...]  # The options that add its tests and sample programs.
    options: str = ""
    is_cpp: bool = True
    test: str = "ctest -V"


PROJECTS = (
    Project("ninja", ("BUILD_TESTING",)),
    Project("leveldb", ("LEVELDB_BUILD_TESTS",), "-DLEVELDB_BUILD_BENCHMARKS=OFF -DCMAKE_CXX_STANDARD=17"),
    Project("yaml-cpp", ("YAML_CPP_BUILD_TESTS", "YAML_CPP_BUILD_TOOLS"), "-DYAML_CPP_FORMAT_SOURCE=OFF"),
    Project(
        "libgit2",
        ("BUILD_TESTS",),
        "-DUSE_HTTPS=OFF -DUSE_SSH=OFF -DUSE_AUTH_NTLM=OFF -DUSE_AUTH_NEGOTIATE=OFF",
        is_cpp=False,
        test="ctest -V -R '^(offline|util)$'",  # Its other tests need the network, or take hours.
    ),
)
TARGETS = {"Debug": "≤ 0.33", "Release": "≤ 0.5"}
BLIND = "-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=8"
WAYS = {"clean": "the plan", "edits": "the plan for edits", "blind": "blind batches"}
REPLAYED_COMMITS = 300
# A test of googletest's, or else a whole test of CTest's.
_PASSED = re.compile(r"\[ +OK \] (\S+)|Test +#\d+: (\S+) \.+ +Passed")


Build = dict[str, Any]
"""The CPU `seconds` of a clean build, the tests that `passed`, and the seconds of the `rebuilds`."""


class Trial:
    """One project in one configuration."""

    def __init__(self, project: Project, build_type: str, has_tests: bool, work: Path) -> None:
        self.project = project
        self.build_type = build_type
        self.has_tests = has_tests
        self.name = f"{project.name}, {build_type}{', with tests' if has_tests else ''}"
        self.source = work / project.name
        self.home = work / f"speedup-{project.name}-{build_type}{'-tests' if has_tests else ''}"
        if not (self.source / ".git").exists():
            sys.exit(f"the benchmark needs a clone in {self.source}: see bench/speedup.py")
        fill_submodules(self.source)
        self.home.mkdir(exist_ok=True)

    def build(self, way: str, run: int = 0) -> Build | None:
        """`way` is `plain`, `blind`, or the goal of a plan. Blind batches may fail, and then give None."""
        return kept(self.home, f"{way}-{run}", partial(self._build, way))

    def plan(self, goal: str) -> dict[str, Any]:
        """The report of `speedup`, with its own CPU `seconds`."""
        return kept(self.home, f"plan-{goal}", partial(self._plan, goal))

    def _build(self, way: str) -> Build | None:
        folder = self.home / way
        shutil.rmtree(folder, ignore_errors=True)
        options = [
            f"-G Ninja -B {folder} -DCMAKE_BUILD_TYPE={self.build_type} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
            *(f"-D{extra}={self.has_tests}" for extra in self.project.extras),
            self.project.options,
            {"plain": "", "blind": BLIND}.get(way, f"-DCMAKE_PROJECT_INCLUDE={folder}.cmake"),
        ]
        shell(f"cmake {' '.join(options)}", self.source)
        built, seconds = shell(f"ninja -j{os.cpu_count()}", folder, check=way != "blind")
        if built.returncode:
            return None
        is_tested = self.has_tests and way != "blind"
        passed = passed_tests(self.project, folder) if is_tested else []
        return {"seconds": seconds, "passed": passed, "rebuilds": self._replayed(folder, seconds)}

    def _plan(self, goal: str) -> dict[str, Any]:
        """The plan for a clean build comes first, and starts with an empty cache."""
        incgraph = f"INCGRAPH_CACHE=$PWD/cache {shlex.quote(str(timing.incgraph()[0]))}"
        graph = f"--graph {self.home.name}"
        if goal == "clean":
            shutil.rmtree(self.home / "cache", ignore_errors=True)
            shell(f"{incgraph} load plain --exact --system --root {self.source} {graph}", self.home)
        command = f"{incgraph} speedup --for {goal} --write {goal}.cmake --format json {graph}"
        done, seconds = shell(command, self.home)
        return {**json.loads(done.stdout), "seconds": seconds}

    def _replayed(self, folder: Path, cpu_seconds: float) -> list[float]:
        """For each recent commit, the seconds of the compiles that it would cause."""
        steps = [line.split("\t") for line in (folder / ".ninja_log").read_text().splitlines()[1:]]
        wall = {output: int(end) - int(start) for start, end, _, output, _ in steps}
        to_cpu = cpu_seconds / sum({(step[0], step[4]): wall[step[3]] for step in steps}.values())
        readers = defaultdict(set)
        output = ""
        for line in shell("ninja -t deps", folder)[0].stdout.splitlines():
            if line.startswith(" "):
                readers[os.path.realpath(folder / line.strip())].add(output)
            else:
                output = line.partition(": #deps")[0]
        # An object's record does not name what it gets from a precompiled header.
        users = _users_of_precompiled_headers(folder)
        log = f"git log --no-merges -{REPLAYED_COMMITS} --diff-filter=ACDMR --name-status --format=%x00"
        rebuilds = []
        for commit in shell(log, self.source)[0].stdout.split("\0")[1:]:
            edited = [line.split("\t")[-1] for line in commit.splitlines() if line.startswith(("M", "R"))]
            outputs = {output for name in edited for output in readers[os.path.realpath(self.source / name)]}
            outputs |= {user for output in outputs for user in users[output]}
            rebuilds.append(to_cpu * sum(wall[output] for output in outputs))
        return rebuilds


def passed_tests(project: Project, folder: Path) -> list[str]:
    tested = shell(project.test, folder, check=False)[0].stdout
    return sorted({"".join(names) for names in _PASSED.findall(tested)})


def fill_submodules(source: Path) -> None:
    googletest = source / "third_party/googletest"
    if googletest.is_dir() and not any(googletest.iterdir()):  # LevelDB's.
        shutil.copytree("/usr/src/googletest", googletest, dirs_exist_ok=True)


def _users_of_precompiled_headers(folder: Path) -> dict[str, set[str]]:
    users = defaultdict(set)
    for output, inputs in re.findall(r"^build (\S+\.o): (.*)", (folder / "build.ninja").read_text(), re.M):
        for header in re.findall(r"\S+\.[gp]ch", inputs.partition("||")[0]):
            users[header].add(output)
    return users


def _replay(what: str, plain: dict[str, Any], other: dict[str, Any]) -> Result:
    pairs = [pair for pair in zip(plain["rebuilds"], other["rebuilds"], strict=True) if any(pair)]
    before, after = map(sum, zip(*pairs, strict=True))
    slower = sum(new > 1.05 * old for old, new in pairs)
    return (
        what,
        after / before,
        "-",
        f"{after:,.0f} s, {before:,.0f} s; {slower} of {len(pairs)} commits slower",
    )


def _share(what: str, part: float, whole: float, target: str = "-") -> Result:
    return what, part / whole, target, f"{part:.1f} s, {whole:.1f} s"


def results(trial: Trial, shares: list[float]) -> Iterator[Result]:
    """Adds the clean build's share of the plain time to `shares`."""
    name = trial.name
    ways = ["plain", "clean", "blind"]
    trial.build("plain")
    plan = trial.plan("clean")
    if trial.build_type == "Debug" and not trial.has_tests:
        trial.plan("edits")
        ways.append("edits")
    builds = defaultdict(list)
    for run in range(1 if trial.has_tests else 3):
        for way in ways:
            if (not run or builds[way]) and (build := trial.build(way, run)):
                builds[way].append(build)
    median = {
        way: sorted(runs, key=itemgetter("seconds"))[len(runs) // 2] for way, runs in builds.items() if runs
    }
    plain, fast = median["plain"], median["clean"]
    shares.append(fast["seconds"] / plain["seconds"])

    for way, build in median.items():
        if way != "plain":
            yield _share(f"{name}: a clean build, {WAYS[way]} / plain", build["seconds"], plain["seconds"])
            yield _replay(f"{name}: replayed commits, {WAYS[way]} / plain", plain, build)
    if "blind" in median:
        yield _share(f"{name}: the plan / blind batches", fast["seconds"], median["blind"]["seconds"], "≤ 1")
    totals = plan["totals"]
    units, estimate = totals["jobs_before"], totals["seconds_after"] / totals["seconds_before"]
    yield _share(
        f"{name}: `speedup` on {units} units / a plain build", plan["seconds"], plain["seconds"], "≤ 3"
    )
    yield (
        f"{name}: the estimated share / the measured",
        estimate / shares[-1],
        "0.75 to 1.25",
        f"{estimate:.2f}",
    )
    if trial.has_tests:
        still, passed = len({*plain["passed"]} & {*fast["passed"]}), len(plain["passed"])
        yield f"{name}: tests that still pass / that passed", still / passed, "1", f"{still} of {passed}"


def run(work: Path) -> Iterator[Result]:
    for has_tests, (build_type, target) in product((False, True), TARGETS.items()):
        of_cpp: list[float] = []
        for project in PROJECTS:
            yield from results(Trial(project, build_type, has_tests, work), of_cpp if project.is_cpp else [])
        what = (
            f"C++, {build_type}{', with tests' if has_tests else ''}: the geometric mean of the plan / plain"
        )
        yield what, geometric_mean(of_cpp), target, ""
    for step in work.glob("speedup-*/*.json"):
        step.unlink()
