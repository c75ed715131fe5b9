"""What the header that `pch --write` makes saves when LevelDB is compiled, its own compiling included.

Needs the result of `apt-get source leveldb` in the benchmark's folder.
"""

import json
import os
import resource
import shlex
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.timing import Command, Result, measure

import incgraph

OPTIONS = ("LEVELDB_BUILD_TESTS=OFF", "LEVELDB_BUILD_BENCHMARKS=OFF", "CMAKE_EXPORT_COMPILE_COMMANDS=ON")
# The flags that CMake gives each to make a precompiled header, its suffix, and the flags to use it.
COMPILERS = {
    "clang++": (["-fpch-instantiate-templates"], ".pch", []),
    "g++": ([], ".gch", ["-Werror=invalid-pch"]),
}


def leveldb(work: Path) -> Path:
    """A fresh copy, since a precompiled header left by one compiler would stop the other."""
    if not (origin := next(work.glob("leveldb-*/"), None)):
        sys.exit(f"the benchmark needs LevelDB: run `apt-get source leveldb` in {work}")
    shutil.rmtree(work / "pch", ignore_errors=True)
    return Path(shutil.copytree(origin, work / "pch"))


def cpu_seconds(commands: list[Command]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(measure, commands))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compile_library(compiler: str, build: Path, header: Path | None) -> float:
    entries = json.loads((build / "compile_commands.json").read_text())
    entries = [entry for entry in entries if "/leveldb.dir/" in entry["command"]]
    words = shlex.split(entries[0]["command"])
    command: Command = [compiler, *words[1 : words.index("-o")]]
    seconds = 0.0
    if header:
        making, suffix, using = COMPILERS[compiler]
        seconds = cpu_seconds([[*command, *making, "-x", "c++-header", header, "-o", f"{header}{suffix}"]])
        command += [*using, "-include", header]
    return seconds + cpu_seconds([[*command, "-c", entry["file"], "-o", os.devnull] for entry in entries])


def run(work: Path) -> Iterator[Result]:
    root = leveldb(work)
    build = root / "out"
    measure(["cmake", "-S", root, "-B", build, *(f"-D{each}" for each in OPTIONS)])
    with incgraph.connect() as database:
        database.load(build, graph="pch", root=root, exact=True, system=True)
        answer = database.graph("pch").pch(write=build / "chosen.h", limit=0)
        database.drop("pch")
    lines = [f"#include <{row['spelling'] or row['path']}>\n" for row in answer.rows]
    (build / "every.h").write_text("".join(lines))
    (build / "first.h").write_text("".join(lines[:20]))
    for compiler in COMPILERS:
        plain = compile_library(compiler, build, None)
        for what, header, target in [
            (f"the {len(answer.totals['chosen'])} headers that `pch --write` chose", "chosen.h", "< 1"),
            (f"all {len(lines)} candidates", "every.h", ""),
            ("the 20 that most sources reach", "first.h", ""),
        ]:
            seconds = compile_library(compiler, build, build / header)
            detail = f"{seconds:.1f} s, {plain:.1f} s of CPU"
            yield (
                f"Compiling LevelDB ({compiler} -O0) with {what} / with none",
                seconds / plain,
                target,
                detail,
            )
