"""Starts a compiler: with no shell, no input and a bound on its time."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache

from incgraph.build.compiler.system_folders import environment
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError

TIMEOUT_SECONDS = 600
CANNOT_RUN = "cannot run"


def run_compiler(
    command: Sequence[str], directory: str, variables: tuple[tuple[str, str], ...]
) -> "subprocess.CompletedProcess[bytes]":
    try:
        return subprocess.run(
            command,
            cwd=directory,
            env=environment(variables),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except OSError as error:
        raise InputError(f"{CANNOT_RUN} {command[0]}: {error.strerror}: {error.filename}") from error
    except subprocess.TimeoutExpired as error:
        raise InputError(f"{command[0]} was stopped after {TIMEOUT_SECONDS} seconds") from error


def program_of(unit: TranslationUnit) -> str:
    """The unit's compiler, by a name that holds in any working directory."""
    name = unit.arguments[0]
    if "/" in name:
        return os.path.join(unit.directory, name)
    return shutil.which(name, path=dict(unit.environment).get("PATH")) or name


def identity(program: str) -> str:
    """Its version and its time of change; empty if it cannot be run."""
    try:
        changed = os.stat(program).st_mtime_ns
        return f"{_version(program, changed)} {changed}"
    except (OSError, InputError):
        return ""


@cache
def _version(program: str, changed: int) -> str:
    """`changed` is there so that a program that was replaced is asked again."""
    return os.fsdecode(run_compiler([program, "--version"], "/", ()).stdout)


def runs_clang(unit: TranslationUnit) -> bool:
    """By the compiler's own word, since `cc` may be either."""
    return "clang" in identity(program_of(unit))


def first_diagnostic(done: "subprocess.CompletedProcess[bytes]") -> str:
    """The first error of a run that failed."""
    lines = os.fsdecode(done.stderr).splitlines()
    errors = [line for line in lines if "error" in line and not line.startswith((" ", "Configured"))]
    return f"{done.args[0]} failed: {errors[0][:300] if errors else f'exit status {done.returncode}'}"
