"""Shapes that break recursion or quadratic work, and the worker processes."""

import signal
import subprocess
import sys
from collections import Counter

import psutil
import pytest

from code_base.workshop import build, database, load
from files import write
from incgraph.readers.code.syntax import directives
from incgraph.readers.code.syntax import scan_cache as scans


def test_a_chain_of_50_000(tmp_path):
    files = {f"{n}.h": f'#include "{n + 1}.h"' for n in range(49_999)} | {
        "49999.h": "",
        "m.c": '#include "0.h"',
    }
    assert len(build(tmp_path, files, "cc -c m.c").edges) == 50_000


def test_a_cycle_of_10_000_entered_all_along(tmp_path):
    size = 10_000
    files = {f"{n}.h": f'#include "{(n + 1) % size}.h"\n#include "{(n - 1) % size}.h"' for n in range(size)}
    sources = {f"{n}.c": f'#include "{n}.h"' for n in range(0, size, 10)}
    loaded = build(tmp_path, files | sources, *(f"cc -c {name}" for name in sources))
    assert len(loaded.edges) == 2 * size + len(sources)


def test_a_header_with_100_000_includers(tmp_path):
    write(tmp_path, {"inc/hub.h": ""})
    for folder in range(100):
        first = write(tmp_path, {f"{folder}/0.c": "#include <hub.h>"}) / f"{folder}/0.c"
        for n in range(1, 1000):
            first.with_name(f"{n}.c").hardlink_to(first)
    assert Counter(include.included for include in load(tmp_path).includes) == {"inc/hub.h": 100_000}


def test_thousands_of_files_that_each_define_the_same_macro(tmp_path):
    files = {"base.h": ""}
    for n in range(2000):
        files |= {f"{n}.c": f'#define H "{n}.h"\n#include "base.h"\n#include H', f"{n}.h": ""}
    loaded = load(write(tmp_path, files))
    assert (len(loaded.certain), len(loaded.edges), loaded.complete) == (4000, 4000, True)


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
def test_workers_and_compilers_end_quietly_with_their_parent(tmp_path, ending):
    started = tmp_path / "started"
    subprocess.run(["mkfifo", started], check=True)
    write(tmp_path / "p", {"m.c": "", "cc": f"#!/bin/sh\necho > {started}\nexec sleep 600"})
    (tmp_path / "p/cc").chmod(0o755)
    database(tmp_path / "p", "./cc -c m.c")
    with subprocess.Popen(
        script(tmp_path, "exact=True"),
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
