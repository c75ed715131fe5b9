"""Sources and headers that the build generates: before they exist, and how often they change."""

import json
import shlex

import pytest

from build_model.system.programs import DATABASE, run
from files import write
from repositories import commit

pytestmark = pytest.mark.tools

CMAKE = """cmake_minimum_required(VERSION 3.16)
project(shop C)
add_executable(tool tool.c)
foreach(name table.c table.h)
  add_custom_command(OUTPUT ${name} COMMAND cp ${CMAKE_SOURCE_DIR}/${name}.txt ${name}
                     DEPENDS ${name}.txt tool)
endforeach()
add_library(shop a.c b.c table.c table.h)
target_include_directories(shop PRIVATE ${CMAKE_BINARY_DIR})
"""
FILES = {
    "CMakeLists.txt": CMAKE,
    "tool.c": '#include "tool.h"\nint main(void) {}\n',
    "tool.h": "",
    "table.c.txt": "",
    "table.h.txt": "extern int table;\n" * 100,
    "a.c": '#include "table.h"\n' + "extern int a;\n" * 300,
    "b.c": '#include "table.h"\n',
    ".gitignore": "build/\n",
}


def command_in(fix):
    return shlex.split(fix.split("`")[1])


@pytest.mark.parametrize(
    ("generator", "options"), [("Ninja", []), ("Ninja", ["--exact"]), ("Unix Makefiles", [])]
)
def test_doctor_names_the_command_that_generates_what_is_missing(project, generator, options):
    root = commit(project.folder / "my shop", FILES)
    run(root, "cmake", "-B", "build", "-G", generator, DATABASE)
    assert "table.c: it is not generated yet" in project.error("load", root / "build", "--strict")
    project.run("load", root / "build", *options)
    fixes = dict(project.rows("doctor", keys="path fix"))
    if generator == "Ninja":
        assert command_in(fixes["build/table.c"]) == ["ninja", "-C", f"{root}/build", "table.c", "table.h"]
        assert fixes["a.c"] == fixes["build/table.c"]
    run("/", *command_in(fixes["build/table.c"]))
    assert project.database.load().complete


def test_a_long_command_is_given_once_and_a_lost_source_gets_none(project):
    names = [f"generated_source_{number}.c" for number in range(20)]
    sources = [*names, "lost.c", "here.c"]
    rules = "rule make\n command = touch $out\n" + "".join(f"build {name}: make\n" for name in names)
    entries = [
        {"directory": str(project.folder), "file": name, "command": f"cc -c {name}"} for name in sources
    ]
    root = write(
        project.folder, {"build.ninja": rules, "here.c": "", "compile_commands.json": json.dumps(entries)}
    )
    project.run("load", root)
    fixes = dict(project.rows("doctor", keys="path fix"))
    [(path, fix)] = [(path, fix) for path, fix in fixes.items() if "`" in fix]
    assert sum(f"given for {path}," in other for other in fixes.values()) == 19
    assert fixes["lost.c"].startswith("Mend or replace")
    run("/", *command_in(fix))
    assert list(project.database.load().gaps.values()) == [1]


@pytest.mark.parametrize("build", ["build", "../beside"])
def test_a_generated_header_changes_with_its_generator_and_what_that_reads(project, monkeypatch, build):
    root = commit(project.folder / "shop", FILES)
    monkeypatch.chdir(root)
    table = FILES["table.h.txt"]
    commit(root, {"table.h.txt": table + "\n"})
    commit(root, {"table.h.txt": table, "tool.c": FILES["tool.c"] + "\n"})  # It counts once.
    commit(root, {"tool.h": "\n"})
    commit(root, {"table.c.txt": "\n"})  # The header is not made from this.
    run(root, "cmake", "-B", build, "-G", "Ninja", DATABASE)
    run(root, "ninja", "-C", build, "table.c", "table.h")
    project.run("load", build)
    assert project.rows("pch", "--by", "bytes", keys="change_rate chosen") == [(0.6, False)]
    assert project.rows("hotspots", "--by", "churn", "--external", keys="commits")[0] == 4
