"""Tracing under overlays, in several processes, and around files that the graph leaves out."""

import pytest

from files import write
from incgraph.facts import Taken
from incgraph.preprocess import exact
from incgraph.readers.builds import open_build
from incgraph.readers.options import ReadOptions
from preprocess.interpreter.oracle import ours
from workshop import build, database

pytestmark = pytest.mark.tools


def test_each_overlay_is_seen_and_then_forgotten(tmp_path):
    write(
        tmp_path, {"m.c": '#include "a.h"', "a.h": '#pragma once\n#include "b.h"', "inc/b.h": "", "c.h": ""}
    )
    options = ReadOptions(root=tmp_path, exact=True)
    code_base = open_build([database(tmp_path, "gcc -Iinc -c m.c")], options)
    with code_base.tracer() as tracing:

        def opened(**overlay):
            [trace] = tracing.trace(
                code_base.units, {f"{tmp_path}/{name}.h": text for name, text in overlay.items()}
            )
            project = code_base.project
            return {project.show(path) for path in trace.files if project.holds(path)} - {"m.c", "a.h"}

        found = [opened(), opened(a=b'#include "c.h"'), opened(), opened(b=b""), opened(a=None), opened()]
    assert found == [{"inc/b.h"}, {"c.h"}, {"inc/b.h"}, {"b.h"}, set(), {"inc/b.h"}]


def test_the_compilers_line_numbers_are_the_files(tmp_path):
    write(
        tmp_path,
        {
            "m.c": '#if __LINE__\n#include "a.h"\n#endif',
            "a.h": '\n\n#include "b.h"\n#include "b.h"',
            "b.h": "",
        },
    )
    options = ReadOptions(root=tmp_path, exact=True)
    code_base = open_build([database(tmp_path, "gcc -c m.c")], options)
    with code_base.tracer() as tracing:
        [trace] = tracing.trace(code_base.units)
    assert [step.line for step in trace.steps if step.includer.endswith("/a.h")] == [3, 4]


def test_batches_in_several_processes_keep_their_units_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(exact, "_UNITS_PER_PROCESS", 1)
    monkeypatch.setattr(exact, "_LONGEST_BATCH", 3)
    files = {"m.c": '#if N % 3 == 0\n#include "a.h"\n#endif', "odd.c": "#if __LINE__\n#endif", "a.h": ""}
    commands = [f"gcc -DN={n} -o {n}.o -c {'odd' if n == 6 else 'm'}.c" for n in range(14)]
    opened = ours(build(tmp_path, files, *commands, exact=True))
    assert [number for number, each in enumerate(opened) if "a.h" in each] == [0, 3, 9, 12]


def test_a_route_through_an_excluded_file_belongs_to_the_units_that_take_it(tmp_path):
    files = {"m.c": '#include "x/x.h"', "x/x.h": '#ifdef A\n#include "../a.h"\n#endif', "a.h": ""}
    loaded = build(tmp_path, files, "gcc -o 0.o -c m.c", "gcc -DA -o 1.o -c m.c", exact=True, exclude=("x/",))
    assert [fact for fact in loaded.facts if isinstance(fact, Taken)] == [("m.c", "a.h", 0b10)]
    assert ours(loaded) == [{"m.c"}, {"m.c", "a.h"}]
