"""A small repository with a branch to review."""

import json
import subprocess

from files import write
from repositories import commit, git
from scenario import pick

RANGE = "main...topic"
BASE = {
    ".gitignore": "build/\n",
    "app/main.c": '#include "core.h"\n#include "ui/view.h"\n',
    "app/tool.c": '#define TOOL\n#include "core.h"\n',
    "app/alone.c": '#include "leaf.h"\nint alone;\nint more;\n',
    "core.h": '#pragma once\n#include "leaf.h"\n#ifdef TOOL\n#include "big.h"\n#endif\n',
    "ui/view.h": "#pragma once\nint view;\n",
    "leaf.h": "#pragma once\n" + "extern int leaf;\n" * 5,
    "big.h": "#pragma once\n" + "extern int big;\n" * 100,
}
CMAKE_START = "cmake_minimum_required(VERSION 3.16)\nproject(x C)\n"
LAYERS = '[[rule]]\nname = "tiers, strict"\ntype = "layers"\nlayers = ["app/", "ui/", ["core.h", "leaf.h"]]\n'
UPWARDS = {"leaf.h": '#include "ui/view.h"\n' + BASE["leaf.h"]}


class Branch:
    """A repository with `main` and `topic`, and a compile database of what is checked out."""

    compiler = "cc"

    def __init__(self, project):
        self.project = project
        self.folder = project.folder / "repository"

    def make(self, change, *flags, base=BASE):
        self.flags = flags
        git(commit(self.folder, base), "checkout", "-qb", "topic")
        commit(self.folder, change)
        return self.load()

    def make_with_cmake(self, change, base):
        git(commit(self.folder, base | {".gitignore": "build/"}), "checkout", "-qb", "topic")
        commit(self.folder, change)
        configure = "cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        subprocess.run(configure.split(), cwd=self.folder, check=True, capture_output=True)
        assert self.project.run("load", self.folder / "build", "--exact").status == 0
        return self

    def load(self, *more):
        sources = sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*.c"))
        entries = [
            {
                "directory": str(self.folder),
                "file": source,
                "command": f"{self.compiler} -I. -c {source} -o build/{source}.o",
            }
            for source in sources
        ]
        write(self.folder, {"build/compile_commands.json": json.dumps(entries)})
        loaded = self.project.run("load", self.folder / "build", *self.flags, *more)
        assert loaded.status == 0, loaded.err
        self.summary = loaded.out + loaded.err
        return self

    def size_of(self, revision):
        """By a checkout and a whole load."""
        git(self.folder, "checkout", "-q", revision)
        self.load()
        return self.project.json("hotspots", "--by", "cost")["totals"]["expanded"]

    def review(self, *more, revisions=RANGE):
        answer = self.project.json("review", revisions, *more)
        rows, totals = answer["rows"], answer["totals"]
        answer["lines"] = pick([row for row in rows if row["line"]], "change from line to bytes")
        answer["causes"] = pick([row for row in rows if row["growth_bytes"]], "change from growth_bytes")
        answer["sizes"] = totals["bytes_before"], totals["bytes_after"]
        assert sum(pick(rows, "growth_bytes")) == totals["bytes_after"] - totals["bytes_before"]
        return answer


def size(*names):
    return sum(len(BASE[name]) for name in names)
