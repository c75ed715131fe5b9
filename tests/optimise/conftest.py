"""A small project with a compile database, which can be fixed, built and run."""

import json
import os
import select
import shlex
import subprocess

import pytest

from files import write
from incgraph.optimise.editing.conditions import ConditionGuard
from incgraph.optimise.fix.planning.plan import CutPlan
from incgraph.optimise.fix.planning.planner import CutPlanner

COMPILERS = {"gcc": ("gcc", "g++"), "clang": ("clang", "clang++")}


class Checkout:
    def __init__(self, project, family):
        self.project = project
        self.root = project.folder.resolve() / "checkout"
        self.patch = project.folder / "faster.patch"
        self.c, self.cxx = COMPILERS[family]
        self.entries = []

    def write(self, files):
        """`PADDING` in a text stands for a long comment, which makes the file worth cutting."""
        padding = "/* " + "heavy " * 500 + "*/"
        files = {
            path: text.replace("PADDING", padding) if isinstance(text, str) else text
            for path, text in files.items()
        }
        write(self.root, files)

    def load(self, files, flags="", *options, sources=None):
        """`sources` are paths, or pairs of a path and its own flags."""
        self.write(files)
        (self.root / "build").mkdir(exist_ok=True)
        self.entries = []
        for source in sources or [path for path in files if path.endswith((".c", ".cc"))]:
            path, own = (source, "") if isinstance(source, str) else source
            words = [self.c if path.endswith(".c") else self.cxx, f"-I{self.root}/include", "-Wall"]
            words += [*shlex.split(f"{flags} {own}"), "-c", f"../{path}", "-o", f"{len(self.entries)}.o"]
            self.entries.append({"directory": f"{self.root}/build", "file": f"../{path}", "arguments": words})
        database = self.root / "build/compile_commands.json"
        database.write_text(json.dumps(self.entries))
        loaded = self.project.run("load", database, "--root", self.root, *options)
        assert loaded.status == 0, loaded.err

    def fix(self, *arguments):
        self.answer = self.project.json("fix", "--jobs", 2, *arguments)
        return {(row["from"], row["to"]): row for row in self.answer["rows"]}

    def text(self, path):
        return (self.root / path).read_text()

    def snapshot(self):
        files = (path for path in self.root.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}

    def status(self):
        """Builds the program and runs it."""
        for entry in self.entries:
            subprocess.run(entry["arguments"], cwd=entry["directory"], check=True, capture_output=True)
        objects = [entry["arguments"][-1] for entry in self.entries]
        subprocess.run([self.cxx, *objects, "-o", "program"], cwd=self.root / "build", check=True)
        return subprocess.run(self.root / "build/program").returncode

    def git_apply(self):
        subprocess.run(["git", "apply", self.patch], cwd=self.root, check=True)


class FaultyGcc:
    """A script that runs GCC, but can be told to misbehave. Its own file never changes, so that the results
    which were cached for it stay valid."""

    def __init__(self, folder):
        folder.mkdir()
        self.path = str(folder / "gcc")
        self._fault, self._blocked, self._gate = folder / "fault", folder / "blocked", folder / "gate"
        self.mend()
        (folder / "gcc").write_text(f'#!/bin/sh\n. {self._fault}\nexec gcc "$@"\n')
        (folder / "gcc").chmod(0o755)
        os.mkfifo(self._blocked)
        os.mkfifo(self._gate)
        self.announcements = os.open(self._blocked, os.O_RDWR)

    def fail(self, pattern, action):
        """Runs the shell command `action` first, if the arguments match the shell pattern."""
        self._fault.write_text(f'case "$*" in {pattern}) {action};; esac\n')

    def block(self, pattern):
        """Makes the matching compiles wait for a pipe to which nobody writes."""
        self.fail(pattern, f"echo $$ > {self._blocked}; read line < {self._gate}")

    def wait_until_blocked(self):
        """Returns the id of a blocked process."""
        assert select.select([self.announcements], [], [], 600)[0], "no compile was blocked"
        return int(os.read(self.announcements, 1024).split()[0])

    def mend(self):
        self._fault.write_text("")


@pytest.fixture
def faulty_gcc(tmp_path):
    compiler = FaultyGcc(tmp_path / "faulty")
    yield compiler
    os.close(compiler.announcements)


@pytest.fixture
def own_cache(endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("INCGRAPH_CACHE", str(tmp_path / "cache"))


@pytest.fixture(params=COMPILERS)
def either(request, project, own_cache):
    return Checkout(project, request.param)


@pytest.fixture
def checkout(project, own_cache):
    return Checkout(project, "gcc")


@pytest.fixture
def unplanned(monkeypatch):
    """Every cut starts as a plain removal, so that only the compiler stands between it and the patch."""
    monkeypatch.setattr(ConditionGuard, "changed_condition", lambda *_: None)
    monkeypatch.setattr(CutPlanner, "plan", lambda self, tree, cut: CutPlan(cut))
