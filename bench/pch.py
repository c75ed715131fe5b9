"""What the header that `pch --write` makes saves when LevelDB is compiled, its own compiling included.

LevelDB's sources are those in INCGRAPH_BENCH_LEVELDB, else `apt-get source` fetches them.
"""

import json
import os
import resource
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.timing import Command, Result, measure

import incgraph

OPTIONS = ("LEVELDB_BUILD_TESTS=OFF", "LEVELDB_BUILD_BENCHMARKS=OFF", "CMAKE_EXPORT_COMPILE_COMMANDS=ON")


def leveldb(work: Path) -> Path:
    if given := os.environ.get("INCGRAPH_BENCH_LEVELDB"):
        return Path(shutil.copytree(given, work / "leveldb-pch", dirs_exist_ok=True))
    subprocess.run(["apt-get", "source", "leveldb"], cwd=work, check=True, capture_output=True)
    return next(work.glob("leveldb-[0-9]*/"))


def cpu_seconds(commands: list[Command]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(measure, commands))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compile_library(build: Path, header: Path | None) -> float:
    entries = json.loads((build / "compile_commands.json").read_text())
    entries = [entry for entry in entries if "/leveldb.dir/" in entry["command"]]
    words = shlex.split(entries[0]["command"])
    compiler: Command = [*words[: words.index("-o")]]
    seconds = 0.0
    if header:
        seconds = cpu_seconds([[*compiler, "-x", "c++-header", header, "-o", f"{header}.gch"]])
        compiler += ["-Werror=invalid-pch", "-include", header]
    return seconds + cpu_seconds([[*compiler, "-c", entry["file"], "-o", os.devnull] for entry in entries])


def run(work: Path) -> Iterator[Result]:
    root = leveldb(work)
    build = root / "out"
    measure(
        ["cmake", "-S", root, "-B", build, "-DCMAKE_CXX_COMPILER=g++", *(f"-D{each}" for each in OPTIONS)]
    )
    chosen, first = build / "chosen.h", build / "first.h"
    with incgraph.connect() as database:
        database.load(build, graph="pch", root=root, exact=True, system=True)
        answer = database.graph("pch").pch(write=chosen)
        database.drop("pch")
    first.write_text("".join(f"#include <{row['path']}>\n" for row in answer.rows))
    plain = compile_library(build, None)
    for what, header, target in [
        (f"the {len(answer.totals['chosen'])} headers that `pch --write` chose", chosen, "< 1"),
        (f"the {len(answer.rows)} headers that most sources reach", first, ""),
    ]:
        seconds = compile_library(build, header)
        detail = f"{seconds:.1f} s, {plain:.1f} s of CPU"
        yield f"Compiling LevelDB (g++ -O0) with {what} / with none", seconds / plain, target, detail
