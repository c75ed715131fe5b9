"""What `doctor` says of names that were not found, and of files that could not be read."""

import gzip
import re

import pytest

from files import write
from incgraph.facts import Effect
from workshop import build, database, load


def row(loaded, problem):
    [found] = [each for each in loaded.problems if each.problem == problem]
    return found


@pytest.mark.parametrize("name", ["cal/day.h", "day.h"])
def test_an_unfound_name_that_a_project_header_ends_in_is_a_gap(tmp_path, name):
    loaded = build(tmp_path, {"m.c": f"#include <{name}>", "libs/cal/day.h": ""}, "cc -c m.c")
    found = row(loaded, "missing-include")
    assert (loaded.edges, loaded.complete, found.path, found.line) == (set(), False, "m.c", 1)
    assert "libs/cal/day.h" in found.detail
    assert f"give {'libs/cal/day.h'.removesuffix('/' + name)} with -I" in found.fix


def test_that_header_is_found_beside_the_sources_folders_too(tmp_path):
    write(tmp_path, {"a/m.c": "#include <cal/day.h>", "b/n.c": "", "include/cal/day.h": ""})
    assert not load(database(tmp_path, "cc -c a/m.c", "cc -c b/n.c")).complete


def test_a_standard_name_or_a_wrappers_own_is_no_such_gap(tmp_path):
    files = {"m.c": '#include <time.h>\n#include "w/zlib.h"', "u/time.h": "", "w/zlib.h": "#include <zlib.h>"}
    assert build(tmp_path, files, "cc -c m.c").complete


def test_completeness_does_not_depend_on_what_is_installed(tmp_path):
    loaded = build(tmp_path, {"m.c": '#include "obstack.h"\n#include "no_such_library.h"'}, "cc -c m.c")
    assert loaded.rows("missing-include") == [("m.c", 1), ("m.c", 2)]


@pytest.mark.parametrize(
    "files",
    [
        {"m.c": '#ifdef _WIN32\n#include "win.h"\n#endif'},
        {"m.c": '#ifdef _WIN32\n#include "port.h"\n#endif', "port.h": '#include "win.h"'},
    ],
)
def test_another_platforms_header_is_not_to_be_built(tmp_path, files):
    for loaded in (load(write(tmp_path, files)), build(tmp_path, files, "cc -c m.c")):
        found = row(loaded, "missing-include")
        assert not re.search("buil|generat", found.detail + found.fix, re.I)
        assert "--exact" in found.fix


def test_a_header_that_is_surely_included_is(tmp_path):
    loaded = build(tmp_path, {"m.c": '#include "version.h"'}, "cc -c m.c")
    assert row(loaded, "missing-include").fix.startswith("Build the project")


@pytest.mark.tools
@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"system": True}, ["--system"]),
        ({"exact": True}, ["--exact"]),
        ({"exact": True, "system": True, "exclude": ("x",)}, ["--exact", "--system", "--exclude"]),
    ],
)
def test_no_advice_names_what_the_load_had(tmp_path, options, flags):
    text = '#include <no/lib.h>\n#include <unistd.h>\n#include "gen.h"\n#if A\n#include "win.h"\n#endif\n'
    files = {"m.c": text + "#include <day.h>\n#include SECRET", "n.c": "", "cal/day.h": "", "inc/time.h": ""}
    commands = ("gcc -Iinc -Igone -c m.c", "gcc -c n.c")
    loaded = build(tmp_path, files, *commands, include_dirs=(tmp_path / "inc",), **options)
    assert {"missing-include", "missing-search-folder"} <= {each.problem for each in loaded.problems}
    had = [*flags, "-I", "--root", "compile_commands.json"]
    assert [each for each in loaded.problems if any(flag in each.fix for flag in had)] == []


def test_a_search_folder_that_does_not_exist_is_named_with_the_mapping_that_fits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"m.c": "#include <a.h>", "inc/a.h": ""}
    loaded = build(tmp_path, files, "cc -I/app/inc -c m.c")
    found = row(loaded, "missing-search-folder")
    assert (found.path, found.fix, loaded.complete) == ("/app/inc", "Load with --map /app=.", False)
    mapped = build(tmp_path, files, "cc -I/app/inc -c m.c", path_map=(("/app", str(tmp_path)),))
    assert (mapped.edges, mapped.problems) == ({"m.c -> inc/a.h"}, [])


@pytest.mark.parametrize(("name", "effect"), [("a.h", Effect.HIDES), ("stdio.h", Effect.NONE)])
def test_such_a_folder_is_a_gap_if_a_name_may_be_due_there(tmp_path, name, effect):
    loaded = build(tmp_path, {"m.c": f"#include <{name}>"}, "cc -I/app/inc -c m.c")
    assert row(loaded, "missing-search-folder").effect is effect


TEXT = '#include "a.h"\nint main(void) { return 0; }\n'
UNREADABLE = {
    **{name: TEXT.encode(name) for name in ("utf-16-le", "utf-16-be", "utf-32", "utf-32-be", "cp037")},
    "packed": gzip.compress(TEXT.encode(), mtime=0),
    "appended": b"int x;\n" * 300 + TEXT.encode("utf-16-le"),
}


@pytest.mark.parametrize("exact", [False, pytest.param(True, marks=pytest.mark.tools)])
@pytest.mark.parametrize("form", UNREADABLE)
def test_a_file_that_is_not_text_is_a_gap(tmp_path, form, exact):
    files = {"m.c": UNREADABLE[form], "a.h": "", "n.c": ""}
    loaded = build(tmp_path, files, "gcc -c m.c", "gcc -c n.c", exact=exact)
    assert (loaded.rows("not-text"), loaded.complete) == ([("m.c", None)], False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "shift_jis", "gbk", "koi8-r"])
def test_text_in_a_common_encoding_is_none(tmp_path, encoding):
    text = f"// {'Привет, мир' * 100}\f\n{TEXT}\0\x1a"
    loaded = load(write(tmp_path, {"m.c": text.encode(encoding), "a.h": ""}))
    assert (loaded.edges, loaded.complete) == ({"m.c -> a.h"}, True)
