"""A bare source tree."""

import os

import pytest

from files import write
from incgraph import limits
from incgraph.errors import InputError
from incgraph.facts import Effect
from incgraph.readers import code
from incgraph.readers.options import InputKind
from workshop import database, load


def test_the_includers_folder_beats_the_given_paths_which_beat_a_suffix(tmp_path):
    files = {
        "src/m.c": '#include "a.h"\n#include "b.h"\n#include <lib/c.h>',
        "far/lib/c.h": "",
        "far/xlib/c.h": "",
    }
    write(tmp_path, files | dict.fromkeys(["src/a.h", "inc/a.h", "inc/b.h", "far/b.h"], ""))
    loaded = load(tmp_path, include_dirs=(tmp_path / "inc",))
    assert loaded.edges == {"src/m.c -> src/a.h", "src/m.c -> inc/b.h", "src/m.c -> far/lib/c.h"}
    assert loaded.sources == {"src/m.c"}
    assert "far/b.h" in loaded.files
    assert loaded.complete


def test_what_only_an_ending_matched_is_marked(tmp_path):
    text = (
        '#include <json.h>\n#include <a.h>\n#include "near.h"\n#include <near.h>\n#define H <b.h>\n#include H'
    )
    write(tmp_path, {"m.c": text} | dict.fromkeys(["old/x/json.h", "inc/a.h", "near.h", "far/b.h"], ""))
    loaded = load(tmp_path, include_dirs=(tmp_path / "inc",))
    assert (len(loaded.edges), loaded.by_ending) == (4, {"m.c -> old/x/json.h", "m.c -> far/b.h"})


def test_an_ambiguous_include_is_reported_and_not_picked(tmp_path):
    loaded = load(write(tmp_path, {"m.c": '\n#include "log.h"', "net/log.h": "", "util/log.h": ""}))
    assert (loaded.edges, loaded.rows("ambiguous-include"), loaded.complete) == (set(), [("m.c", 2)], False)
    assert "net/log.h, util/log.h" in loaded.problems[0].detail


def test_a_standard_name_is_not_matched_to_a_file_that_happens_to_share_it(tmp_path):
    loaded = load(
        write(tmp_path, {"m.c": "#include <time.h>\n#include <io.h>", "u/time.h": "", "u/io.h": ""})
    )
    assert (loaded.edges, loaded.externals) == (set(), {"time.h", "io.h"})
    assert loaded.rows("ambiguous-include") == [("m.c", 2)]


def test_include_next_goes_on_to_the_next_given_folder(tmp_path):
    write(tmp_path, {"a/x.h": "#include_next <x.h>", "b/x.h": "", "c/x.h": ""})
    assert load(tmp_path, include_dirs=(tmp_path / "a", tmp_path / "b")).edges == {"a/x.h -> b/x.h"}


def test_the_trees_own_name_counts_in_a_suffix(tmp_path):
    write(tmp_path, {"lib/a.hpp": "#include <lib/Dense>", "lib/Dense": '#include "b.hpp"', "lib/b.hpp": ""})
    assert load(tmp_path / "lib").edges == {"a.hpp -> Dense", "Dense -> b.hpp"}


def test_system_headers_are_told_from_missing_ones(tmp_path):
    text = '#include <vector>\n#include <other/lib.h>\n#include "gone.h"\n#include <own/version.h>\n'
    optional = '#if X\n#include "absl/y.h"\n#endif'
    loaded = load(write(tmp_path, {"a.cc": text, "b.cc": "#include <vector>\n" + optional, "own/x.h": ""}))
    assert loaded.rows("missing-include") == [("a.cc", 3), ("a.cc", 4)]
    system = [row.path.removeprefix("<external>/") for row in loaded.problems if row.effect is Effect.NONE]
    assert sorted(system) == ["absl/y.h", "other/lib.h", "vector"]


def test_gitignore_files_nest_and_negate(tmp_path):
    ignores = {".gitignore": "build/\r\n*.gen.h\r\n[\r\n\\", "lib/.gitignore": "!keep.gen.h\n/old.h"}
    names = [
        "build/x.c",
        "a.gen.h",
        "lib/keep.gen.h",
        "lib/old.h",
        "lib/sub/old.h",
        "lib/b.gen.h",
        ".git/h.c",
    ]
    write(tmp_path, ignores | dict.fromkeys(names, ""))
    assert set(load(tmp_path).files) == {"lib/keep.gen.h", "lib/sub/old.h"}
    assert set(load(tmp_path / "lib").files) == {"lib/keep.gen.h", "lib/sub/old.h"}
    assert set(load(tmp_path / "build").files) == {"build/x.c"}


def test_a_gitignore_that_hides_the_whole_folder_given_keeps_only_its_other_rules(tmp_path):
    write(tmp_path, {".gitignore": "gen.h\n/*\n!/debian/", "src/m.c": "", "src/gen.h": ""})
    assert set(load(tmp_path).files) == {"src/m.c"}


def test_an_ignored_header_that_is_included_is_still_followed(tmp_path):
    write(
        tmp_path,
        {".gitignore": "config.h", "m.c": '#include "config.h"', "config.h": '#include "a.h"', "a.h": ""},
    )
    assert load(tmp_path).edges == {"m.c -> config.h", "config.h -> a.h"}


def test_an_excluded_file_is_no_node_and_hides_no_route(tmp_path):
    files = {
        "m.c": '#include "vendor/v.h"',
        "vendor/v.h": '#include "../hook.h"',
        "vendor/v.c": "",
        "hook.h": "",
    }
    loaded = load(write(tmp_path, files), exclude=("vendor",))
    assert (set(loaded.files), loaded.edges, loaded.reaches) == ({"m.c", "hook.h"}, set(), {"m.c -> hook.h"})


def test_links_give_one_node_and_their_loops_end(tmp_path):
    write(tmp_path, {"m.c": '#include "alias.h"\n#include "d/up/d/a.h"\n#include "self"', "d/a.h": ""})
    for link, target in {
        "alias.h": "d/a.h",
        "d/up": "..",
        "self": "self",
        "x.h": "y.h",
        "y.h": "x.h",
    }.items():
        (tmp_path / link).symlink_to(target)
    loaded = load(tmp_path)
    assert set(loaded.files) == {"m.c", "d/a.h"}
    assert [include.line for include in loaded.includes if include.included == "d/a.h"] == [1, 2]


def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(write(tmp_path, {"m.c": '#include "pipe.h"\n#include "/dev/zero"'}) / "pipe.h")
    assert set(load(tmp_path).files) == {"m.c"}


def test_a_file_over_the_limit_is_skipped_unread(tmp_path):
    os.truncate(write(tmp_path, {"m.c": "", "big.h": ""}) / "big.h", limits.MAX_FILE_BYTES + 1)
    [(path, cause)] = load(tmp_path).skipped
    assert path == "big.h"
    assert "over the limit" in cause


def test_a_name_that_is_not_utf8_is_stored_escaped(tmp_path):
    write(tmp_path, {"m.c": b'#include "caf\xe9.h"\n#include "na\xefve.h"'})
    assert load(tmp_path).externals == {"caf\\xe9.h", "na\\xefve.h"}


@pytest.mark.tools
def test_system_follows_the_compilers_own_headers(tmp_path):
    loaded = load(write(tmp_path, {"m.cc": "#include <vector>"}), system=True)
    sizes = {file.spelling: file.bytes for file in loaded.files.values()}
    assert sizes["vector"] > 0
    assert len(sizes) > 20
    assert not loaded.rows("missing-include")


def test_as_sources_passes_over_a_compile_database(tmp_path):
    database(write(tmp_path, {"a.c": "", "b.c": ""}), "cc -c a.c")
    assert load(tmp_path).sources == {"a.c"}
    assert load(tmp_path, kind=InputKind.SOURCES).sources == {"a.c", "b.c"}


@pytest.mark.parametrize("option", ["exact", "root", "include_dirs"])
def test_options_that_cannot_apply_are_refused(tmp_path, option):
    values = {"exact": True, "root": tmp_path / "no", "include_dirs": (tmp_path / "no",)}
    with pytest.raises(InputError, match=r"compile database|no such folder"):
        load(write(tmp_path, {"m.c": ""}), **{option: values[option]})


@pytest.mark.parametrize(
    ("name", "content", "claimed"),
    [
        ("x/a.hpp", "", True),
        ("x/a.o.d", "a.o: \\\n ../a.c a.h\n", True),
        ("x/.ninja_deps", "# ninjadeps\n", True),
        ("x/compile_commands.json", "[]", True),
        ("x/a.html", "<p>see: a.c </p>", False),
        ("x/a.json", '{"file": "a.c"}', False),
        ("x/a.dot", 'digraph "a.c" { a -> b }', False),
    ],
)
def test_claims_a_file_and_its_folder(tmp_path, name, content, claimed):
    write(tmp_path, {name: content})
    assert (code.claims(tmp_path / name), code.claims(tmp_path)) == (claimed, claimed)
