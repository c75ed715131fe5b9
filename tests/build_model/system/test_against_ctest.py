"""Tests that their program lists. What `impact --by test` says is compared with CTest's own list."""

import json
import os

import pytest

from build_model.system.programs import DATABASE, newest_only, run
from scenario import pick

pytestmark = [pytest.mark.tools, pytest.mark.usefixtures("build_tools")]

# It answers as a GoogleTest program does when it is asked for its tests.
LISTER = '#include <stdio.h>\nint main(void) { return puts("Cart.\\n  Adds\\n  Drops") < 0; }\n'
CODE = {"lister.c": LISTER, "other.c": "int main(void) { return 0; }\n"}
CMAKE = """
cmake_minimum_required(VERSION 3.20)
project(shop C)
enable_testing()
include(GoogleTest)
add_executable(lister lister.c)
set_target_properties(lister PROPERTIES OUTPUT_NAME "the lister")
add_executable(other other.c)
add_test(NAME plain COMMAND other)
"""
GENERATORS = ["Ninja", "Ninja Multi-Config"]


def configure(project, generator, declaration):
    root = project.write(CODE | {"CMakeLists.txt": CMAKE + declaration})
    run(root, "cmake", "-B", "out", "-G", generator, DATABASE)
    return root


def ctests(root, *options):
    listed = run(root, "ctest", "--test-dir", "out", "-C", "Debug", "--show-only=json-v1", *options)
    return sorted(pick(json.loads(listed)["tests"], "name"))


def impact(project, changed):
    project.run("load", project.folder / "out", "--root", project.folder)
    return project.json("impact", changed, "--by", "test")


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize("mode", ["POST_BUILD", "PRE_TEST"])
def test_googletests_discovery_before_and_after_the_program_has_listed(project, generator, mode):
    root = configure(project, generator, f"gtest_discover_tests(lister DISCOVERY_MODE {mode})")
    before = impact(project, "lister.c")
    assert (before["rows"], before["totals"]["unlisted_tests"]) == ([], [".*"])
    assert "lister lists its own tests, and has not done so yet" in str(before["notes"])
    run(root, "cmake", "--build", "out")
    listed = ctests(root, "-E", "plain")
    after = impact(project, "lister.c")
    assert pick(after["rows"], "test") == listed == ["Cart.Adds", "Cart.Drops"]
    assert "tests_may_be_missing" not in after["totals"]


def test_a_list_of_tests_that_is_older_than_its_program_may_lack_some(project):
    root = configure(project, "Ninja", "gtest_discover_tests(lister DISCOVERY_MODE PRE_TEST)")
    run(root, "cmake", "--build", "out")
    listed = ctests(root, "-E", "plain")
    [listing] = (root / "out").glob("lister*_tests.cmake")
    os.utime(listing, (0, 0))
    answer = impact(project, "lister.c")
    assert (pick(answer["rows"], "test"), answer["totals"]["unlisted_tests"]) == (listed, [".*"])
    assert "was linked again since" in str(answer["notes"])


@newest_only  # CMake has had discover_tests() since 4.4.
@pytest.mark.parametrize("generator", GENERATORS)
def test_discover_tests_is_tied_to_its_program_by_a_pattern(project, generator):
    declaration = r"""discover_tests(COMMAND lister DISCOVERY_ARGS --list DISCOVERY_MATCH "^  (.+)$"
                                     TEST_NAME "c++ (\\1)" TEST_ARGS "\\1")"""
    root = configure(project, generator, declaration)
    run(root, "cmake", "--build", "out")
    for changed, expected in [("lister.c", ["c++ (Adds)", "c++ (Drops)"]), ("other.c", ["plain"])]:
        answer = impact(project, changed)
        [pattern] = answer["totals"].get("unlisted_tests") or pick(answer["rows"], "test")
        assert ctests(root, "-R", pattern) == expected
        assert project.run("impact", changed, "--select", "ctest").out == ".*\n"
        assert "of its 1 known test" in str(answer["notes"])
        assert ("Also affects" in str(answer["notes"])) == (changed == "lister.c")
    assert project.graph.query("tests", {"paths": ["lister.c"]}).rows[0]["runs"] == ["lister"]
