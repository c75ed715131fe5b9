"""What `--check` must not let pass, and what must stay out of the user's folders."""

import subprocess

import pytest

from cmake_project import START, proved, reasons
from files import write

pytestmark = pytest.mark.tools


def says(word):
    return f'#include <stdio.h>\nint {word}_said = puts("{word}");\n'


def test_a_check_takes_crlf_and_a_bom_and_fails_once_the_initialisers_would_move(sample):
    write(sample.root, {f"{name}.cpp": says(name) for name in "xy"})
    script = START + "add_executable(app a.cpp b.cpp c.cpp {} main.cpp)\n"
    write(sample.root, {"CMakeLists.txt": script.format("x.cpp y.cpp")})
    sample.speedup()
    sample.plan.write_bytes(b"\xef\xbb\xbf" + sample.plan.read_bytes().replace(b"\n", b"\r\n"))
    checked = sample.reload().speedup(check=sample.plan)
    assert proved(checked) and not checked.totals["failed"]

    write(sample.root, {"CMakeLists.txt": script.format("y.cpp x.cpp")})
    assert "in another order" in reasons(sample.reload().speedup(check=sample.plan))


def test_a_check_fails_once_a_library_would_bring_more_initialisers_to_other_programs(sample):
    write(sample.root, {"CMakeLists.txt": START + "add_library(kit STATIC a.cpp b.cpp)\n"})
    assert proved(sample.speedup())
    write(sample.root, {"b.cpp": says("b")})
    assert "more static initialisers" in reasons(sample.reload().speedup(check=sample.plan))


def test_a_header_for_one_target_may_not_take_anothers_from_a_source_that_they_share(sample):
    sample.append("add_library(kit SHARED d.cpp)\ntarget_precompile_headers(kit PRIVATE <stddef.h>)")
    sample.speedup()
    sample.write_plan("incgraph_precompile(app CXX <stdio.h> FOR a.cpp b.cpp)")
    assert "takes its own precompiled header" in reasons(sample.reload().speedup(check=sample.plan))


def test_a_copy_of_the_build_writes_in_no_folder_that_the_build_names_by_a_fixed_path(sample):
    write(
        sample.root,
        {"kit/CMakeLists.txt": 'file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/by "${CMAKE_BINARY_DIR}")'},
    )
    sample.options += (
        f"-DFETCHCONTENT_BASE_DIR={sample.root}/deps",
        f"-DFETCHCONTENT_SOURCE_DIR_KIT={sample.root}/kit",
    )
    sample.append(
        "include(FetchContent)\nFetchContent_Declare(kit URL kit.zip)\nFetchContent_MakeAvailable(kit)"
    )
    sample.append("set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/build)")
    assert "seconds_after" in sample.speedup(measure=True).totals
    assert (sample.root / "deps/kit-build/by").read_text() == str(sample.root / "build")
    assert not (sample.root / "build/app").exists()


def test_an_in_source_build_by_make_is_planned_through_a_symlink_and_left_alone(sample, project):
    link = project.folder / "link"
    link.symlink_to(sample.root)
    subprocess.run(["cmake", "-S", link, "-B", link, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"], check=True)
    project.database.load(link, graph=project.name, root=link, exact=True)
    before = {path: path.stat().st_mtime_ns for path in sample.root.rglob("*")}
    assert proved(project.database.graph(project.name).speedup(use="unity", cores=1))
    assert {path: path.stat().st_mtime_ns for path in sample.root.rglob("*")} == before
