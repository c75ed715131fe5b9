"""The one way to run a compiler: with no shell, no input, a time limit and a process group of its own.

A compiler is a driver and the programs that it starts, such as `cc1plus`. The whole group is killed when the
time is up, when the caller cancels, and when a signal ends this process (see `incgraph.cleanup`).

A run that returns is the compiler's verdict on its input, good or bad. One that says nothing about the input,
because the machine let it down, raises a `MachineError` instead, so that no caller can keep it as a result.
"""

import errno
import os
import resource
import selectors
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from incgraph.build.compiler.failures import CompilerAbortedError, check_machine
from incgraph.cleanup import owned
from incgraph.errors import InputError, MachineError

TIMEOUT_SECONDS = 600
CANNOT_RUN = "cannot run"
"""How the error for a compiler that is missing or not executable begins."""

# The starts of the variables that make a compiler write files, or rewrite its command.
_UNWANTED_VARIABLES = ("DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "CC_PRINT_", "CC_LOG_", "CCC_OVERRIDE")
_OUT_OF_RESOURCES = (errno.ENOMEM, errno.EAGAIN, errno.EMFILE, errno.ENFILE)
# How long to wait for output before looking at the clock again, and how long for the exit that follows it.
_OUTPUT_WAIT_SECONDS = 0.05
_EXIT_WAIT_SECONDS = 0.001
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
_READ_BYTES = 1 << 20  # The most that a pipe can hold.


class CompileCancelled(Exception):
    """The caller no longer wanted the result, so the compiler was killed or never started."""


class CompilerRun(subprocess.CompletedProcess[bytes]):
    """A compiler's exit status and output, and the CPU time and memory that it and its children took."""

    cpu_seconds = 0.0
    peak_bytes = 0  # It stays 0 if they took less than this process has.


def run_compiler(
    command: Sequence[str],
    directory: str,
    variables: Iterable[tuple[str, str]] = (),
    *,
    timeout: float = TIMEOUT_SECONDS,
    cancel: threading.Event | None = None,
) -> CompilerRun:
    """Runs `command` in `directory`, with `variables` added to the environment. Any thread may call this.

    A compile error shows in the result's `returncode`. These are raised:

    - `InputError` if the program cannot be started, as when it is not installed;
    - `MachineError` if the disk or the memory ran out, or something else killed the compiler;
    - `CompilerAbortedError`, a kind of `MachineError`, if it crashed or took more than `timeout` seconds;
    - `CompileCancelled` once another thread has set `cancel`. Many runs may share that event.
    """
    if cancel and cancel.is_set():
        raise CompileCancelled
    with owned(lambda: _start(command, directory, environment(variables)), _stop) as process:
        run = _wait(process, command, timeout, cancel)
    if run.returncode:
        check_machine(command[0], run.returncode, os.fsdecode(run.stderr))
    return run


def environment(variables: Iterable[tuple[str, str]] = ()) -> dict[str, str]:
    """This process's environment with a unit's `variables`, set for English messages and no side effects."""
    merged = os.environ | dict(variables)
    kept = {name: value for name, value in merged.items() if not name.startswith(_UNWANTED_VARIABLES)}
    return kept | {"LC_ALL": "C", "CCACHE_DISABLE": "1"}


def first_diagnostic(run: subprocess.CompletedProcess[bytes]) -> str:
    """One line that says why a run failed: its first error, or else its exit status."""
    for line in os.fsdecode(run.stderr).splitlines():
        # With `-v`, GCC also prints its subcommands, indented, and the options that it was configured with.
        if "error" in line and not line.startswith((" ", "Configured")):
            return f"{run.args[0]} failed: {line[:300]}"
    return f"{run.args[0]} failed: exit status {run.returncode}"


def _start(command: Sequence[str], directory: str, variables: dict[str, str]) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            command,
            cwd=directory,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,  # A file could not take the message that the disk is full.
            process_group=0,
        )
    except OSError as error:
        if error.errno in _OUT_OF_RESOURCES:
            raise MachineError(f"the machine could not start {command[0]}: {error.strerror}") from error
        raise InputError(f"{CANNOT_RUN} {command[0]}: {error.strerror}: {error.filename}") from error


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Kills the whole group, unless the driver ended by itself and so has waited for its children."""
    if process.returncode is None or process.returncode < 0:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses if only zombies are left.
            os.killpg(process.pid, signal.SIGKILL)
    with process:  # Closes the pipes.
        process.wait()


def _wait(
    process: subprocess.Popen[bytes], command: Sequence[str], timeout: float, cancel: threading.Event | None
) -> CompilerRun:
    """Collects the output until the driver has ended and its pipes are empty.

    `Popen.communicate` would lose the CPU time, and would wait for any server that a wrapper script has left
    running with the pipes open.
    """
    assert process.stdout and process.stderr
    deadline = time.monotonic() + timeout
    stdout: list[bytes] = []
    stderr: list[bytes] = []
    with selectors.DefaultSelector() as pipes:
        pipes.register(process.stdout, selectors.EVENT_READ, stdout)
        pipes.register(process.stderr, selectors.EVENT_READ, stderr)
        while process.returncode is None:
            _read_ready(pipes, _OUTPUT_WAIT_SECONDS if pipes.get_map() else _EXIT_WAIT_SECONDS)
            ended, status, usage = os.wait4(process.pid, os.WNOHANG)
            if ended:
                process.returncode = os.waitstatus_to_exitcode(status)
            elif cancel and cancel.is_set():
                raise CompileCancelled
            elif time.monotonic() > deadline:
                raise CompilerAbortedError(f"{command[0]} was stopped after {timeout:g} seconds")
        _read_ready(pipes, 0)  # What the driver wrote last. One read empties a pipe.
    run = CompilerRun(command, process.returncode, b"".join(stdout), b"".join(stderr))
    run.cpu_seconds = usage.ru_utime + usage.ru_stime
    # A child starts with its parent's peak, so a figure that is no higher says nothing about the compiler.
    if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
        run.peak_bytes = usage.ru_maxrss * _BYTES_PER_RSS_UNIT
    return run


def _read_ready(pipes: selectors.BaseSelector, seconds: float) -> None:
    """Waits up to `seconds` for output, and adds what has arrived on each pipe to that pipe's list."""
    for pipe, _ in pipes.select(seconds):
        if chunk := os.read(pipe.fd, _READ_BYTES):
            pipe.data.append(chunk)
        else:
            pipes.unregister(pipe.fileobj)
