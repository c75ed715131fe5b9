"""Each way to link is a target of one project. The plan must leave every program's output the same."""

import pytest

from cmake_project import START, CMakeProject, proved

pytestmark = pytest.mark.tools


def says(word):
    return f'#include <stdio.h>\nstatic int said_{word} = puts("{word}");\n'


def prints(expression, declarations):
    return f'#include <stdio.h>\n{declarations};\nint main() {{ printf("%d", {expression}); }}\n'


FILES = {
    "one.cpp": "int one() { return 1; }\n",
    "two.cpp": "int two() { return 2; }\n",
    "loud.cpp": says("loud"),
    "louder.cpp": says("louder"),
    "sum.cpp": prints("one() + two()", "int one(), two()"),
    "only_one.cpp": prints("one()", "int one()"),
    "unlinkable.cpp": "int nowhere();\nint unlinkable() { return nowhere(); }\n",
    "ping.cpp": says("ping") + "int pong();\nint one() { return pong(); }\n",
    "pong.cpp": says("pong") + "int two();\nint pong() { return two(); }\n",
    "real.cpp": 'extern "C" int value() { return 1; }\n',
    "caller.cpp": 'extern "C" int value();\nint one() { return value(); }\n',
    "wrapper.cpp": prints("one()", 'extern "C" int __wrap_value() { return 7; }\nint one()'),
    "replacer.cpp": prints("one()", 'extern "C" int value() { return 7; }\nint one()'),
    "optional.cpp": 'extern "C" double cbrt(double) __attribute__((weak));\n',
    "needs.cpp": 'extern "C" double cbrt(double);\nvolatile double x = 8;\nint one() { return cbrt(x); }\n',
    "inner/CMakeLists.txt": "target_sources(from_subfolder PRIVATE three.cpp four.cpp)\n",
    "inner/three.cpp": says("three"),
    "inner/four.cpp": says("four"),
    "own.h": "#define OWN 1\n",
}
# The CMake code for each program, whose name stands for `@`. `library` makes `@_lib` and links it.
PROGRAMS = {
    "objects": "add_library(@_lib OBJECT loud.cpp one.cpp two.cpp louder.cpp)\n"
    "add_executable(@ sum.cpp $<TARGET_OBJECTS:@_lib>)\n"
    "add_library(@_too SHARED $<TARGET_OBJECTS:@_lib>)",
    "filtered_objects": "add_library(@_lib OBJECT one.cpp two.cpp)\n"
    'add_executable(@ sum.cpp "$<FILTER:$<TARGET_OBJECTS:@_lib>,INCLUDE,one|two>")',
    "shared": "library(@ sum.cpp SHARED loud.cpp one.cpp two.cpp louder.cpp)",
    "cycle": "library(@ only_one.cpp STATIC ping.cpp two.cpp loud.cpp)\nadd_library(@_back STATIC pong.cpp)\n"
    "target_link_libraries(@_lib @_back)\ntarget_link_libraries(@_back @_lib)",
    "whole": "add_library(@_lib STATIC loud.cpp louder.cpp one.cpp two.cpp)\nadd_executable(@ only_one.cpp)\n"
    "target_link_libraries(@ -Wl,--whole-archive @_lib -Wl,--no-whole-archive)",
    "after_whole": "add_library(@_whole STATIC two.cpp)\nadd_library(@_lib STATIC one.cpp unlinkable.cpp)\n"
    "add_executable(@ only_one.cpp)\n"
    'target_link_libraries(@ "$<LINK_LIBRARY:WHOLE_ARCHIVE,@_whole>" @_lib)',
    "other_suffix": "library(@ only_one.cpp STATIC one.cpp unlinkable.cpp)\n"
    "set_target_properties(@_lib PROPERTIES SUFFIX .archive)",
    "by_file_name": "add_library(@_lib STATIC one.cpp unlinkable.cpp)\nadd_executable(@ only_one.cpp)\n"
    "target_link_libraries(@ -L. -l:lib@_lib.a)\nadd_dependencies(@ @_lib)",
    "wrapped": "add_executable(@ real.cpp caller.cpp wrapper.cpp)\n"
    "target_link_options(@ PRIVATE -Wl,--wrap=value)",
    "replaced": "library(@ replacer.cpp SHARED real.cpp caller.cpp)\n"
    "target_compile_options(@_lib PRIVATE -O2 -fno-semantic-interposition)",
    "weakened": "add_executable(@ optional.cpp needs.cpp only_one.cpp)\n"
    "target_link_options(@ PRIVATE -static)",
    "lto": "add_executable(@ loud.cpp louder.cpp one.cpp two.cpp sum.cpp)\n"
    "target_compile_options(@ PRIVATE -O2 -flto)",
    "from_subfolder": "add_executable(@ one.cpp only_one.cpp)\nadd_subdirectory(inner)",
    "own_header": "add_executable(@ one.cpp two.cpp sum.cpp)\ntarget_precompile_headers(@ PRIVATE own.h)",
}
GROUPED = {"objects_lib", "shared_lib", "whole_lib", "lto", "from_subfolder", "own_header"}
SCRIPT = """
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wno-unused-variable -Werror)
function(library program main)
  add_library(${program}_lib ${ARGN})
  add_executable(${program} ${main})
  target_link_libraries(${program} ${program}_lib)
endfunction()
""" + "".join(code.replace("@", name) + "\n" for name, code in PROGRAMS.items())


@pytest.mark.usefixtures("own_cache")
def test_the_plan_leaves_each_program_the_same(project):
    files = FILES | {"CMakeLists.txt": START + SCRIPT}
    sample = CMakeProject(project.folder / "links", files, "-GNinja")
    sample.build()
    graph = sample.load(project.database, project.name)
    found = graph.speedup(write=sample.plan, use="unity", cores=1)
    sample.build("fast", "speedup.cmake", check=False)
    plain, fast = ({name: sample.run(name, folder) for name in PROGRAMS} for folder in ("build", "fast"))
    assert {name: (plain[name], fast[name]) for name in PROGRAMS if plain[name] != fast[name]} == {}
    assert {row["target"] for row in proved(found)} >= GROUPED
