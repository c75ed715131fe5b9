import json
import os
import subprocess
import tracemalloc
from itertools import pairwise
from pathlib import Path

import pytest

from files import write
from incgraph.build.records import time_trace
from incgraph.errors import FileError
from incgraph.facts import Timing, external_key
from workshop import database, load

FILES = {"a.c": '#include "a.h"\n', "a.h": '#include "b.h"\n#include <stdio.h>\n', "b.h": "", "x/a.c": ""}
# In the order in which they end, as Clang writes them.
SPANS = [("./b.h", 100, 400), ("/sys/bits/types.h", 500, 600), ("/sys/stdio.h", 450, 700), ("a.h", 50, 1050)]
OWN = {"a.h": 450e-6, "b.h": 300e-6, external_key("stdio.h"): 250e-6}


def trace(paired=False, padding=0, **style):
    events = []
    for name, start, end in SPANS:
        event = {"ts": start, "name": "Source", "args": {"detail": name}}
        ends = [event | {"ph": "b"}, {"ts": end, "ph": "e", "name": "Source"}]
        events += ends if paired else [event | {"ph": "X", "dur": end - start}]
        other = {"ph": "X", "ts": 0, "dur": 1, "name": "ParseClass", "args": {"detail": '{"name":"Source"}'}}
        events += [other] * (1 + padding)
    events += [
        {"ph": "X", "ts": 0, "dur": 2_000_000, "name": name} for name in ("ExecuteCompiler", "Total Source")
    ]
    return json.dumps({"traceEvents": events}, **style)


def times(root, files, *given, flags=""):
    write(root, FILES | files)
    commands = database(root, f"cc {flags} -o o/a.c.o -c a.c", "cc -o o/x/a.c.o -c x/a.c")
    loaded = load(commands, *(root / name for name in given), root=root)
    return {fact.object: fact[1:] for fact in loaded.facts if isinstance(fact, Timing)}


@pytest.mark.parametrize("version", [5, 6, 7])
def test_the_last_whole_line_of_a_log_holds(tmp_path, version):
    log = f"# ninja log v{version}\n0\t900\t1\to/a.c.o\tff\n5\t9\t1\tapp\tff\n"
    log += "250\t500\t2\to/a.c.o\tff\n0\t7\t3\to/x/a.c"
    assert times(tmp_path, {".ninja_log": log}) == {"o/a.c.o": (0.25, None)}


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("style", [{"separators": (",", ":")}, {"indent": 2, "sort_keys": True}])
def test_a_header_gets_its_own_time_and_that_of_system_headers_behind_it(tmp_path, paired, style):
    assert times(tmp_path, {"o/a.c.json": trace(paired, **style)}) == {"o/a.c.o": (2, pytest.approx(OWN))}


def test_the_log_gives_the_units_time_where_there_is_a_trace_too(tmp_path):
    files = {"o/a.c.json": trace(), ".ninja_log": "# ninja log v5\n0\t2100\t1\to/a.c.o\tff\n"}
    assert times(tmp_path, files) == {"o/a.c.o": (2.1, pytest.approx(OWN))}


@pytest.mark.parametrize("flag", ["-ftime-trace=t", "-ftime-trace=t/a.c.json"])
def test_a_trace_is_found_where_the_command_puts_it(tmp_path, flag):
    assert [*times(tmp_path, {"t/a.c.json": trace()}, flags=flag)] == ["o/a.c.o"]


def test_a_trace_left_from_an_earlier_build_is_not_used(tmp_path):
    os.utime(write(tmp_path, {"o/a.c.json": trace(), "o/a.c.o": ""}) / "o/a.c.json", (0, 0))
    assert times(tmp_path, {}) == {}


def test_logs_and_traces_can_be_given_from_elsewhere(tmp_path):
    files = {"ci/log.txt": "# ninja log v5\n0\t300\t1\to/a.c.o\tff\n", "traces/x/a.c.json": trace()}
    found = times(tmp_path, files, "ci/log.txt", "traces")
    assert {name: seconds for name, (seconds, _) in found.items()} == {"o/a.c.o": 0.3, "o/x/a.c.o": 2}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("old.log", "# ninja log v4\n", "version 4"),
        ("other.log", "# ninja log v5\n0\t1\t1\tz.o\tff\n", "no unit of this build"),
        ("spaces.log", "# ninja log v5\n0 1 1 o/a.c.o ff\n", "separated by tabs"),
        ("t/a.c.json", trace(), "that of several"),
        ("x/a.c.json", trace()[:300], "cut short"),
    ],
)
def test_a_given_file_that_cannot_be_used_is_an_error(tmp_path, name, content, cause):
    with pytest.raises(FileError, match=cause) as error:
        times(tmp_path, {name: content}, name)
    assert error.value.path.endswith(name)


def test_a_trace_is_streamed_and_the_size_of_its_pieces_changes_nothing(tmp_path, monkeypatch):
    path = str(write(tmp_path, {"t.json": trace(paired=True, padding=5000)}) / "t.json")
    whole = time_trace.read_trace(path)
    monkeypatch.setattr(time_trace, "_LONGEST_EVENT", 200)
    for piece in (97, 1000, 4099):
        monkeypatch.setattr(time_trace, "_PIECE", piece)
        assert time_trace.read_trace(path) == whole
    tracemalloc.start()
    time_trace.read_trace(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert (len(whole.headers), peak < Path(path).stat().st_size / 10) == (len(SPANS), True)


@pytest.mark.tools
@pytest.mark.parametrize("new", [False, True])
def test_own_times_add_up_to_what_a_real_clang_measured(tmp_path, new, request):
    clang = request.getfixturevalue("new_compilers") / "clang++" if new else "clang++"
    files = {
        "a.cc": '#include "a.h"\n',
        "a.h": '#include "b.h"\n#include <map>\n',
        "b.h": "#include <vector>\n",
    }
    command = f"{clang} -ftime-trace -o a.o -c a.cc"
    subprocess.run(command.split(), cwd=write(tmp_path, files), check=True)
    events = json.loads((tmp_path / "a.json").read_text())["traceEvents"]
    inclusive = {
        Path(event["args"]["detail"]).name: event.get("dur") or after["ts"] - event["ts"]
        for event, after in pairwise(events)
        if event["name"] == "Source" and "args" in event
    }
    [timing] = [
        fact for fact in load(database(tmp_path, command), root=tmp_path).facts if isinstance(fact, Timing)
    ]
    own = {Path(key).name: seconds * 1e6 for key, seconds in timing.files.items()}
    assert own.keys() == {"a.h", "b.h", "map", "vector"}
    assert own["b.h"] + own["vector"] == pytest.approx(inclusive["b.h"], abs=50)
    assert sum(own.values()) == pytest.approx(inclusive["a.h"], abs=50)
