"""The one runner for compilers, with shell scripts as compilers and with real signals."""

import errno
import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from incgraph.build.compiler import CompileCancelled, CompilerAbortedError, run_compiler
from incgraph.errors import InputError, MachineError
from incgraph.files.scratch import scratch_folder
from incgraph.readers import code
from incgraph.readers.options import ReadOptions

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
# A driver that waits for a child, and says through a named pipe which processes those are.
HANGING = 'sleep 600 &\necho $$ $! > "$(dirname "$0")/started"\nwait'


def compiler(folder, script):
    path = folder / "cc"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def project(folder, script):
    """A build of one source with `script` as its compiler."""
    (folder / "main.c").write_text("")
    entry = {
        "directory": str(folder),
        "file": "main.c",
        "arguments": [compiler(folder, script), "-c", "main.c"],
    }
    (folder / "compile_commands.json").write_text(json.dumps([entry]))
    return folder / "compile_commands.json"


def started_processes(folder):
    """Waits for the HANGING compiler to start."""
    return [psutil.Process(int(pid)) for pid in (folder / "started").read_text().split()]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_soon(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_run_gives_the_status_the_whole_output_and_the_cpu_time(tmp_path):
    script = 'pwd; head -c 3000000 /dev/zero; echo "$NAME $LC_ALL" >&2; cat; exit 3'
    run = run_compiler([compiler(tmp_path, script)], str(tmp_path), [("NAME", "value")])
    assert (run.returncode, run.stderr) == (3, b"value C\n")
    assert run.stdout == os.fsencode(f"{tmp_path}\n") + bytes(3_000_000)
    assert run.cpu_seconds > 0


def test_a_missing_compiler_is_a_fault_of_the_input(tmp_path):
    with pytest.raises(InputError, match=r"cannot run .*absent: No such file"):
        run_compiler([str(tmp_path / "absent")], "/")


def test_a_server_that_a_wrapper_leaves_running_is_not_waited_for(tmp_path):
    run = run_compiler([compiler(tmp_path, "sleep 600 &\necho $!")], "/", timeout=60)
    os.kill(int(run.stdout), signal.SIGKILL)
    assert run.returncode == 0


@pytest.mark.parametrize("script", ["sleep 600", "exec sleep 600 >&- 2>&-", "while :; do echo; done"])
def test_a_compiler_that_takes_too_long_is_stopped(tmp_path, script):
    with pytest.raises(CompilerAbortedError, match=r"cc was stopped after 0\.1 seconds"):
        run_compiler([compiler(tmp_path, script)], "/", timeout=0.1)


def test_cancelling_kills_the_whole_group_and_starts_no_more(tmp_path):
    os.mkfifo(tmp_path / "started")
    command, cancel = [compiler(tmp_path, HANGING)], threading.Event()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_compiler, command, "/", cancel=cancel)
        processes = started_processes(tmp_path)
        cancel.set()
        assert isinstance(running.exception(), CompileCancelled)
    assert_soon(lambda: all(map(has_ended, processes)))
    with pytest.raises(CompileCancelled):
        run_compiler([str(tmp_path / "absent")], "/", cancel=cancel)


def test_the_children_of_a_killed_driver_are_killed_too(tmp_path):
    os.mkfifo(tmp_path / "started")
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run_compiler, [compiler(tmp_path, HANGING)], "/")
        driver, child = started_processes(tmp_path)
        driver.kill()
        with pytest.raises(MachineError, match="cc was killed by SIGKILL\nThe machine may be out of memory"):
            running.result()
    assert_soon(lambda: has_ended(child))


def failing_with(folder, message):
    (folder / "message").write_text(message + "\n")
    return run_compiler([compiler(folder, "cat message >&2; exit 1")], str(folder))


@pytest.mark.parametrize(
    ("message", "said"),
    [
        ("g++: fatal error: Killed signal terminated program cc1plus", "was killed"),
        ("g++: internal compiler error: Killed (program cc1plus)", "was killed"),
        ("clang: error: unable to execute command: Killed", "was killed"),
        ("clang: error: unable to execute command: Killed: 9", "was killed"),
        ("virtual memory exhausted: Cannot allocate memory", "out of memory"),
        ("cc1plus: out of memory allocating 65536 bytes after a total of 1 bytes", "out of memory"),
        ("LLVM ERROR: out of memory", "out of memory"),
        ("a.c:9:1: fatal error: error writing to /t/a.s: No space left on device", "Free some space"),
        ("error: unable to open output file 'a.s': 'Disk quota exceeded'", "Free some space"),
        ("fatal error: error in backend: IO failure on output stream: No space left on device", "space"),
        ("a.c:1:10: fatal error: a.h: Input/output error", "could not give"),
        ("a.c:1:10: fatal error: cannot open file 'a.h': Too many open files in system", "could not give"),
        ("gcc: internal compiler error: File size limit exceeded signal terminated program cc1", "space"),
        ("gcc: internal compiler error: Segmentation fault signal terminated program cc1", "crashed"),
        ("clang: error: clang frontend command failed due to signal (use -v to see invocation)", "crashed"),
    ],
)
def test_a_failure_that_only_the_driver_reports_is_the_machines(tmp_path, message, said):
    with pytest.raises(MachineError, match=said) as raised:
        failing_with(tmp_path, message)
    assert message in str(raised.value)
    assert isinstance(raised.value, CompilerAbortedError) == (said == "crashed")


@pytest.mark.parametrize(
    "message",
    [
        "a.c:1:10: fatal error: Killed: No such file or directory",
        "a.c:1:2: error: #error cannot write: No space left on device",
        "a.c:1:2: error: Killed\n#error Killed",
        '    3 | puts("virtual memory exhausted") // why: Cannot allocate memory',
    ],
)
def test_a_compile_error_may_quote_such_words(tmp_path, message):
    assert failing_with(tmp_path, message).returncode == 1


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("kill -TERM $$", "killed by SIGTERM"),
        ("kill -SEGV $$", "crashed with SIGSEGV"),
        ("sh -c 'kill -KILL $$'; exit $?", "killed by SIGKILL"),
    ],
)
def test_a_compiler_that_a_signal_ends_gives_no_verdict(tmp_path, script, said):
    with pytest.raises(MachineError, match=said):
        run_compiler([compiler(tmp_path, f"ulimit -c 0; {script}")], str(tmp_path))


@pytest.mark.tools
@pytest.mark.parametrize("program", ["gcc", "clang"])
@pytest.mark.parametrize("action", ["-E", "-S"])
def test_real_compilers_with_no_room_for_their_output(tmp_path, program, action):
    (tmp_path / "a.c").write_text("int a;\n")
    script = f"ulimit -c 0; ulimit -f 0; trap '' XFSZ; exec {program} {action} a.c -o output"
    with pytest.raises(MachineError, match="could not write its output"):
        run_compiler([compiler(tmp_path, script)], str(tmp_path))


@pytest.mark.tools
def test_real_gcc_whose_cc1_is_killed(tmp_path):
    (tmp_path / "a.c").write_text("int a;\n")
    command = ["gcc", "-wrapper", compiler(tmp_path, "kill -KILL $$"), "-S", "a.c"]
    with pytest.raises(MachineError, match="a part of gcc was killed"):
        run_compiler(command, str(tmp_path))


def test_a_full_disk_in_a_scratch_folder_is_the_machines_failure():
    with pytest.raises(MachineError, match="No space left on device"), scratch_folder() as folder:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert not Path(folder).exists()


@pytest.mark.parametrize("ask_compiler", [False, True])
def test_a_load_ends_when_the_machine_fails_in_a_worker(tmp_path, ask_compiler):
    database = project(tmp_path, "kill -KILL $$")
    with pytest.raises(MachineError, match="cc was killed by SIGKILL"):
        list(code.read([database], ReadOptions(exact=True, ask_compiler=ask_compiler)))


def test_a_load_goes_on_when_the_compiler_crashes_on_a_unit(tmp_path):
    database = project(tmp_path, "ulimit -c 0; kill -SEGV $$")
    facts = list(code.read([database], ReadOptions(exact=True)))
    assert any("crashed with SIGSEGV; scanned" in str(fact) for fact in facts)


PROGRAM_START = """
import signal, sys, threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from incgraph.build.compiler import run_compiler
from incgraph.files.scratch import scratch_folder
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job may inherit them as ignored.
signal.signal(signal.SIGTERM, signal.SIG_DFL)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
"""
PROGRAMS = {
    "main thread": """
with scratch_folder():
    run_compiler(["./cc"], ".")
""",
    "worker thread": """
def compile():
    with scratch_folder():
        run_compiler(["./cc"], ".", cancel=cancel)
cancel = threading.Event()
with scratch_folder(), ThreadPoolExecutor() as pool:
    try:
        pool.submit(compile).result()
    finally:
        cancel.set()
""",
    "worker process": """
from incgraph.readers import code
from incgraph.readers.options import ReadOptions
list(code.read([Path("compile_commands.json")], ReadOptions(exact=True)))
""",
}


def start_program(folder, text):
    """Runs `text` beside a HANGING compiler, with `folder/tmp` for its scratch folders."""
    os.mkfifo(folder / "started")
    (folder / "tmp").mkdir()
    project(folder, HANGING)
    variables = os.environ | {"TMPDIR": str(folder / "tmp")}
    return subprocess.Popen([sys.executable, "-c", PROGRAM_START + text], cwd=folder, env=variables)


@pytest.mark.parametrize("ending", SIGNALS, ids=lambda number: number.name)
@pytest.mark.parametrize("where", PROGRAMS)
def test_a_signal_leaves_no_compiler_and_no_scratch_folder(tmp_path, where, ending):
    with start_program(tmp_path, PROGRAMS[where]) as program:
        processes = started_processes(tmp_path)
        assert any((tmp_path / "tmp").iterdir())
        program.send_signal(ending)
        assert program.wait(60) == -ending
    assert not any((tmp_path / "tmp").iterdir())
    assert_soon(lambda: all(map(has_ended, processes)))


def test_a_worker_cleans_up_after_its_parent_was_killed(tmp_path):
    with start_program(tmp_path, PROGRAMS["worker process"]) as program:
        processes = started_processes(tmp_path)
        program.kill()
    assert_soon(lambda: all(map(has_ended, processes)) and not any((tmp_path / "tmp").iterdir()))


def test_a_programs_own_handling_of_signals_holds_during_a_run(tmp_path):
    own = "signal.signal(signal.SIGHUP, signal.SIG_IGN)\nsignal.signal(signal.SIGTERM, lambda *_: exit(7))"
    with start_program(tmp_path, own + PROGRAMS["main thread"]) as program:
        processes = started_processes(tmp_path)
        program.send_signal(signal.SIGHUP)
        program.send_signal(signal.SIGTERM)
        assert program.wait(60) == 7
    assert not any((tmp_path / "tmp").iterdir())
    assert_soon(lambda: all(map(has_ended, processes)))


def test_the_signal_handlers_are_put_back(tmp_path):
    before = list(map(signal.getsignal, SIGNALS))
    with scratch_folder():
        run_compiler([compiler(tmp_path, "exit 1")], "/")
    with pytest.raises(InputError):
        run_compiler([str(tmp_path / "absent")], "/")
    assert list(map(signal.getsignal, SIGNALS)) == before
