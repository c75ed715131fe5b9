"""At every commit, `history` gives what a checkout and a whole load give."""

import random
import subprocess

import pytest

from changes.branch import BASE, CMAKE_START
from incgraph.preprocess.interpreter import session
from repositories import git
from scenario import pick

pytestmark = pytest.mark.tools

NAMES = ["a.h", "b.h", "c.h", "d.h", "e.h"]
# In the root, which is on the include path. A header of the same name in a source's folder shadows it.
FOLDERS = ["app/", "lib/", ""]


class RandomHistory:
    """Commits that edit, add, delete and rename files, shadow headers, and merge branches."""

    def __init__(self, past, seed):
        self._past = past
        self._random = random.Random(seed)
        self._files = {name: self._text(name) for name in (*NAMES, "kept.h", "app/kept.c", "lib/kept.c")}
        self._files["app/kept.c"] += '#include "kept.h"\n'
        past.commit(self._files | {".gitignore": "build/\n"})

    def extend(self, length):
        for number in range(length):
            if number % 5 == 4:
                git(self._past.folder, "checkout", "-qb", f"topic{number}")
                self._commit(f"{number}a"), self._commit(f"{number}b")
                git(self._past.folder, "checkout", "-q", "main")
                git(self._past.folder, "merge", "-q", "--no-ff", "--no-edit", f"topic{number}")
            else:
                self._commit(number)

    def _commit(self, number):
        choose, change = self._random.choice, {"notes": str(number)}
        for part in range(2):
            path, action = choose(sorted(self._files)), self._random.randrange(7)
            is_needed = "kept" in path or path in NAMES
            if action == 0:
                change[f"{choose(FOLDERS)}new{number}{part}.c"] = self._text("new.c")
            elif action == 1:
                name = choose(NAMES)
                change[choose(FOLDERS[:2]) + name] = self._text(name)
            elif action == 2:
                change["maybe.h"] = None if "maybe.h" in self._files else "int maybe;\n"
            elif action in (3, 4) and not is_needed:
                change[path] = None
                if action == 4:
                    change[f"{choose(FOLDERS)}moved{number}{part}{path[-2:]}"] = self._files[path]
            elif action == 5:
                change[path] = self._files[path] + "int more;\n"
            elif path != "maybe.h":
                change[path] = self._text(path.rpartition("/")[2])
        self._files = {path: text for path, text in (self._files | change).items() if text and "." in path}
        self._past.commit(change)

    def _text(self, name):
        later = NAMES[NAMES.index(name) + 1 :] if name in NAMES else NAMES
        lines = [
            *(f'#include "{each}"' for each in later),
            *(f"#ifdef WANTED\n#include <{each}>\n#endif" for each in later[:2]),
            '#if __has_include("maybe.h")\n#include <limits.h>\n#endif',
            "#define WANTED",
            "#include <stdio.h>",
        ]
        code = f"int x{self._random.getrandbits(self._random.randrange(8, 600))};"
        return "\n".join([*self._random.sample(lines, self._random.randrange(4)), code, ""])


def first_parent_line(past):
    return git(past.folder, "rev-list", "--first-parent", "--reverse", "main").split()


@pytest.mark.parametrize(
    ("seed", "compiler", "flags"),
    [
        (1, "gcc", "--exact --system"),
        (2, "clang", "--exact --system"),
        (3, "gcc", "--exact"),
        (4, "clang", "--exact --exclude c.h"),
        (5, "gcc", "--no-exact"),
    ],
)
def test_a_generated_history(past, project, monkeypatch, seed, compiler, flags):
    monkeypatch.setattr(session, "_OVERLAYS_PER_PREPROCESSOR", 7)
    past.compiler, past.flags = compiler, flags.split()
    RandomHistory(past, seed).extend(15)
    past.load()
    rows = past.history("--file", "d.h")["rows"]
    assert pick(rows, "commit") == first_parent_line(past)
    expected = []
    for row in rows:
        size = past.size_of(row["commit"])
        [header] = project.rows("hotspots", "--by", "cost", "--only", "/d.h", keys="cost dependents sources")
        expected.append((size, *header))
    assert pick(rows, "bytes cost dependents sources") == expected


def test_a_bare_tree(past, project):
    RandomHistory(past, 6).extend(6)
    past.load = lambda: project.run("load", past.folder)
    past.load()
    answer = past.history()
    assert pick(answer["rows"], "bytes") == past.loaded_sizes(first_parent_line(past))
    assert "Each commit is scanned" in answer["warnings"][0]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_cmake_build_with_a_precompiled_header_and_sources_that_are_compiled_twice(past, project, compiler):
    def load():
        configure = (
            f"cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_C_COMPILER={compiler}"
        )
        subprocess.run(configure.split(), check=True, capture_output=True)
        assert project.run("load", "build", "--exact", "--system").status == 0

    script = (
        f"{CMAKE_START}enable_language(ASM)\ninclude_directories(.)\nfile(GLOB all app/*.c)\n"
        "add_library(plain ${all} start.s)\ntarget_compile_definitions(plain PRIVATE TOOL=)\n"
        "add_library(quick ${all})\nadd_library(only_quick only.c)\n"
        "target_precompile_headers(quick PRIVATE leaf.h)\n"
        "target_precompile_headers(only_quick PRIVATE leaf.h)\n"
    )
    hashes = past.commit(
        BASE | {"CMakeLists.txt": script, "only.c": '#include "core.h"\n', "start.s": "nop\n"},
        {"leaf.h": BASE["leaf.h"] + "#include <stdio.h>\n", "app/gone.c": '#include "core.h"\n'},
        {"core.h": BASE["core.h"] + "#include <stdlib.h>\n", "start.s": "nop\nnop\n"},
        {"leaf.h": BASE["leaf.h"], "app/gone.c": None},
    )
    past.load = load
    load()
    assert past.rows("bytes") == past.loaded_sizes(hashes)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            '\n#if __LINE__ > 2\n#include "big.h"\n#endif\n',
            '\n\n#if __LINE__ > 2\n#include "big.h"\n#endif\n',
        ),
        ("int code;\n", "RESTORE\n"),
    ],
    ids=["a condition moves", "code expands to a pragma"],
)
def test_an_edit_of_no_directive_may_still_change_the_includes(past, before, after):
    source = (
        '#define RESTORE _Pragma("pop_macro(\\"BIG\\")")\n'
        '#define BIG\n#pragma push_macro("BIG")\n#undef BIG\n'
        '#include "odd.h"\n#ifdef BIG\n#include "big.h"\n#endif\n'
    )
    hashes = past.of({"odd.c": source, "odd.h": before}, {"odd.h": after})
    assert past.rows("bytes") == past.loaded_sizes(hashes)
    assert past.rows("to")[-1] == "big.h"


def test_a_checkout_with_crlf_has_its_own_sizes(past):
    hashes = past.commit(BASE | {".gitattributes": "* text eol=crlf\n"}, {"leaf.h": "int a;\nint b;\n"})
    git(past.folder, "rm", "-rq", ".")
    git(past.folder, "reset", "-q", "--hard")
    assert b"\r\n" in (past.folder / "leaf.h").read_bytes()
    assert past.load().rows("bytes") == past.loaded_sizes(hashes)
