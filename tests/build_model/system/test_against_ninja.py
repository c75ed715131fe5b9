"""Real builds. What `impact` says is compared with what `ninja -n` would do after touching the file."""

import os
import re
import shutil
import time

import pytest

from build_model.system.programs import DATABASE, newest_only, run
from files import write
from scenario import pick
from workshop import load, snapshot

pytestmark = [pytest.mark.tools, pytest.mark.usefixtures("build_tools")]

CODE = {
    "base.h": "int base(void);\n",
    "fast.h": "",
    "base.c": '#include "base.h"\n#include "config.h"\nint base(void) { return 0; }\n',
    "cart.h": "int cart(void);\n",
    "cart.c": '#include "cart.h"\n#include "base.h"\nint cart(void) { return base(); }\n',
    "both.c": '#ifdef FAST\n#include "fast.h"\n#endif\nint both;\n',
    "shop.c": '#include "cart.h"\n#include "table.h"\nint main(void) { return cart(); }\n',
    "check.c": '#include "base.h"\nint main(void) { return base(); }\n',
    "maker.h": "",
    "maker.c": '#include "maker.h"\nint main(void) { return 0; }\n',
    "table.def": "",
    "config.h.in": '#define NAME "@NAME@"\n',
    "smoke.sh": "",
}
CMAKE = """
cmake_minimum_required(VERSION 3.20)
project(shop C)
enable_testing()
configure_file(config.h.in config.h)
include_directories(${CMAKE_BINARY_DIR})
add_library(base STATIC base.c)
set_target_properties(base PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(cart SHARED cart.c)
set_target_properties(cart PROPERTIES VERSION 1.2)
target_link_libraries(cart PRIVATE base)
add_library(parts OBJECT both.c)
add_executable(maker maker.c)
add_custom_command(OUTPUT table.h COMMAND cp ${CMAKE_SOURCE_DIR}/table.def table.h DEPENDS table.def maker)
add_executable(shop shop.c table.h)
set_target_properties(shop PROPERTIES OUTPUT_NAME "the shop")
target_link_libraries(shop cart parts)
add_executable(check check.c both.c)
target_compile_definitions(check PRIVATE FAST)
target_link_libraries(check base)
add_executable(extra EXCLUDE_FROM_ALL check.c)
target_link_libraries(extra base)
add_test(NAME "check (a+b)" COMMAND check)
add_test(NAME smoke COMMAND sh ${CMAKE_SOURCE_DIR}/smoke.sh --program=$<TARGET_FILE:shop>)
add_test(NAME smoke2 COMMAND true)
"""
MESON = """
project('shop', 'c')
configure_file(input: 'config.h.in', output: 'config.h', configuration: {'NAME': 'x'})
base = static_library('base', 'base.c')
cart = shared_library('cart', 'cart.c', link_with: base, version: '1.2.0')
maker = executable('maker', 'maker.c')
table = custom_target('table', input: 'table.def', output: 'table.h', depends: maker,
                      command: ['cp', '@INPUT@', '@OUTPUT@'])
shop = executable('shop', 'shop.c', 'both.c', table, link_with: cart)
check = executable('check', 'check.c', 'both.c', c_args: '-DFAST', link_with: base)
executable('extra', 'check.c', link_with: base, build_by_default: false)
test('check (a+b)', check)
test('smoke', find_program('sh'), args: [files('smoke.sh'), shop])
test('smoke2', find_program('true'))
"""
GN = {
    ".gn": 'buildconfig = "//config.gn"',
    "config.gn": 'set_default_toolchain("//:gcc")',
    "config.h": "",
    "BUILD.gn": """
toolchain("gcc") {
  tool("cc") {
    depfile = "{{output}}.d"
    depsformat = "gcc"
    command = "cc -fPIC -Igen -MMD -MF $depfile {{defines}} -c {{source}} -o {{output}}"
    description = "Building C object {{output}}"
    outputs = ["{{source_out_dir}}/{{label_name}}.{{source_name_part}}.o"]
  }
  foreach(each, [["alink", "ar rcs", ".a"], ["solink", "cc -shared -o", ".so"], ["link", "cc -o", ""]]) {
    tool(each[0]) {
      command = each[1] + " {{output}} {{inputs}}"
      description = "Linking {{output}}"
      outputs = ["{{root_out_dir}}/{{target_output_name}}" + each[2]]
    }
  }
  tool("stamp") { command = "touch {{output}}" }
  tool("copy") { command = "cp {{source}} {{output}}" }
}
static_library("base") { sources = ["base.c"] }
shared_library("cart") { sources = ["cart.c"] deps = [":base"] }
source_set("parts") { sources = ["both.c"] }
executable("maker") { sources = ["maker.c"] }
copy("table") { sources = ["table.def"] outputs = ["$root_gen_dir/table.h"] }
executable("shop") { sources = ["shop.c"] deps = [":cart", ":parts", ":table"] }
executable("check") { sources = ["check.c", "both.c"] defines = ["FAST"] deps = [":base"] }
""",
}
SYSTEMS = {
    "cmake": ({"CMakeLists.txt": CMAKE}, ["cmake", "-B", "out", "-G", "Ninja", DATABASE]),
    "multi": ({"CMakeLists.txt": CMAKE}, ["cmake", "-B", "out", "-G", "Ninja Multi-Config", DATABASE]),
    "meson": ({"meson.build": MESON}, ["meson", "setup", "out"]),
    "gn": (GN, ["gn", "gen", "out", "--export-compile-commands"]),
}
NAMES = "base|cart|shop|check|maker|extra"


@pytest.fixture(scope="module")
def built(database, tmp_path_factory, build_tools):
    """Gives a system's folder and graph, made once."""
    made = {}

    def of(system):
        if system not in made:
            files, configure = SYSTEMS[system]
            root = write(tmp_path_factory.mktemp(system), CODE | files)
            run(root, *configure)
            run(root, "ninja", "-C", "out")
            name, before = f"build-{system}-{os.getpid()}", snapshot(root)
            database.load(root / "out", graph=name, root=root, exact=True)
            assert snapshot(root) == before
            made[system] = root, database.graph(name)
        return made[system]

    yield of
    for _, graph in made.values():
        database.drop(graph.name)


def after_touching(root, name):
    """The targets that ninja would link, and the logged seconds of the objects that it would compile."""
    status = (root / name).stat()
    os.utime(root / name, (time.time() + 5,) * 2)
    try:
        plan = run(root, "ninja", "-C", "out", "-n")
    finally:
        os.utime(root / name, ns=(status.st_atime_ns, status.st_mtime_ns))
    entries = [line.split("\t") for line in (root / "out/.ninja_log").read_text().splitlines()[1:]]
    logged = {output: int(end) - int(start) for start, end, _, output, _ in entries}
    seconds = sum(logged[output] for output in re.findall(r"C object (.*)", plan)) / 1000
    return sorted(re.findall(rf"Linking .*?({NAMES})", plan)), seconds


@pytest.mark.parametrize("system", SYSTEMS)
def test_binaries_and_seconds_are_ninjas_for_every_file(built, system):
    root, graph = built(system)
    for name in [name for name in CODE if name.endswith((".h", ".c", ".def"))]:
        answer = graph.impact(name, by="binary")
        linked, seconds = after_touching(root, name)
        assert linked
        assert (name, pick(answer.rows, "target"), answer.totals["seconds"]) == (name, linked, seconds)


@pytest.mark.parametrize("system", ["cmake", "meson"])
def test_the_deps_log_alone_gives_what_each_source_opens(built, system):
    root, _ = built(system)
    opened = load(root / "out/.ninja_deps", root=root).opened()
    assert opened["base.c"] == {"base.h", "out/config.h"}
    assert opened["shop.c"] == {"cart.h", "out/table.h"}


@pytest.mark.parametrize("system", ["cmake", "multi", "meson"])
def test_types_tests_and_targets_outside_the_default_build(built, system):
    _, graph = built(system)
    answer = graph.impact("base.c", by="binary")
    assert pick(answer.rows, "target type") == [
        ("base", "static library"),
        ("cart", "shared library"),
        ("check", "executable"),
        ("shop", "executable"),
    ]
    assert "when asked for: extra" in str(answer.notes)
    tests = {name: pick(graph.impact(name, by="test").rows, "test") for name in CODE}
    assert tests["base.h"] == ["check (a+b)", "smoke"]
    assert tests["fast.h"] == tests["check.c"] == ["check (a+b)"]
    assert tests["cart.c"] == tests["smoke.sh"] == tests["table.def"] == ["smoke"]
    assert "names no program of the build: 1." in str(graph.impact("cart.c", by="test").notes)
    assert pick(graph.query("binaries", {"paths": ["fast.h"]}).rows, "target") == ["check"]
    assert pick(graph.query("tests", {"paths": ["cart.h"]}).rows, "test runs") == [("smoke", ["shop"])]


@pytest.mark.parametrize("system", ["cmake", "meson"])
def test_an_input_reaches_what_its_generated_header_reaches(built, system):
    _, graph = built(system)
    assert pick(graph.impact("table.def").rows, "path distance") == [("out/table.h", 1), ("shop.c", 2)]
    answer = graph.impact("config.h.in")
    assert pick(answer.rows, "path") == ["out/config.h", "base.c"]
    assert "anything" not in answer.totals
    assert graph.impact("config.h.in", by="binary").rows == graph.impact("config.h", by="binary").rows


@pytest.mark.parametrize(
    ("system", "name"), [("cmake", "CMakeLists.txt"), ("meson", "meson.build"), ("gn", "config.gn")]
)
def test_a_file_that_the_build_system_reads_may_rebuild_anything(built, system, name):
    _, graph = built(system)
    answer = graph.impact(changed=[name, "README.md"], by="binary")
    assert answer.notes[0] == f"Anything may rebuild, since the build system reads {name}."
    assert "Touches" not in str(answer.notes)
    assert (answer.totals["anything"], answer.totals["unknown"]) == (True, ["README.md"])
    assert pick(answer.rows, "target") == ["base", "cart", "check", "maker", "shop"]
    assert len(graph.impact(name, by="test").rows) == (0 if system == "gn" else 3)


@pytest.mark.parametrize("system", ["cmake", "meson"])
def test_by_target_leaves_out_a_sources_objects_that_do_not_open_the_header(built, system):
    assert pick(built(system)[1].impact("fast.h", by="target").rows, "target") == ["check"]


def test_a_changed_source_is_counted_in_the_summary_and_not_in_the_released_totals(built):
    answer = built("cmake")[1].impact("check.c")
    totals = answer.totals
    assert (answer.rows, totals["sources"], totals["rebuilt_sources"]) == ([], 0, 1)
    assert (totals["rebuilt_objects"], totals["untimed_objects"]) == (2, 1)
    assert "and 1 of the 6 sources of the build (16.7%), compiled into 2 objects" in answer.notes[0]
    assert "1 object with no record" in answer.notes[1]


def test_a_build_that_was_moved_is_read_with_a_map_however_its_database_is_named(built, project):
    root, graph = built("cmake")
    moved = shutil.copytree(root, project.folder / "moved", symlinks=True)
    copy = shutil.copy(moved / "out/compile_commands.json", moved / "commands.json")
    outcome = project.run("load", copy, "--root", moved, "--exact", "--map", f"{root}={moved}")
    assert outcome.status == 0, outcome.err
    for name in ("fast.h", "table.def", "CMakeLists.txt", "smoke.sh"):
        for by in ("binary", "test"):
            ours, theirs = project.graph.impact(name, by=by), graph.impact(name, by=by)
            assert (ours.rows, ours.totals) == (theirs.rows, theirs.totals)


def test_makefiles_are_read_through_the_file_api(project, built):
    root = project.write(CODE | {"CMakeLists.txt": CMAKE, "table.h": ""})
    run(root, "cmake", "-B", "out", "-G", "Unix Makefiles", DATABASE)
    project.run("load", root / "out", "--root", root, "--exact")
    assert "codemodel-v2" in project.error("impact", "base.h", "--by", "binary")
    assert project.json("impact", "CMakeLists.txt")["totals"]["anything"]
    project.write({"out/.cmake/api/v1/query/codemodel-v2": "", "out/.cmake/api/v1/query/cmakeFiles-v1": ""})
    run(root, "cmake", "-B", "out")
    project.run("load", root / "out", "--root", root, "--exact")
    for name in ("cart.c", "both.c", "fast.h", "cart.h"):
        for by in ("binary", "test"):
            assert project.graph.impact(name, by=by).rows == built("cmake")[1].impact(name, by=by).rows
    assert project.rows("impact", "config.h.in", "--sources") == ["base.c"]
    assert project.rows("impact", "maker.c", "--by", "test", keys="test") == ["smoke"]
    project.run("load", root / "out", "--root", root, "--exact", "--exclude", "check.c")
    assert "compiles check.c, which the load left out" in str(project.graph.impact("base.h").notes)


@newest_only  # CMake has had short folders since 4.2.
@pytest.mark.parametrize("reply", [False, True])
@pytest.mark.parametrize("generator", ["Ninja", "Ninja Multi-Config", "Unix Makefiles"])
def test_short_object_folders_change_no_answer(project, built, generator, reply):
    lists = CMAKE + "add_subdirectory(sub)\n"
    files = {"CMakeLists.txt": lists, "sub/CMakeLists.txt": "add_library(c++ deep.c)"}
    root = project.write(CODE | files | {"table.h": "", "sub/deep.c": '#include "deep.h"', "sub/deep.h": ""})
    if reply:
        project.write({"out/.cmake/api/v1/query/codemodel-v2": ""})
    run(root, "cmake", "-B", "out", "-G", generator, DATABASE, "-DCMAKE_INTERMEDIATE_DIR_STRATEGY=SHORT")
    assert (root / "out/.o").is_dir()
    project.run("load", root / "out", "--root", root, "--exact")
    groupings = ["target", "binary", "test"] if reply or "Ninja" in generator else ["target"]
    for by in groupings:
        key = "test" if by == "test" else "target"
        for name in ("cart.h", "both.c", "fast.h"):
            ours, usual = project.graph.impact(name, by=by), built("cmake")[1].impact(name, by=by)
            assert pick(ours.rows, key) == pick(usual.rows, key)
        assert pick(project.graph.impact("sub/deep.h", by=by).rows, key) == ([] if by == "test" else ["c++"])


def test_a_test_needs_running_when_a_shared_library_changes_that_it_is_not_linked_again_for(project):
    root = project.write(CODE | {"CMakeLists.txt": CMAKE})
    run(root, "cmake", "-B", "out", "-G", "Ninja", DATABASE, "-DCMAKE_LINK_DEPENDS_NO_SHARED=ON")
    project.run("load", root / "out", "--root", root)
    assert project.rows("impact", "cart.c", "--by", "binary", keys="target") == ["cart"]
    assert project.rows("impact", "cart.c", "--by", "test", keys="test") == ["smoke"]
    assert "shop.c" in project.rows("impact", "table.def")  # Its header is not generated yet.
