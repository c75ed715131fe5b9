"""Reading a build with other file contents, and only some of its units."""

from workshop import build


def test_an_overlay_changes_adds_and_removes_files(tmp_path):
    files = {"a.c": '#include "old.h"', "b.c": '#include "old.h"', "old.h": ""}
    laid = {"a.c": b"#include <new.h>", "inc/new.h": b"int n;\n", "old.h": None, "c.c": b"#include <new.h>"}
    overlay = {str(tmp_path / name): data for name, data in laid.items()}
    loaded = build(tmp_path, files, *(f"cc -Iinc -c {name}.c" for name in "abc"), overlay=overlay)
    assert loaded.edges == {"a.c -> inc/new.h", "c.c -> inc/new.h"}
    assert (loaded.files["inc/new.h"].bytes, loaded.rows("missing-include")) == (7, [("b.c", 1)])


def test_only_the_sources_asked_for_are_read(tmp_path):
    files = {"a.c": '#include "a.h"', "b.c": '#include "a.h"', "a.h": ""}
    loaded = build(tmp_path, files, "cc -c a.c", "cc -c b.c", sources=frozenset({str(tmp_path / "b.c")}))
    assert (loaded.sources, loaded.edges) == ({"b.c"}, {"b.c -> a.h"})
