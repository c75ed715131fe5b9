"""Which tests a change selects, and what CTest and Meson then run with the manual's recipes."""

import io
import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from build_model.system.programs import DATABASE, run
from manual import blocks
from repositories import commit, git
from scenario import INCGRAPH, pick
from workshop import database

MAIN = "int main(void) { return 0; }\n"
ODD_NAMES = ["-a (b+c)", 'it\'s "$HOME" `id`', "größe|x\\y*", "semi;colon"]
FILES = {
    ".gitignore": "build/\n",
    "odd.c": MAIN,
    "reader.c": MAIN,
    "untested.c": MAIN,
    "README.md": "",
} | {
    f"data/{folder}/old.txt": folder for folder in ("apart", "joined", "relative", "my env", "work", "work2")
}
CMAKE = """
cmake_minimum_required(VERSION 3.20)
project(shop C)
enable_testing()
foreach(name odd reader untested)
  add_executable(${name} ${name}.c)
endforeach()
set(data ${CMAKE_SOURCE_DIR}/data)
add_test(NAME apart COMMAND reader --inputdir ${data}/apart)
add_test(NAME joined COMMAND reader --cases=${data}/joined/)
add_test(NAME relative COMMAND reader ../data/relative)
add_test(NAME env COMMAND reader)
set_tests_properties(env PROPERTIES ENVIRONMENT "A=1;CASES=/nowhere:${data}/my env")
add_test(NAME work COMMAND reader WORKING_DIRECTORY ${data}/work)
""" + "".join(f"add_test(NAME [[{name}]] COMMAND odd)\n" for name in ODD_NAMES)
MESON = """
project('shop', 'c')
odd = executable('odd', 'odd.c')
reader = executable('reader', 'reader.c')
executable('untested', 'untested.c')
data = meson.current_source_dir() / 'data'
test('apart', reader, args: ['--inputdir', data / 'apart'])
test('joined', reader, args: ['--cases=' + data / 'joined/'])
test('relative', reader, args: ['../data/relative'])
test('env', reader, env: {'CASES': '/nowhere:' + data / 'my env'})
test('work', reader, workdir: data / 'work')
""" + "".join(f"test('''{name}''', odd)\n" for name in ODD_NAMES)
SYSTEMS = {
    "ctest": ({"CMakeLists.txt": CMAKE}, ["cmake", "-B", "build", "-G", "Ninja", DATABASE]),
    "meson": ({"meson.build": MESON}, ["meson", "setup", "build"]),
}
ALL_TESTS = sorted(["apart", "joined", "relative", "env", "work", *ODD_NAMES])


def run_recipe(root, runner):
    """The exit status of the manual's lines for that runner, and the tests that they ran."""
    [recipe] = [block for block in blocks("docs/build.md", "sh") if f"--select {runner}" in block]
    log = root / (
        "build/meson-logs/testlog.json" if runner == "meson" else "build/Testing/Temporary/LastTest.log"
    )
    log.unlink(missing_ok=True)
    script = f'incgraph() {{ {shlex.join(INCGRAPH)} "$@"; }}\n{recipe}'
    status = subprocess.run(["sh", "-c", script], cwd=root, capture_output=True).returncode
    logged = log.read_text() if log.exists() else ""
    if runner == "meson":
        names = [json.loads(line)["name"].removeprefix("shop:") for line in logged.splitlines()]
    else:
        names = re.findall(r"^\d+/\d+ Testing: (.*)", logged, re.MULTILINE)
    return status, sorted(names)


@pytest.mark.tools
@pytest.mark.parametrize("runner", SYSTEMS)
def test_the_manuals_recipe_runs_the_affected_tests(project, build_tools, runner, monkeypatch):
    files, configure = SYSTEMS[runner]
    root = commit(project.folder, FILES | files)
    monkeypatch.chdir(root)
    run(root, *configure)

    def after(change):
        git(root, "update-ref", "refs/remotes/origin/main", "HEAD")
        commit(root, change)
        run(root, "ninja", "-C", "build")
        project.run("load", "build", "--root", root)
        return run_recipe(root, runner)

    assert after({"odd.c": MAIN + "\n"}) == (0, sorted(ODD_NAMES))
    for name in ("apart", "joined", "relative", "my env", "work"):
        answer = project.json("impact", f"data/{name}/old.txt", "--by", "test")
        assert pick(answer["rows"], "test") == [name.removeprefix("my ")]
        assert "tests_may_be_missing" not in answer["totals"]
    shutil.rmtree(root / "data/joined")
    edited_and_new = {"data/apart/old.txt": "edited", "data/work/deep/new.txt": ""}
    assert after(edited_and_new) == (0, ["apart", "joined", "work"])
    assert after({"untested.c": MAIN + "\n"}) == (0, [])
    assert after({"data/work2/old.txt": "edited"}) == (0, ALL_TESTS)
    assert project.graph.review("origin/main...HEAD").totals["tests_may_be_missing"]

    project.write({"data/relative/untracked.txt": ""})
    assert project.rows("impact", "--git", "HEAD", "--select", runner, keys="test") == ["relative"]
    git(root, "update-ref", "-d", "refs/remotes/origin/main")
    assert run_recipe(root, runner) == (2, [])


NINJA = """\
build a.o: cc ../a.c
build b.o: cc ../b.c
build c.o: cc ../c.c
build bin/a: link a.o c.o
build plugins/libb.so: link b.o
build made/cases.txt: gen ../cases.def
build build.ninja: configure ../rules.txt
"""
CODE = {"a.c": '#include "near.h"\n', "near.h": '#include "far.h"\n', "far.h": "", "b.c": "", "c.c": ""}


@pytest.fixture
def load(project, monkeypatch):
    """Loads a build whose CTest script is given, or whose Meson tests are."""

    def with_tests(script="add_test(a bin/a)", *options, meson=(), ninja=NINJA):
        tests = {"build/CTestTestfile.cmake": script}
        if meson:
            listed = [{"name": name, "cmd": ["bin/a"]} for name in meson]
            tests = {"build/meson-info/intro-tests.json": json.dumps(listed)}
        others = dict.fromkeys(["cases.def", "rules.txt", "README.md", "data/x.txt"], "")
        root = project.write(CODE | others | tests | {"build/build.ninja": ninja})
        monkeypatch.chdir(root)
        commands = database(root / "build", *(f"cc -o {name}.o -c ../{name}.c" for name in "abc"))
        outcome = project.run("load", commands, "--root", root, *options)
        assert outcome.status == 0, outcome.err

    return with_tests


def affected(project, *changed):
    """The tests of `--by test`, and whether some may be missing."""
    answer = project.graph.impact(changed=changed, by="test")
    return pick(answer.rows, "test"), answer.totals.get("tests_may_be_missing", False)


def why_all(project, *arguments):
    outcome = project.run("impact", *arguments, "--select", "ctest")
    assert (outcome.status, outcome.out) == (0, ".*\n")
    return outcome.err


def test_a_folder_may_be_named_in_many_ways(project, load):
    root = project.write({"build/CTestTestfile.cmake": ""})
    (root / "build/linked").symlink_to("../data")
    load(f"""
        add_test(glob sh -c "bin/a ../data/*.txt")
        add_test(link bin/a linked)
        add_test(option bin/a -d{root}/data)
        add_test(twice bin/a ../data)
        add_test(plugins bin/a --plugins plugins)
        add_test(made bin/a made)
        subdirs(sub)""")
    project.write({"build/sub/CTestTestfile.cmake": "add_test(twice ../bin/a)"})
    project.run("load", "--again")
    assert affected(project, "data/x.txt") == (["glob", "link", "option", "twice"], False)
    assert affected(project, "b.c") == (["plugins"], False)
    assert affected(project, "cases.def") == (["made"], False)


def test_a_folder_accounts_for_neither_code_nor_the_whole_project(project, load):
    load("""
        add_test(data bin/a ../data)
        add_test(top bin/a)
        set_tests_properties(top PROPERTIES WORKING_DIRECTORY ..)""")
    assert affected(project, "data/gone.txt") == (["data", "top"], False)
    assert affected(project, "data/gone.h") == (["data", "top"], True)
    assert affected(project, "README.md") == (["top"], True)
    notes = project.json("impact", "README.md", "--by", "test")["notes"]
    assert "The list of tests may be incomplete, since nothing in the graph accounts for README.md." in notes
    assert "no file of graph" in project.error("impact", "misspelt.txt", "--by", "test")


def test_a_file_is_not_taken_for_an_input_whose_path_ends_the_same(project, load):
    project.write({"x.txt": ""})
    load("add_test(a bin/a ../data/x.txt)")
    assert affected(project, "x.txt") == ([], True)


def test_a_test_is_affected_with_the_set_up_of_its_fixture(project, load):
    load("""
        add_test(setup plugins/libb.so)
        add_test(user bin/a)
        add_test(other bin/a)
        set_tests_properties(setup PROPERTIES FIXTURES_SETUP db)
        set_tests_properties(user PROPERTIES FIXTURES_REQUIRED "net;db")""")
    assert affected(project, "b.c") == (["setup", "user"], False)


def test_a_graph_without_the_tests_folders_does_not_claim_a_whole_list(project, load):
    load()
    assert affected(project, "a.c") == (["a"], False)
    project.cypher("MATCH (test:Test {graph: $graph}) REMOVE test.folders")
    assert affected(project, "a.c") == (["a"], True)
    assert "an older incgraph" in why_all(project, "a.c")


@pytest.mark.parametrize("by", [None, "dir", "target", "binary", "test"])
def test_depth_hides_no_test_or_binary(project, load, by):
    load()
    answer = project.graph.impact("far.h", depth=1, by=by)
    assert (answer.totals["files"], answer.totals["binaries"], answer.totals["tests"]) == (1, 1, 1)
    if by in ("binary", "test"):
        assert answer.rows == project.graph.impact("far.h", by=by).rows


def test_a_filter_hides_no_test_in_silence(project, load):
    load()
    for excluded, tests, may_be_missing in (("a.c", [], True), ("b.c", ["a"], False)):
        answer = project.json("impact", "far.h", "--by", "test", "--exclude", excluded)
        assert pick(answer["rows"], "test") == tests
        assert ("tests_may_be_missing" in answer["totals"]) == may_be_missing


@pytest.mark.tools
def test_a_source_that_git_does_not_track_selects_all_tests(project, load):
    load()
    commit(project.folder, {".gitignore": "build/", "c.c": None})
    load()
    assert "git does not track c.c" in why_all(project, "--git", "HEAD")
    for answer in (project.json("review", "HEAD"), project.json("impact", "--git", "HEAD")):
        assert "sources that git does not track: c.c" in str(answer["warnings"])
        assert answer["totals"]["tests_may_be_missing"]
    assert project.run("impact", "--git", "HEAD -- b.c", "--select", "ctest").out == "^$\n"
    git(project.folder, "add", "-N", "c.c")
    assert project.run("impact", "--git", "HEAD", "--select", "ctest").out == "^(a)$\n"


def test_a_module_that_no_test_names_selects_all_tests(project, load):
    as_module = NINJA.replace("link b.o", "C_MODULE_LIBRARY_LINKER__b_ b.o")
    load(ninja=as_module)
    assert "any test may load a module that none names" in why_all(project, "b.c")
    assert affected(project, "a.c") == (["a"], False)
    for argument in ("plugins", "plugins/libb.so"):
        load(f"add_test(a bin/a {argument})", ninja=as_module)
        assert affected(project, "b.c") == (["a"], False)


def test_a_test_of_no_known_program_is_selected_for_any_change(project, load):
    load("add_test(a bin/a)\nadd_test(script sh -c true)")
    assert project.run("impact", "b.c", "--select", "ctest").out == "^(script)$\n"


def test_no_option_shortens_the_selection(project, load):
    load("add_test(a bin/a)\nadd_test(b bin/a)")
    options = ["--depth", 1, "--limit", 1, "--sources", "--exclude", "*.md", "--exclude", "a.c"]
    outcome = project.run("impact", "far.h", "README.md", "--select", "ctest", *options)
    assert outcome.out == "^(a|b)$\n"
    assert "Left out by --only or --exclude: README.md" in outcome.err
    filtered = project.database.graph(project.name, exclude=["*.md"])
    assert filtered.impact(changed=["README.md"]).totals["tests_may_be_missing"]


@pytest.mark.parametrize("options", [["--graph", "absent"], ["--by", "dir"], ["--git", "no-such-commit"]])
def test_a_failure_selects_all_tests_for_a_script_that_ignores_the_status(project, load, options):
    load()
    outcome = project.run("impact", "a.c", "--select", "ctest", *options)
    assert (outcome.status, outcome.out, outcome.err[:6]) == (2, ".*\n", "error:")


def test_any_doubt_selects_all_tests(project, load, monkeypatch):
    load()
    assert "accounts for README.md" in why_all(project, "README.md")
    assert "the build system reads rules.txt" in why_all(project, "rules.txt")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    assert "list of changed files is empty" in why_all(project, "-")
    assert project.json("impact", "a.c", "--select", "meson")["totals"] == {
        "selection": ":",
        "all_tests": True,
    }
    project.write({"b.c": '#include "far.h"\n#include "missing.h"\n#include MACRO\n'})
    assert "stale" in why_all(project, "far.h")
    project.run("load", "--again")
    assert "incomplete" in why_all(project, "far.h")
    load("add_test(a bin/a)", "--exclude", "c.c")
    assert "compiles c.c, which the load left out" in why_all(project, "far.h")
    load("add_test(a bin/a)\nadd_future_tests()")
    assert "could not list them all" in why_all(project, "a.c")
    project.load("a.c -> a.h")
    assert "knows no tests" in why_all(project, "a.h")


@pytest.mark.parametrize("names", [["case[1]"], ["two\nlines"], [f"{n:01000}" for n in range(100)]])
def test_names_that_meson_cannot_be_given_select_all_tests(project, load, names):
    load(meson=names)
    assert project.run("impact", "a.c", "--select", "meson").out == ":\n"


@pytest.mark.tools
@pytest.mark.parametrize(
    ("stem", "fitting", "too_many"),
    [("plain_name_", 1350, 1450), ("a.b+c.d/", 590, 640), ("new\nline", 990, 1150)],
)
def test_ctest_takes_the_longest_selection(project, load, build_tools, stem, fitting, too_many):
    def load_tests(count):
        tests = "".join(f"add_test([[{stem}{number:04}]] bin/a)\n" for number in range(count))
        load(tests + "add_test(other plugins/libb.so)")

    load_tests(fitting)
    regex = project.graph.impact("a.c", select="ctest").totals["selection"]
    assert f"Total Tests: {fitting}\n" in run(
        project.folder, "ctest", "--test-dir", "build", "-N", "-R", regex
    )
    load_tests(too_many)
    assert "too long" in why_all(project, "a.c")
