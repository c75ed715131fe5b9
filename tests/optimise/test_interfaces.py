"""What `fix` keeps for the users of a header: installed headers, private headers and the names of `std`."""

import os
import subprocess

import pytest

from files import write
from incgraph.build.installed import installed_files
from incgraph.build.path_map import PathMap
from incgraph.build.system import Locator
from incgraph.optimise.editing.source import standard

pytestmark = pytest.mark.tools


def library(*headers):
    """Each header has an idle include of its own."""
    files = {"main.c": "".join(f'#include "{path}" // IWYU pragma: keep\n' for path in headers)}
    for number, path in enumerate(headers):
        files[path] = f'#include "idle{number}.h"\nextern int name{number};\n'
        files[f"include/idle{number}.h"] = "PADDING\n"
    return files


def configure(root, *command):
    subprocess.run(command, cwd=root, check=True, capture_output=True)


def installed(root, names, folder="build", path_map=()):
    paths = [str(root / name) for name in names]
    found = installed_files(paths, [str(root / folder)], Locator(PathMap(path_map)))
    return {os.path.relpath(path, root) for path in found}


def test_cmake_says_what_is_installed(tmp_path):
    public = {"a b.h", "sub/set.h", "api/x.h", "api/deep/y.h", "all/z.inc"}
    private = {"own.h", "api/x.hpp", "api/detail/d.h", "api2/x.h"}
    script = """cmake_minimum_required(VERSION 3.20)
        project(p NONE)
        install(FILES "a b.h" DESTINATION include RENAME c.h)
        install(DIRECTORY api/ DESTINATION include FILES_MATCHING PATTERN "*.h" PATTERN detail EXCLUDE)
        install(DIRECTORY all DESTINATION include COMPONENT dev)
        add_subdirectory(sub)"""
    of_sub = "add_library(s INTERFACE)\nset_target_properties(s PROPERTIES PUBLIC_HEADER set.h)\n"
    of_sub += "install(TARGETS s PUBLIC_HEADER DESTINATION include)"
    root = tmp_path.resolve() / "old"
    write(
        root, dict.fromkeys(public | private, "") | {"CMakeLists.txt": script, "sub/CMakeLists.txt": of_sub}
    )
    configure(root, "cmake", "-S.", "-Bbuild")
    assert installed(root, public | private) == public
    moved = root.rename(root.with_name("new"))
    assert installed(moved, public | private, path_map=[(str(root), str(moved))]) == public


def test_meson_says_what_is_installed(tmp_path):
    names = ["a.h", "api/deep/y.h", "own.h"]
    script = "project('p')\ninstall_headers('a.h')\ninstall_subdir('api', install_dir: 'include')\n"
    write(tmp_path, dict.fromkeys(names, "") | {"meson.build": script})
    configure(tmp_path, "meson", "setup", "build")
    assert installed(tmp_path.resolve(), names) == {"a.h", "api/deep/y.h"}


def test_an_installed_header_and_what_it_includes_are_left_alone(checkout):
    files = library("api.h", "part.h", "include/lib/own.h")
    files["api.h"] = '#include "part.h"\n' + files["api.h"]
    files["CMakeLists.txt"] = "project(p NONE)\ninstall(FILES api.h DESTINATION include)\n"
    checkout.write(files)
    configure(checkout.root, "cmake", "-S.", "-Bbuild")
    checkout.load({}, sources=["main.c"])
    assert [*checkout.fix()] == [("include/lib/own.h", "include/idle2.h")]
    assert any("lines of installed headers. --edit-installed" in note for note in checkout.answer["notes"])
    assert checkout.fix("--edit-installed")["api.h", "include/idle0.h"]["verdict"] == "proved"


def test_if_the_build_does_not_say_the_headers_in_a_folder_of_include_count_as_installed(checkout):
    files = library("include/lib/api.h", "include/own.h")
    checkout.load(files | {"Makefile": "install:\n\tcp -r include/lib $(PREFIX)/include\n"})
    assert [*checkout.fix()] == [("include/own.h", "include/idle1.h")]
    checkout.load(files | {"Makefile": "all:\n"})
    assert checkout.fix()["include/lib/api.h", "include/idle0.h"]["verdict"] == "proved"


def test_a_damaged_install_script_is_refused(checkout, project):
    checkout.load(library("api.h") | {"build/cmake_install.cmake": 'file(INSTALL FILES "a.h"'})
    result = project.run("fix")
    assert result.status == 2 and "cmake_install.cmake" in result.err and "--edit-installed" in result.err


@pytest.mark.parametrize("planner", ["planned", "unplanned"])
@pytest.mark.parametrize(
    ("friend", "verdict"), [("other.*", "rejected"), ("(", "rejected"), (r"user\.c", "proved")]
)
def test_a_private_header_moves_only_to_a_friend(checkout, request, planner, friend, verdict):
    if planner == "unplanned":
        request.getfixturevalue(planner)
    pragmas = f'// IWYU pragma: private\n// IWYU pragma: friend "{friend}"\n'
    files = {
        "include/frame.h": pragmas + "PADDING\nenum { FRAME };\n",
        "include/a.h": '#include "frame.h"\nenum { A };\n',
        "user.c": '#include "a.h"\nint user = A + FRAME;\n',
        "main.c": '#include "a.h"\nint main(void) { return A; }\n',
    }
    checkout.load(files)
    assert checkout.fix("--limit", 0)["include/a.h", "include/frame.h"]["verdict"] == verdict


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("using Tag = std::bidirectional_iterator_tag;", "bidirectional_iterator_tag"),
        ("using It = std::move_iterator<int*>;", "move_iterator"),
        ("using namespace std;\nusing It = move_iterator<int*>;", "move_iterator"),
        ("#if __cplusplus > 300000\nstd::of_the_future it;\n#endif\nstruct A;", "of_the_future"),
    ],
)
def test_a_standard_header_stays_for_a_name_that_another_happens_to_bring(checkout, code, name):
    assert "move_iterator" not in standard.HEADER_OF
    header = f"#include <iterator>\n#include <vector> // IWYU pragma: keep\n{code}\n"
    checkout.load({"include/a.h": header, "main.cc": '#include "a.h" // IWYU pragma: keep\n'})
    row = checkout.fix()["include/a.h", "iterator"]
    assert row["verdict"] == "rejected" and f"include/a.h uses std::{name}" in row["reason"]


def test_an_unlisted_name_takes_along_the_header_that_may_declare_it_and_no_other(checkout):
    files = {
        "include/a.h": "#include <csetjmp>\n#include <iterator>\nenum { A };\n",
        "user.cc": '#include "a.h"\n#include <vector>\nstd::move_iterator<int*> i;\nstd::vector<int> v(A);\n',
        "main.cc": '#include "a.h"\nint main() { return A; }\n',
    }
    checkout.load(files)
    rows = checkout.fix("--limit", 2)
    assert rows["include/a.h", "iterator"]["repairs"] == [{"path": "user.cc", "adds": "#include <iterator>"}]
    assert (rows["include/a.h", "csetjmp"]["verdict"], rows["include/a.h", "csetjmp"]["repairs"]) == (
        "proved",
        [],
    )
