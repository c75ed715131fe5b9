"""`speedup` as a command: its goals and limits, what it refuses, and how it stops."""

import json
import os
import signal
import subprocess

import pytest

from cmake_project import START, proved, reasons
from files import write
from incgraph.optimise.prover import GroupProver
from repositories import commit
from scenario import INCGRAPH
from workshop import database, snapshot

pytestmark = pytest.mark.tools


def test_it_touches_nothing_and_a_second_run_compiles_nothing(sample, project):
    sample.reload()
    before = snapshot(sample.root)
    first, second = (project.json("speedup", "--cores", 1) for _ in range(2))
    assert snapshot(sample.root) == before
    assert first["rows"] == second["rows"]
    assert first["totals"]["compiles"] > 0 == second["totals"]["compiles"]
    assert first["totals"]["basis"] == "estimated"
    assert first["totals"]["seconds_after"] < first["totals"]["seconds_before"]
    assert set(first["rows"][0]) == {
        "target",
        "kind",
        "sources",
        "headers",
        "verdict",
        "reason",
        "saved_seconds",
    }


@pytest.mark.parametrize("cores", [2, 3, 4, 5, 9])
def test_groups_leave_a_job_for_each_core(sample, cores):
    jobs = sample.speedup(cores=cores).totals["jobs_after"]
    assert min(cores, 5) <= jobs <= max(cores, 3)


def test_groups_stay_within_memory(sample, monkeypatch):
    """Each source is made to need a fifth of the machine's memory."""
    fifth = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 5
    real = GroupProver.as_built
    monkeypatch.setattr(
        GroupProver,
        "as_built",
        lambda self, job: real(self, job)._replace(peak_bytes=fifth * len(job.sources)),
    )
    report = sample.speedup()
    assert "MB, which is too much" in reasons(report)
    assert {len(row["sources"]) for row in proved(report)} == {2}


def test_for_edits_keeps_what_is_often_edited_out_of_groups(sample):
    commit(sample.root, {".gitignore": "build\n"})
    for number in range(12):
        commit(sample.root, {"b.cpp": f'#include "shared.h"\nint b() {{ return {number}; }}\n'})
    clean, edits = sample.speedup(), sample.speedup(goal="edits")
    assert clean.totals["commits"] == 12 and "b.cpp" in proved(clean)[0]["sources"]
    assert [sorted(row["sources"]) for row in proved(edits)] == [["a.cpp", "c.cpp", "d.cpp", "main.cpp"]]
    assert edits.totals["slower_commits"] == 0
    assert edits.totals["rebuild_seconds_after"] == edits.totals["rebuild_seconds_before"]


def test_for_edits_needs_a_history(sample, project, monkeypatch):
    monkeypatch.chdir(sample.root)
    sample.reload()
    assert "git history" in project.error("speedup", "--for", "edits")


def test_the_seconds_of_a_real_build_are_used(sample):
    sample.build()
    log = sample.root / "build/.ninja_log"
    version, *steps = (line.split("\t") for line in log.read_text().splitlines())
    slow = [["0", "7000", *step[2:]] for step in steps]
    log.write_text("".join("\t".join(line) + "\n" for line in [version, *slow]))
    assert sample.speedup().totals["seconds_before"] == 5 * 7


def test_filters_leave_sources_as_they_are(sample, project):
    sample.reload()
    [sources] = project.rows(
        "speedup", "--cores", 1, "--use", "unity", "--exclude", "[ab].cpp", keys="sources"
    )
    assert sorted(sources) == ["c.cpp", "d.cpp", "main.cpp"]


def test_a_check_fails_once_an_edit_breaks_a_group_and_compiles_only_that(sample, project):
    write(sample.root, {"x.cpp": "int x;\n", "y.cpp": "int y;\n"})
    sample.append("add_library(other SHARED x.cpp y.cpp)")
    sample.speedup()
    write(sample.root, {f"{name}.cpp": f"static int n;\nint {name}() {{ return ++n; }}\n" for name in "xy"})
    assert "is stale" in project.error("speedup", "--check", sample.plan)
    sample.reload()
    checked = project.run("speedup", "--check", sample.plan, "--format", "json")
    answer = json.loads(checked.out)
    assert checked.status == 1
    assert {row["target"]: row["verdict"] for row in answer["rows"]} == {"app": "proved", "other": "rejected"}
    assert 3 <= answer["totals"]["compiles"] <= 4  # Two sources and their group, and perhaps a timed sample.


def test_a_check_that_cannot_decide_does_not_pass(sample, project):
    sample.speedup()
    write(sample.root, {"a.cpp": "int a() { return 5; }\n", "other.cmake": "set(X 1)\n"})
    sample.reload()
    assert project.run("speedup", "--check", sample.plan, "--budget", 0).status == 1
    assert "not a file that" in project.error("speedup", "--check", sample.root / "other.cmake")
    assert "No such file" in project.error("speedup", "--check", sample.root / "missing.cmake")
    project.run("load", sample.root / "build", "--root", sample.root, "--exclude", "b.cpp")
    unseen = project.run("speedup", "--check", sample.plan)
    assert unseen.status == 1 and "b.cpp" in unseen.out
    sample.write_plan("incgraph_group(foreign group1 a.cpp b.cpp)")
    assert "names no target" in project.error("speedup", "--check", sample.plan)


def test_it_refuses_a_unity_build_and_a_file_that_it_did_not_write(sample, project):
    sample.speedup()
    sample.plan.write_text(sample.plan.read_text(), "utf-8-sig", newline="\r\n")
    assert "Wrote" in sample.speedup().notes[-1]
    assert "did not write it" in project.error("speedup", "--write", sample.root / "CMakeLists.txt")
    for folder, option in (
        ("blind", "-DCMAKE_UNITY_BUILD=ON"),
        ("fast", "-DCMAKE_PROJECT_INCLUDE=speedup.cmake"),
    ):
        project.run("load", sample.configure(folder, option), "--root", sample.root)
        assert "unity build already" in project.error("speedup")


def test_an_ended_budget_leaves_a_valid_file_and_never_empties_an_older_one(sample):
    report = sample.speedup(budget=0)
    assert (report.totals["stop_reason"], report.totals["seconds_before"]) == ("the budget ended", None)
    sample.build("fast", "speedup.cmake")
    assert sample.run("app", "fast") == "33"
    sample.speedup()
    whole = sample.plan.read_text()
    write(sample.root, {"a.cpp": "int a() { return 5; }\n"})
    assert "was left as it is" in sample.speedup(budget=0).warnings[0]
    assert sample.plan.read_text() == whole


def test_ctrl_c_leaves_a_file_of_what_is_proved(sample, faulty_gcc):
    sample.options += (f"-DCMAKE_CXX_COMPILER={faulty_gcc.path}",)
    sample.reload()
    faulty_gcc.block('*" -c "*group.cxx*')  # The group is timed once it is proved.
    command = [*INCGRAPH, "speedup", "--write", sample.plan, "--cores", "1"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            faulty_gcc.wait_until_blocked()
        finally:
            process.send_signal(signal.SIGINT)
        assert b"Stopped early" in process.communicate(timeout=600)[0] and process.returncode == 130
    sample.build("fast", "speedup.cmake")
    assert (len(sample.groups("fast")), sample.run("app", "fast")) == (1, "33")


def test_measure_builds_and_tests_both_and_fails_if_a_test_is_lost(sample, project):
    sample.append("enable_testing()\nadd_test(NAME runs COMMAND app)")
    sample.append("add_test(NAME has_object COMMAND test -e CMakeFiles/app.dir/a.cpp.o)")
    sample.reload()
    before = snapshot(sample.root)
    measured = project.run("speedup", "--measure", "--cores", 1, "--format", "json")
    totals = json.loads(measured.out)["totals"]
    assert snapshot(sample.root) == before
    assert (totals["basis"], len(totals["runs_after"]), totals["tests_passed_before"]) == ("measured", 3, 2)
    assert totals["seconds_after"] in [run["seconds"] for run in totals["runs_after"]]
    assert (measured.status, totals["tests_lost"]) == (1, ["has_object"])


def test_measure_does_not_build_what_writes_into_the_checkout(sample):
    sample.append("set_target_properties(app PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/bin)")
    report = sample.speedup(measure=True)
    assert report.totals["basis"] == "estimated" and "outside its own folder" in report.warnings[0]
    assert not (sample.root / "bin/app").exists()


def test_a_source_that_does_not_compile_keeps_a_static_library_from_being_grouped(sample):
    script = "add_library(parts STATIC a.cpp b.cpp c.cpp)\nadd_executable(app main.cpp d.cpp)\n"
    write(
        sample.root, {"CMakeLists.txt": f"{START}{script}target_link_libraries(app parts)", "d.cpp": "oops"}
    )
    report = sample.speedup()
    assert not proved(report)
    assert "it does not compile: d.cpp:1" in reasons(report) and "could not be read" in reasons(report)


def test_meson_gets_a_proved_plan_and_no_file(sample, project):
    script = "project('sample', 'cpp')\nexecutable('app', 'a.cpp', 'b.cpp', 'c.cpp', 'main.cpp')\n"
    write(sample.root, {"meson.build": script})
    subprocess.run(["meson", "setup", "out"], cwd=sample.root, check=True, capture_output=True)
    project.run("load", sample.root / "out", "--root", sample.root)
    answer = project.json("speedup", "--cores", 1, "--use", "unity", "--write", sample.plan)
    assert [(row["target"], row["verdict"], len(row["sources"])) for row in answer["rows"]] == [
        ("app", "proved", 4)
    ]
    assert "Only CMake is wired" in answer["warnings"][0] and not sample.plan.exists()


def test_with_compile_commands_alone_a_group_is_not_called_proved(sample, project):
    commands = database(sample.root, "g++ -o a.o -c a.cpp", "g++ -o b.o -c b.cpp")
    project.run("load", commands, "--root", sample.root)
    assert project.rows("speedup", "--cores", 1, keys="verdict") == ["unproved"]
