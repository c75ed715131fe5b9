"""`speedup` on four real CMake projects, beside the plain build and CMake's blind batches of 8.

Needs Debian's libgmock-dev, and in the benchmark's folder a git clone of each project with its history:
ninja-build/ninja, jbeder/yaml-cpp, google/leveldb and libgit2/libgit2. Each is built with its tests, once in
each way. The part is long, so a run that was interrupted goes on after its last finished step.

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
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

from bench import timing
from bench.timing import Result, kept, shell


class Project(NamedTuple):
    name: str  # That of its clone.
    options: str
    is_cpp: bool = True
    test: str = "ctest -V"


PROJECTS = (
    Project("ninja", ""),
    Project("leveldb", "-DLEVELDB_BUILD_BENCHMARKS=OFF"),
    Project("yaml-cpp", "-DYAML_CPP_BUILD_TESTS=ON -DYAML_CPP_FORMAT_SOURCE=OFF"),
    # Its other tests need the network, or take hours.
    Project("libgit2", "-DUSE_HTTPS=OFF -DUSE_SSH=OFF", is_cpp=False, test="ctest -V -R '^(offline|util)$'"),
)
TARGETS = {"Debug": "≤ 0.33", "Release": "≤ 0.5"}
BLIND = "-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=8"
REPLAYED_COMMITS = 300
# A test of googletest's, or else a whole test of CTest's.
_PASSED = re.compile(r"\[ +OK \] (\S+)|Test +#\d+: (\S+) \.+ +Passed")


class Trial:
    """One project in one build type."""

    def __init__(self, project: Project, build_type: str, work: Path) -> None:
        self.project = project
        self.build_type = build_type
        self.source = work / project.name
        self.home = work / f"speedup-{project.name}-{build_type}"
        if not (self.source / ".git").exists():
            sys.exit(f"the benchmark needs a clone in {self.source}: see bench/speedup.py")
        googletest = self.source / "third_party/googletest"
        if googletest.is_dir() and not any(googletest.iterdir()):  # LevelDB's submodule.
            shutil.copytree("/usr/src/googletest", googletest, dirs_exist_ok=True)
        self.home.mkdir(exist_ok=True)

    def build(self, name: str, options: str = "") -> dict[str, Any] | None:
        """A clean build, its tests and its replayed commits. None if it fails."""
        folder = self.home / name
        shutil.rmtree(folder, ignore_errors=True)
        settings = f"-DCMAKE_BUILD_TYPE={self.build_type} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        shell(f"cmake -G Ninja -B {folder} {settings} {self.project.options} {options}", self.source)
        built, seconds = shell(f"ninja -j{os.cpu_count()}", folder, check=name != "blind")
        if built.returncode:
            return None
        tested = "" if name == "blind" else shell(self.project.test, folder, check=False)[0].stdout
        passed = sorted({"".join(names) for names in _PASSED.findall(tested)})
        return {"seconds": seconds, "passed": passed, "rebuilds": self._replayed(folder, seconds)}

    def plan(self, goal: str) -> dict[str, Any]:
        """The first plan, for a clean build, starts with an empty cache."""
        incgraph = f"INCGRAPH_CACHE=$PWD/cache {shlex.quote(str(timing.incgraph()[0]))}"
        graph = f"--graph {self.home.name}"
        if goal == "clean":
            shutil.rmtree(self.home / "cache", ignore_errors=True)
            shell(f"{incgraph} load plain --exact --system --root {self.source} {graph}", self.home)
        command = f"{incgraph} speedup --for {goal} --write {goal}.cmake --format json {graph}"
        done, seconds = shell(command, self.home)
        return {**json.loads(done.stdout), "seconds": seconds}

    def planned(self, goal: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """The report of `speedup`, and the build with its file."""
        plan = kept(self.home, f"plan-{goal}", partial(self.plan, goal))
        option = f"-DCMAKE_PROJECT_INCLUDE={self.home / goal}.cmake"
        return plan, kept(self.home, goal, partial(self.build, goal, option))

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
    name = f"{trial.project.name}, {trial.build_type}"
    plain = kept(trial.home, "plain", partial(trial.build, "plain"))
    if not plain["passed"]:
        sys.exit(f"no test of {name} passes in the plain build")
    plan, fast = trial.planned("clean")
    blind = kept(trial.home, "blind", partial(trial.build, "blind", BLIND))
    shares.append(fast["seconds"] / plain["seconds"])
    units = plan["totals"]["jobs_before"]
    yield _share(f"{name}, {units} units: CPU with the plan / plain", fast["seconds"], plain["seconds"])
    if blind:
        yield _share(f"{name}: with the plan / blind batches", fast["seconds"], blind["seconds"], "≤ 1")
        yield _replay(f"{name}: replayed commits, blind batches / plain", plain, blind)
    yield _replay(f"{name}: replayed commits, with the plan / plain", plain, fast)
    yield _share(f"{name}: CPU of `speedup` / a plain build", plan["seconds"], plain["seconds"], "≤ 3")
    yield _share(
        f"{name}: estimated / measured", plan["totals"]["seconds_after"], fast["seconds"], "0.75 to 1.25"
    )
    still, passed = len({*plain["passed"]} & {*fast["passed"]}), len(plain["passed"])
    yield f"{name}: tests that still pass / that passed", still / passed, "1", f"{still} of {passed}"
    if trial.build_type == "Debug":
        _, for_edits = trial.planned("edits")
        yield _share(f"{name}, --for edits: CPU / plain", for_edits["seconds"], plain["seconds"])
        yield _replay(f"{name}, --for edits: replayed commits / plain", plain, for_edits)


def run(work: Path) -> Iterator[Result]:
    trials = [Trial(project, build_type, work) for build_type in TARGETS for project in PROJECTS]
    for build_type, target in TARGETS.items():
        of_cpp: list[float] = []
        for trial in (each for each in trials if each.build_type == build_type):
            yield from results(trial, of_cpp if trial.project.is_cpp else [])
        yield (
            f"C++, {build_type}: geometric mean of CPU with the plan / plain",
            geometric_mean(of_cpp),
            target,
            "",
        )
    for trial in trials:
        for step in trial.home.glob("*.json"):
            step.unlink()
