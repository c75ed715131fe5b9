"""Times whole processes."""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

Result = tuple[str, float, str, str]
"""What was compared, the ratio, its target, and the raw figures."""

Command = list[str | Path]

_RUN_AND_REPORT = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


class Usage(NamedTuple):
    seconds: float
    peak_megabytes: float  # Of the largest single process.


def incgraph(*arguments: str | Path) -> Command:
    return [Path(sys.executable).with_name("incgraph"), *arguments]


def measure(command: Command) -> Usage:
    """The wall time and the peak memory of one run of the command."""
    # A child's peak memory starts at its parent's, so a new and small process starts the command.
    runner = [sys.executable, "-I", "-c", _RUN_AND_REPORT, *command]
    done = subprocess.run(runner, capture_output=True, text=True, errors="replace")
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    seconds, peak = map(float, done.stdout.split())
    unit = 1 if sys.platform == "darwin" else 1024
    return Usage(seconds, peak * unit / 1e6)


def in_turn(first: Command, second: Command, runs: int = 7) -> tuple[float, str]:
    """The median ratio of the first's time to the second's, in pairs after a warm-up, and both times."""
    pairs = [(measure(first).seconds, measure(second).seconds) for _ in range(runs + 2)][2:]
    ours, theirs = map(median, zip(*pairs, strict=True))
    return median(a / b for a, b in pairs), f"{ours:.2f} s, {theirs:.2f} s"


def shell(
    command: str, folder: Path, *, check: bool = True
) -> tuple[subprocess.CompletedProcess[str], float]:
    """The outcome of a shell's command, and its CPU time."""
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    variables = os.environ | {"CCACHE_DISABLE": "1"}  # Some projects use ccache wherever they find one.
    done = subprocess.run(
        command, shell=True, cwd=folder, env=variables, capture_output=True, text=True, errors="replace"
    )
    if check and done.returncode:
        sys.exit(f"{command} failed in {folder}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start


def kept(folder: Path, name: str, work: Callable[[], Any]) -> Any:
    """The result of `work`, which is kept in `folder`, so that a run that was interrupted can go on."""
    path = folder / f"{name}.json"
    if not path.exists():
        path.write_text(json.dumps(work()))
    return json.loads(path.read_text())
