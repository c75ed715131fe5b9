"""`uses` against the compiler, and `split` on three real headers, whose projects are then built and tested.

It needs the clones that `speedup.py` names. They are not changed: each patch is applied in a second clone.
"""

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bench import timing
from bench.speedup import PROJECTS, Project, fill_submodules, passed_tests
from bench.timing import Result, shell

HEADERS = {"ninja": "src/util.h", "leveldb": "util/coding.h", "libgit2": "src/util/futils.h"}
DECLARATIONS_TAKEN_OUT = 3


class Trial:
    """One header, in a Debug build of its project with the tests."""

    def __init__(self, project: Project, work: Path) -> None:
        self.project = project
        self.header = HEADERS[project.name]
        self.name = f"{project.name}'s {self.header}"
        self.home = work / f"split-{project.name}"
        self.source, self.build = self.home / "source", self.home / "build"
        shutil.rmtree(self.home, ignore_errors=True)
        shell(f"git clone --shared {work / project.name} {self.source}", work)
        fill_submodules(self.source)
        options = f"-GNinja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_EXPORT_COMPILE_COMMANDS=ON {project.options}"
        shell(f"cmake -B {self.build} {options} -D{project.extras[0]}=ON", self.source)
        self.make()
        self.passed = passed_tests(project, self.build)
        self.incgraph(f"load {self.build} --exact --system --root {self.source}")

    def make(self) -> float:
        return shell(f"ninja -j{os.cpu_count()}", self.build)[1]

    def incgraph(self, command: str) -> tuple[str, float]:
        program = f"INCGRAPH_CACHE={self.home}/cache {shlex.quote(str(timing.incgraph()[0]))}"
        done, seconds = shell(f"{program} {command} --graph {self.home.name}", self.source)
        return done.stdout, seconds

    def rows(self, command: str) -> list[dict[str, Any]]:
        return json.loads(self.incgraph(f"{command} --format json")[0])["rows"]

    def planned_objects(self, touched: str) -> list[str]:
        """What ninja would compile after an edit of that file, which then gets its time back."""
        path = self.source / touched
        before = path.stat()
        path.touch()
        planned = shell("ninja -n", self.build)[0].stdout
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return re.findall(r"Building \w+ object (\S+)", planned)

    def broken_without(self, declaration: dict[str, Any], objects: list[str]) -> set[str]:
        """The sources of these objects that no longer compile once the declaration has another name."""
        path = self.source / self.header
        original, before = path.read_text(), path.stat()
        lines, name = original.split("\n"), declaration["name"].rpartition("::")[2]
        lines[declaration["line"] - 1] = lines[declaration["line"] - 1].replace(name, f"{name}_gone")
        entries = json.loads((self.build / "compile_commands.json").read_text())
        entries = [entry for entry in entries if re.findall(r" -o (\S+)", entry["command"])[0] in objects]

        def fails(entry: dict[str, str]) -> bool:
            strict = "-Werror=implicit-function-declaration" if entry["file"].endswith(".c") else ""
            return bool(
                shell(f"{entry['command']} -fsyntax-only {strict}", self.build, check=False)[0].returncode
            )

        path.write_text("\n".join(lines))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            failed = [
                entry["file"] for entry, bad in zip(entries, pool.map(fails, entries), strict=True) if bad
            ]
        path.write_text(original)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        return {os.path.relpath(file, self.source) for file in failed}


def uses_against_the_compiler(trial: Trial) -> Result:
    """It takes out the most needed declarations, but none that another needs: all units would break."""
    rows = trial.rows(f"uses {trial.header}")
    needed = {name for row in rows for name in row["needs"]}
    free = sorted((row for row in rows if row["name"] not in needed), key=lambda row: -len(row["users"]))
    objects = trial.planned_objects(trial.header)
    broken = listed = found = 0
    for row in free[:DECLARATIONS_TAKEN_OUT]:
        ours = {each["path"] for each in trial.rows(f"impact {trial.header} --name {row['name']} --sources")}
        truth = trial.broken_without(row, objects)
        broken, listed, found = broken + len(truth), listed + len(ours), found + len(truth & ours)
    what = f"{trial.name}: sources that are listed / that break, for {DECLARATIONS_TAKEN_OUT} declarations"
    return what, found / broken, "1", f"{found} of {broken}; {listed} listed in all"


def results(trial: Trial) -> Iterator[Result]:
    name = trial.name
    objects = trial.planned_objects(trial.header)
    output, seconds = trial.incgraph(f"split {trial.header} --patch {trial.home}/split.patch --format json")
    (trial.home / "split.json").write_text(output)
    answer = json.loads(output)
    rows, totals = answer["rows"], answer["totals"]
    before, after = totals["rebuilt_before"], totals["rebuilt_after"]
    detail = f"{after:,}, {before:,}; {totals['edits']} commits, {len(rows)} parts, {rows[0]['verdict']}"
    yield f"{name}: units rebuilt in parts / whole", after / before, "≤ 0.5", detail
    if not trial.project.is_cpp:  # Each declaration costs a parse of every unit, which is quick only in C.
        yield uses_against_the_compiler(trial)

    shell(f"git apply {trial.home}/split.patch", trial.source)
    rebuild = trial.make()  # The patch edits the header, so this compiles just its units, and links.
    yield (
        f"{name}: `split` / compiling its {len(objects)} units",
        seconds / rebuild,
        "≤ 3",
        f"{seconds:.0f} s, {rebuild:.0f} s",
    )
    planned = [len(trial.planned_objects(row["part"])) for row in rows]
    agreeing = sum(count == row["units"] for count, row in zip(planned, rows, strict=True))
    yield (
        f"{name}: parts whose units `ninja -n` confirms / all",
        agreeing / len(rows),
        "1",
        f"{planned} units",
    )
    still = len({*trial.passed} & {*passed_tests(trial.project, trial.build)})
    yield (
        f"{name}: tests that still pass / that passed",
        still / len(trial.passed),
        "1",
        f"{still} of {len(trial.passed)}",
    )


def run(work: Path) -> Iterator[Result]:
    for project in PROJECTS:
        if project.name in HEADERS:
            yield from results(Trial(project, work))
