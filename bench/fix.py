"""`fix` on three real projects: what its patch saves, what it costs, and whether their tests still pass.

Needs Debian's binutils-source, dejagnu, bear, iwyu, libgmock-dev and libbenchmark-dev, and in the
benchmark's folder the result of `apt-get source leveldb libjsoncpp`. All times are CPU times of builds at
-O0. The part is long, so a run that was interrupted goes on after its last finished step.
"""

import json
import os
import re
import shlex
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bench import timing
from bench.timing import Result, kept, shell


class Project(NamedTuple):
    name: str
    origin: str  # A glob: an archive, or a folder in the benchmark's own.
    configure: str
    build: str
    test: str
    passed: str  # Finds each test that passed in the output of `test`.
    target: str = "-"


_CMAKE = "cmake ../source -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_BUILD_TYPE=None"
_CTEST = r"Test +#\d+: (\S+) \.+ +Passed"
_CLEAN = "find . -name '*.o' -delete -o -name '*.lo' -delete"
_MAKE = "make MAKEINFO=true all-binutils all-gas all-ld all-gprof"
LEVELDB = Project(
    "LevelDB",
    "leveldb-*/",
    f"{_CMAKE} -DLEVELDB_BUILD_BENCHMARKS=OFF",
    "ninja -j2 -k0",
    "ctest -j2",
    _CTEST,
    "≤ 0.85",
)
JSONCPP = Project(
    "JsonCpp",
    "libjsoncpp-*/",
    f"{_CMAKE} -DJSONCPP_WITH_POST_BUILD_UNITTEST=OFF",
    "ninja -j2 -k0",
    "ctest",
    _CTEST,
    "≤ 0.85",
)
BINUTILS = Project(
    "binutils",
    "/usr/src/binutils/binutils-*.tar.xz",
    "../source/configure CFLAGS=-O0 --disable-nls --disable-gprofng --disable-gold --disable-werror"
    # Configuring builds some libraries, which bear must see built too.
    f" --with-system-zlib && make MAKEINFO=true configure-host && {_CLEAN} && bear -- {_MAKE} -j2",
    f"{_MAKE} -j2",
    "make MAKEINFO=true -k check-libiberty check-binutils; cat binutils/binutils.sum",
    r"(?m)^PASS: (.*)",
)


class Trial:
    def __init__(self, project: Project, work: Path) -> None:
        self.project = project
        self.home = work / f"fix-{project.name.lower()}"
        self.source, self.build = self.home / "source", self.home / "build"
        if not (self.build / "compile_commands.json").exists():
            self._prepare(work)

    def _prepare(self, work: Path) -> None:
        pattern = work / self.project.origin
        origin = max(pattern.parent.glob(pattern.name), key=lambda path: path.is_dir(), default=None)
        if not origin:
            sys.exit(f"the benchmark needs {pattern}: see bench/fix.py")
        shutil.rmtree(self.home, ignore_errors=True)
        self.build.mkdir(parents=True)
        if origin.is_dir():
            shutil.copytree(origin, self.source, ignore=shutil.ignore_patterns(".pc", ".gitignore"))
        else:
            shell(f"mkdir source && tar -xf {origin} -C source --strip-components 1", self.home)
        shell("git init -q && git add -Af", self.source)
        shell(self.project.configure, self.build)

    def restore(self) -> None:
        shell("git checkout -q .", self.source)

    def before(self) -> dict[str, Any]:
        self.restore()
        return self._measure()

    def fix(self) -> dict[str, Any]:
        self.restore()
        graph = f"--graph fix-bench-{self.project.name.lower()}"
        incgraph = shlex.quote(str(timing.incgraph()[0]))
        shell(f"{incgraph} load build/compile_commands.json --root source {graph}", self.home)
        shutil.rmtree(self.home / "cache", ignore_errors=True)
        command = f"INCGRAPH_CACHE=$PWD/cache {incgraph} fix --patch fix.patch --format json {graph}"
        done, seconds = shell(command, self.home)
        return {**json.loads(done.stdout), "seconds": seconds}

    def after(self) -> dict[str, Any]:
        self.restore()
        shell("git apply ../fix.patch", self.source)
        return self._measure()

    def after_iwyu(self) -> dict[str, Any]:
        self.restore()
        advice, _ = shell("iwyu_tool -j2 -p ../build", self.source, check=False)
        (self.home / "iwyu.txt").write_text(advice.stdout)
        # Without the flag it takes no line out of a header.
        shell("fix_include --nosafe_headers < ../iwyu.txt", self.source, check=False)
        return self._measure(check=False)

    def _measure(self, *, check: bool = True) -> dict[str, Any]:
        shell(_CLEAN, self.build)
        built, seconds = shell(self.project.build, self.build, check=check)
        tested = "" if built.returncode else shell(self.project.test, self.build, check=False)[0].stdout
        return {
            "seconds": seconds,
            "failed": built.stdout.count("FAILED: "),
            "passed": sorted(set(re.findall(self.project.passed, tested))),
            "bytes": self._expanded_sizes(),
        }

    def _expanded_sizes(self) -> dict[str, int]:
        """By source, from the compiler's own list of what it opens."""
        opened = defaultdict(set)
        for entry in json.loads((self.build / "compile_commands.json").read_text()):
            command = entry.get("command") or shlex.join(entry["arguments"])
            command = re.sub(r" (?:-o|-MF|-MT) \S+| -M[DP]\b", "", command) + " -M"
            rule = shell(command, Path(entry["directory"]), check=False)[0].stdout.partition(":")[2]
            paths = (Path(entry["directory"], name) for name in rule.replace("\\\n", " ").split())
            opened[entry["file"]].update(map(os.path.realpath, paths))
        return {source: sum(Path(path).stat().st_size for path in paths) for source, paths in opened.items()}


def _bytes(
    what: str, before: dict[str, Any], after: dict[str, Any], target: str, tests: bool = True
) -> Result:
    old, new = (
        sum(size for source, size in each["bytes"].items() if tests or "test" not in Path(source).name)
        for each in (before, after)
    )
    return what, new / old, target, f"{new / 1e6:.1f} MB, {old / 1e6:.1f} MB"


def results(trial: Trial) -> Iterator[Result]:
    project, name = trial.project, trial.project.name
    before, fixed, after = (
        kept(trial.home, step.__name__, step) for step in (trial.before, trial.fix, trial.after)
    )
    if not before["passed"]:
        sys.exit(f"none of {name}'s tests passes before any edit")
    totals, old, new, cost = fixed["totals"], before["seconds"], after["seconds"], fixed["seconds"]
    still, passed = len({*before["passed"]} & {*after["passed"]}), len(before["passed"])
    yield _bytes(f"{name}: bytes after `fix` / before", before, after, project.target)
    if project is LEVELDB:
        yield _bytes(f"{name} without its tests: the same", before, after, project.target, tests=False)
    yield f"{name}: CPU of a clean build after / before", new / old, "-", f"{new:.0f} s, {old:.0f} s"
    yield (
        f"{name}: CPU of `fix` / of a clean build",
        cost / old,
        "≤ 10",
        f"{cost:.0f} s, {totals['proved']} cuts proved",
    )
    yield f"{name}: tests that still pass / that passed", still / passed, "1", f"{still} of {passed}"
    if project is JSONCPP:
        rival = kept(trial.home, "iwyu", trial.after_iwyu)
        what, ratio, target, sizes = _bytes(
            f"{name}: bytes after `fix_includes` / before", before, rival, "-"
        )
        yield what, ratio, target, f"{sizes}; {rival['failed']} steps of the build fail"


def run(work: Path) -> Iterator[Result]:
    trials = [Trial(project, work) for project in (LEVELDB, JSONCPP, BINUTILS)]
    for trial in trials:
        yield from results(trial)
    for trial in trials:
        for step in trial.home.glob("*.json"):
            step.unlink()
