"""Shapes that break recursion or quadratic work, and the worker processes."""

import signal
import subprocess
import sys
from collections import Counter

import psutil
import pytest

from files import write
from incgraph.preprocess.syntax import directives
from incgraph.preprocess.syntax import scan_cache as scans
from workshop import build, database, load


@pytest.mark.time_limit(cpu=30, wall=300)
def test_a_chain_far_deeper_than_pythons_stack(tmp_path):
    size = 10 * sys.getrecursionlimit()
    assert len(chain(tmp_path, size)().edges) == size + 1


def chain(root, size):
    files = {f"{n}.h": f'#include "{n + 1}.h"' for n in range(size)}
    path = database(write(root, files | {f"{size}.h": "", "m.c": '#include "0.h"'}), "cc -c m.c")
    return lambda: load(path)


def ring_entered_all_along(root, size):
    files = {f"{n}.h": f'#include "{(n + 1) % size}.h"\n#include "{(n - 1) % size}.h"' for n in range(size)}
    sources = {f"{n}.c": f'#include "{n}.h"' for n in range(0, size, 10)}
    path = database(write(root, files | sources), *(f"cc -c {name}" for name in sources))
    return lambda: load(path)


def hub(root, size):
    write(root, {f"{n % 10}/{n}.c": "#include <hub.h>" for n in range(size)} | {"inc/hub.h": ""})
    return lambda: load(root)


def one_name_in_every_folder(root, size):
    write(root, {f"{n}/x.h": f"#include <{(n + 1) % size}/x.h>" for n in range(size)})
    return lambda: load(root)


def one_macro_defined_in_every_file(root, size):
    for n in range(size):
        write(
            root, {f"{n}.c": f'#define H "{n}.h"\n#include "base.h"\n#include H', f"{n}.h": "", "base.h": ""}
        )
    return lambda: load(root)


def a_search_path_and_a_record_for_each_unit(root, size):
    for n in range(size):
        write(root, {f"{n}.c": f"#include <{n}.h>", f"i{n}/{n}.h": ""})
        write(root, {f"out/{n}.d": f"{n}.o: ../{n}.c ../i{n}/{n}.h"})
    path = database(root, *(f"cc -I../i{n} -c ../{n}.c" for n in range(size)), directory="out")
    return lambda: load(path, root / "out")


def lines_run(work):
    """What `work` returns, and how many lines of Python it took."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        return work(), count
    finally:
        sys.settrace(before)


@pytest.mark.time_limit(cpu=30)
@pytest.mark.parametrize(
    ("shape", "edges_each"),
    [
        (chain, 1),
        (ring_entered_all_along, 2.1),
        (hub, 1),
        (one_name_in_every_folder, 1),
        (one_macro_defined_in_every_file, 2),
        (a_search_path_and_a_record_for_each_unit, 1),
    ],
)
def test_work_grows_as_the_project_does(tmp_path, monkeypatch, shape, edges_each):
    monkeypatch.setattr(scans, "cores", lambda: 1)  # A worker's lines would not be counted.
    counts = []
    for size in (10, 100, 600):  # The first pays for imports.
        loaded, count = lines_run(shape(tmp_path / str(size), size))
        assert (len(loaded.edges) - (shape is chain), loaded.complete) == (round(edges_each * size), True)
        counts.append(count / size)
    assert counts[2] < 1.2 * counts[1]


def test_each_file_is_read_once(tmp_path, monkeypatch):
    reads = Counter()
    read = directives.read_bytes
    monkeypatch.setattr(directives, "read_bytes", lambda path: reads.update([path]) or read(path))
    files = {"a.c": '#include "inc/h.h"\n#include H', "b.c": "#include <h.h>", "inc/h.h": "#define H <h.h>"}
    build(tmp_path, files, "cc -Iinc -c a.c", "cc -isystem inc -I. -c b.c")
    assert list(reads.values()) == [1, 1, 1]


def script(tmp_path, options=""):
    """A caller with no `__main__` guard."""
    text = f"""from pathlib import Path
from incgraph.readers import code
from incgraph.readers.options import ReadOptions
try:
    print(sum(type(fact).__name__ == "Include" for fact in code.read([Path("p")], ReadOptions({options}))))
except KeyboardInterrupt:
    pass
"""
    return [sys.executable, write(tmp_path, {"bin/script.py": text}) / "bin/script.py"]


def test_workers_neither_rerun_the_caller_nor_import_from_the_working_folder(tmp_path):
    count = scans.PARALLEL_FROM
    write(tmp_path, {f"p/{n}.c": "#include <a>" for n in range(count)} | {"pickle.py": "raise SystemExit"})
    done = subprocess.run(script(tmp_path), cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{count}\n", "")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("ask_compiler", [False, True])
def test_workers_and_compilers_end_quietly_with_their_parent(tmp_path, ending, ask_compiler):
    started = tmp_path / "started"
    subprocess.run(["mkfifo", started], check=True)
    write(tmp_path / "p", {"m.c": "", "cc": f"#!/bin/sh\necho > {started}\nexec sleep 600"})
    (tmp_path / "p/cc").chmod(0o755)
    database(tmp_path / "p", "./cc -c m.c")
    with subprocess.Popen(
        script(tmp_path, f"exact=True, ask_compiler={ask_compiler}"),
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        started.read_text()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(ending)
        assert parent.communicate(timeout=60)[1] == b""
    assert len(children) == 2
    _, left = psutil.wait_procs(children, timeout=10)
    assert [child for child in left if child.status() != psutil.STATUS_ZOMBIE] == []
