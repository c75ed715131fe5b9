"""Reading a code base, beside clang-scan-deps and grep."""

import json
import os
import random
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from bench import timing
from bench.timing import Result, in_turn

BOOST = Path("/usr/include/boost")
LLVM = (Path("/usr/include/llvm-14/llvm"), Path("/usr/include/llvm-c-14/llvm-c"))
UNITS = 500

READ_TREE = """
import sys
from pathlib import Path
from incgraph.readers import code
from incgraph.readers.options import ReadOptions
for fact in code.read([Path(sys.argv[1])], ReadOptions()):
    pass
"""


def llvm_project(work: Path) -> Path:
    """A copy of LLVM's headers, and for each of a seeded sample of them a unit that includes it."""
    project = work / "llvm-units"
    database = project / "compile_commands.json"
    if database.exists():
        return project
    for folder in LLVM:
        shutil.copytree(folder, project / "include" / folder.name, dirs_exist_ok=True)
    # The rest of the headers need files that Debian does not ship, or another platform.
    parts = ("ADT", "Analysis", "CodeGen", "IR", "MC", "Object", "Transforms")
    headers = sorted(path for part in parts for path in (project / "include/llvm" / part).rglob("*.h"))
    (project / "src").mkdir(exist_ok=True)
    entries = []
    for header in random.Random(1).sample(headers, UNITS):
        name = header.relative_to(project / "include").as_posix()
        source = project / "src" / (re.sub(r"\W", "_", name) + ".cpp")
        source.write_text(f'#include "{name}"\n')
        command = f"{shutil.which('clang++')} -std=c++17 -I{project}/include -o {source.stem}.o -c {source}"
        entries.append({"directory": str(project), "file": str(source), "command": command})
    database.write_text(json.dumps(entries, indent=1))
    return project


def run(work: Path) -> Iterator[Result]:
    scan_deps = shutil.which("clang-scan-deps-14") or shutil.which("clang-scan-deps")
    if not (scan_deps and BOOST.is_dir() and LLVM[0].is_dir()):
        sys.exit("the benchmark needs Debian's clang-tools, llvm-14-dev and libboost-dev packages")
    project = llvm_project(work)
    database = project / "compile_commands.json"
    ratio, detail = in_turn(
        timing.incgraph("load", database, "--root", project, "--graph", "code", "--force"),
        [scan_deps, f"--compilation-database={database}", f"-j={os.cpu_count()}"],
        runs=3,
    )
    timing.measure(timing.incgraph("drop", "code"))
    yield f"Whole `load` / `clang-scan-deps`, {UNITS} C++ units over LLVM's headers", ratio, "≤ 0.5", detail

    # With its output thrown away, grep would stop at each file's first match.
    grep = 'grep -rE "^[[:space:]]*#[[:space:]]*include" "$0" > "$1"'
    ratio, detail = in_turn(
        [sys.executable, "-c", READ_TREE, BOOST], ["sh", "-c", grep, BOOST, work / "grep.txt"], runs=3
    )
    yield "Reading and resolving Boost's headers / `grep -r`", ratio, "≤ 8", detail
