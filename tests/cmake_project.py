"""A CMake project that can be loaded, planned for, built with a plan, and run."""

import json
import re
import subprocess

from files import write

START = "cmake_minimum_required(VERSION 3.20...4.0)\nproject(sample C CXX)\n"


class CMakeProject:
    def __init__(self, root, files, *options):
        self.root = write(root.resolve(), files)
        self.options = options
        self.cmake = "cmake"
        self.plan = self.root / "speedup.cmake"

    def configure(self, folder="build", *options):
        command = [self.cmake, "-B", folder, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *self.options, *options]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0 and "CMake Warning" not in done.stderr, done.stderr
        return self.root / folder

    def load(self, database, name):
        database.load(self.configure(), graph=name, root=self.root, exact=True)
        return database.graph(name)

    def build(self, folder="build", plan=None, check=True):
        """Returns what the build printed. Unless `check`, it builds all that it can."""
        built = self.configure(folder, *([f"-DCMAKE_PROJECT_INCLUDE={plan}"] if plan else []))
        keep_going = ["-k0"] if (built / "build.ninja").exists() else ["-k"]
        command = [self.cmake, "--build", built, "-j2", "--", *keep_going]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert not (check and done.returncode), done.stdout
        return done.stdout

    def run(self, program, folder="build"):
        """What it prints, or None if it was not built."""
        path = self.root / folder / program
        return subprocess.run(path, capture_output=True, text=True).stdout if path.exists() else None

    def groups(self, folder):
        """The names of the sources in each group that a configured folder compiles."""
        entries = json.loads((self.root / folder / "compile_commands.json").read_text())
        texts = [(self.root / entry["file"]).read_text() for entry in entries if "/Unity/" in entry["file"]]
        return sorted(re.findall(rf'#include "{re.escape(str(self.root))}/(.*)"', text) for text in texts)

    def write_plan(self, calls):
        """Replaces the plan in a file that `speedup` has written."""
        text = re.sub(
            r"(?s)(function\(incgraph_plan\)\n).*?(endfunction)", rf"\1{calls}\n\2", self.plan.read_text()
        )
        self.plan.write_text(text)


def proved(report, kind="unity"):
    return [row for row in report.rows if row["verdict"] == "proved" and row["kind"] == kind]


def reasons(report):
    return " ".join(row["reason"] for row in report.rows)
