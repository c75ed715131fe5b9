"""Build folders written by hand, for what real ones seldom show."""

import io
import json
import sys

import pytest

from incgraph.build.system.manifest import read_manifest
from incgraph.errors import FileError
from workshop import database

NINJA = """\
builddir = state
o = obj
rule cc
  command = cc -c $in -o $out
rule gen
  command = touch $out
  depfile = $out.d
build $o/a.o: cc a.c || gen.h
build ${o}/b.o: cc $
    b.c
# A comment is not continued $
build net/libutil.a: cc obj/a.o
build db/libutil.a: cc obj/b.o
build my$ app: cc net/libutil.a | link.ld || db/libutil.a
build gen.h: gen a.proto
"""
FILES = {
    "build.ninja": NINJA,
    "a.c": '#include "gen.h"\n',
    "b.c": "",
    "gen.h": "",
    "gen.h.d": "gen.h: a.proto imported.proto\n",
    "state/.ninja_log": "# ninja log v7\n0\t1500\t1\tobj/a.o\tab\n",
} | dict.fromkeys(["a.proto", "imported.proto", "link.ld"], "")


def load(project, files=None):
    root = project.write(FILES | (files or {}))
    outcome = project.run(
        "load", database(root, "cc -o obj/a.o -c a.c", "cc -o obj/b.o -c b.c"), "--root", root
    )
    assert outcome.status == 0, outcome.err
    return outcome.out + outcome.err


def binaries(project, name):
    return project.rows("impact", name, "--by", "binary", keys="target")


def names_of_tests(project, name):
    return project.rows("impact", name, "--by", "test", keys="test")


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_handwritten_ninja_build(project, saved):
    load(project, {name: saved(text) for name, text in FILES.items()})
    assert binaries(project, "a.c") == binaries(project, "imported.proto") == ["my app", "net/util"]
    assert (binaries(project, "b.c"), binaries(project, "link.ld")) == (["db/util"], ["my app"])
    assert project.json("impact", "a.proto")["totals"]["seconds"] == 1.5
    assert project.json("impact", "build.ninja")["totals"]["anything"]


def test_a_subninja_has_a_scope_of_its_own_and_an_include_has_not(project):
    files = {
        "build.ninja": "x = top\nsubninja sub.ninja\nbuild $x: phony\n"
        "include inc.ninja\nbuild $x$$$:: phony |@ v\n",
        "sub.ninja": "x = ${x}sub\nbuild $x | $y: phony a | b || c\n  y = own\n",
        "inc.ninja": "x = inc\n",
    }
    edges = read_manifest(str(project.write(files)), "build.ninja").edges
    assert [edge[1:5] for edge in edges] == [
        (["topsub", "own"], ["a"], ["b"], ["c"]),
        (["top"], [], [], []),
        (["inc$:"], [], [], []),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("include build.ninja\n", "include each other"),
        ("build a\n", "expected `build"),
        ("<html>\n", "not a ninja statement"),
        ("x = ab\n" + "x = $x$x\n" * 64, "a variable"),
    ],
)
def test_a_bad_manifest_is_refused_by_its_cause(project, text, cause):
    with pytest.raises(FileError, match=cause):
        read_manifest(str(project.write({"build.ninja": text})), "build.ninja")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("build.ninja", "subninja gone.ninja\n"),
        ("state/.ninja_log", "# ninja log v4\n"),
        ("CTestTestfile.cmake", "add_test(cut "),
        ("meson-info/intro-tests.json", '[{"name": "t"}]'),
        ("meson-info/intro-targets.json", "[1"),
    ],
)
def test_a_bad_file_of_the_build_is_named_and_the_includes_still_load(project, name, content):
    assert "Did not use" in load(project, {name: content})
    answer = project.json("impact", "gen.h")
    assert (answer["complete"], len(answer["rows"])) == (True, 1)
    assert "may be missing" in str(answer["notes"])
    assert "unread-build-file" in project.rows("doctor", keys="problem")


@pytest.mark.parametrize(
    ("files", "hides_tests"),
    [
        ({"state/.ninja_log": "# ninja log v4\n"}, False),
        ({"state/.ninja_log": "# ninja log v4\n", "CTestTestfile.cmake": 'add_test(t "my app")'}, False),
        ({"build.ninja": "<html>\n"}, False),
        ({"build.ninja": "<html>\n", "CTestTestfile.cmake": 'add_test(t "my app")'}, True),
        ({"CTestTestfile.cmake": "add_test(cut "}, True),
        ({"meson-info/intro-tests.json": "[1"}, True),
    ],
)
def test_only_a_bad_file_that_bears_on_tests_says_that_some_may_be_missing(project, files, hides_tests):
    assert "Did not use" in load(project, files)
    answer = project.json("impact", "a.c")
    assert ("tests_may_be_missing" in answer["totals"]) == hides_tests
    assert ("tests may be missing" in str(answer["notes"])) == hides_tests


def test_what_a_scan_for_modules_found_counts_and_the_scan_does_not(project):
    ninja = """\
build scan.dd a.map b.map: scan a.c b.c
build obj/a.o: cc a.c | a.map || scan.dd
  dyndep = scan.dd
build obj/b.o: cc b.c | b.map || scan.dd
  dyndep = scan.dd
build a: link obj/a.o
build b: link obj/b.o
"""
    found = "ninja_dyndep_version = 1\nbuild obj/a.o | a.pcm: dyndep\nbuild obj/b.o: dyndep | a.pcm\n"
    load(project, {"build.ninja": ninja, "scan.dd": found})
    assert (binaries(project, "a.c"), binaries(project, "b.c")) == (["a", "b"], ["b"])


def test_ctests_scripts_are_read_and_never_run(project):
    root = project.folder
    discovery = 'if(EXISTS "{0}")\n include("{0}")\nelse()\n add_test({1}_NOT_BUILT {1}_NOT_BUILT)\nendif()\n'
    load(
        project,
        {
            "CTestTestfile.cmake": f'execute_process(COMMAND touch {root}/ran)\nsubdirs("sub" ".")\n',
            "sub/CTestTestfile.cmake": f"""
                #[[ add_test(commented "../my app") ]]
                function(later)
                  add_test(defined "../my app")
                endfunction()
                ADD_TEST(by\\ env sh -c "run (it)")
                set_tests_properties("by env" PROPERTIES ENVIRONMENT "A=1;LIB={root}/db/libutil.a")
                include("{root}/one.cmake")
                include(../two.cmake)""",
            "one.cmake": discovery.format(f"{root}/app[1]_tests-${{CTEST_CONFIGURATION_TYPE}}.cmake", "app"),
            "two.cmake": discovery.format(f"{root}/absent.cmake", "other"),
            "app[1]_tests-Debug.cmake": f'add_test([=[Cart.Adds/"]]"]=] [==[{root}/my app]==] --filter=x)',
        },
    )
    assert (names_of_tests(project, "a.c"), names_of_tests(project, "b.c")) == (
        ['Cart.Adds/"]]"'],
        ["by env"],
    )
    notes = str(project.json("impact", "a.c", "--by", "test")["notes"])
    assert ("other lists its own tests" in notes, "app lists" in notes) == (True, False)
    assert not (root / "ran").exists()


@pytest.mark.parametrize(
    ("script", "named", "unlisted"),
    [
        ("add_future_tests()", "add_future_tests()", None),
        ("function(mine)\nadd_test(t app)\nendfunction()\nmine()", "mine()", None),
        ("include(${ELSEWHERE}/tests.cmake)", "include(${ELSEWHERE}/tests.cmake)", None),
        ("discover_tests(TEST_NAME x)", "discover_tests() without COMMAND", None),
        ('foreach(n a b)\nadd_test(t+${n} "my app")\nendforeach()', "add_test(t+${n}", [r"t\+.*"]),
    ],
)
def test_what_cannot_be_followed_in_a_ctest_script_is_named(project, script, named, unlisted):
    said = load(project, {"CTestTestfile.cmake": 'add_test([[${plain}]] "my app")\n' + script})
    assert "Tests are missing in CTestTestfile.cmake" in said
    answer = project.json("impact", "a.c", "--by", "test")
    assert answer["rows"] == [{"test": "${plain}"}]
    assert named in str(answer["notes"])
    assert "1 of its 1 known test" in str(answer["notes"])
    assert answer["totals"]["tests_may_be_missing"]
    assert answer["totals"].get("unlisted_tests") == unlisted
    assert ("unlisted-tests", "CTestTestfile.cmake") in project.rows("doctor", keys="problem path")


@pytest.mark.parametrize(
    ("template", "header", "paired"),
    [
        ("version.h.in", "#define A 1\n/* #undef B */\n", True),
        ("version.h.in", "#define C 1\n/* #undef B */\n", False),
        ("gen.h.cmake", "edited since", True),
        ("rules.cmake", "#define A 1\n/* #undef B */\n", False),
    ],
)
def test_a_template_is_paired_with_a_header_by_its_text_or_its_name(project, template, header, paired):
    ninja = f"build build.ninja: RERUN_CMAKE | {template}\nbuild a: link obj/a.o\n"
    load(project, {"build.ninja": ninja, template: "#define A @A@\n#cmakedefine B\n", "gen.h": header})
    answer = project.json("impact", template, "--sources")
    assert (len(answer["rows"]), "anything" in answer["totals"]) == (paired, not paired)


def piped(project, monkeypatch, data, *arguments):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    return project.run("impact", "-", *arguments)


def test_with_no_build_a_build_file_is_known_by_its_name(project, monkeypatch):
    project.load("a.c -> a.h")
    said = piped(project, monkeypatch, b"src/CMakeLists.txt\n").out
    assert ("Anything may rebuild" in said, "Touches" in said) == (True, False)
    assert "knows no binaries or tests" in project.error("impact", "a.h", "--by", "test")


@pytest.mark.parametrize("separator", ["\r\n", "\0"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_piped_list_may_be_saved_by_powershell(project, monkeypatch, encoding, separator):
    project.load("a.c -> größe.h", "b.c -> b.h")
    mark = "" if (encoding, separator) == ("utf-8", "\0") else "\ufeff"
    data = f"{mark}größe.h{separator}b.h{separator}".encode(encoding)
    assert len(json.loads(piped(project, monkeypatch, data, "--format", "json").out)["rows"]) == 2


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_a_piped_list_in_another_encoding_is_refused_by_its_cause(project, monkeypatch, encoding):
    project.load("a.c -> a.h")
    outcome = piped(project, monkeypatch, "a.h\r\n".encode(encoding))
    assert (outcome.status, "UTF-16" in outcome.err) == (2, True)


def test_a_graph_without_sources_has_no_share_of_them(project):
    project.load("a.h -> b.h")
    assert project.json("impact", "b.h")["notes"] == [
        "Touches 1 of 2 files (50.0%). The input names no sources."
    ]


@pytest.mark.tools
@pytest.mark.parametrize(
    ("folders", "is_older_graph"),
    [((".o/00000001", ".o/00000002"), False), (("CMakeFiles/fast.dir", "CMakeFiles/slow.dir"), True)],
)
def test_only_the_target_whose_unit_opens_a_header_is_listed(project, folders, is_older_graph):
    ninja, entries = "", []
    for target, folder in zip(["fast", "slow"], folders, strict=True):
        ninja += f"# Object build statements for EXECUTABLE target {target}\nbuild {folder}/a.o: cc a.c\n"
        command = f"cc -D{target} -c a.c -o {folder}/a.o"
        entries.append({"directory": str(project.folder), "file": "a.c", "command": command})
    code = {"a.c": '#ifdef fast\n#include "fast.h"\n#endif\n', "fast.h": ""}
    build = {"CMakeCache.txt": "", "build.ninja": ninja, "compile_commands.json": json.dumps(entries)}
    project.run("load", project.write(code | build) / "compile_commands.json", "--exact")
    if is_older_graph:
        project.cypher("MATCH (unit:Unit {graph: $graph}) REMOVE unit.target")
    assert project.rows("impact", "fast.h", "--by", "target", keys="target") == ["fast"]
