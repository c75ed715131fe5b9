"""Starts a compiler: with no shell, no input and a bound on its time."""

import os
import subprocess
from collections.abc import Sequence

from incgraph.errors import InputError
from incgraph.readers.code.commands.compiler_folders import environment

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


def complaint(done: "subprocess.CompletedProcess[bytes]") -> str:
    """The first error of a run that failed."""
    lines = os.fsdecode(done.stderr).splitlines()
    errors = [line for line in lines if "error" in line and not line.startswith((" ", "Configured"))]
    return f"{done.args[0]} failed: {errors[0][:300] if errors else f'exit status {done.returncode}'}"
