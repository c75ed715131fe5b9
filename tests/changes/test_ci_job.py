"""The manual's GitHub Actions job, and the annotations and SARIF that CI gets."""

import json
import os
import shlex
import subprocess

import jsonschema
import pytest
import yaml

from changes.branch import BASE, CMAKE_START, LAYERS, RANGE, UPWARDS
from manual import blocks
from repositories import commit, git
from scenario import CHECKOUT, INCGRAPH

pytestmark = pytest.mark.tools

[WORKFLOW] = blocks("docs/guide-ci.md", "yaml")
STEPS = {
    step.get("name") or step["uses"]: step for step in yaml.safe_load(WORKFLOW)["jobs"]["review"]["steps"]
}


def sarif_results(project, *command):
    """The rule, file and line of each result, once the log has been checked against the schema."""
    log = json.loads(project.run(*command, "--format", "sarif").out)
    schema = json.loads((CHECKOUT / "tests/corpora/sarif/sarif-schema-2.1.0.json").read_bytes())
    jsonschema.Draft4Validator(schema).validate(log)
    assert log["$schema"] == schema["id"]
    found = []
    for result in log["runs"][0]["results"]:
        place = result["locations"][0]["physicalLocation"]
        found.append((result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"]))
    return found


def test_actionlint_accepts_the_job():
    done = subprocess.run(["actionlint", "-"], input=WORKFLOW, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_job_checks_out_the_commit_whose_lines_are_annotated():
    options = STEPS["actions/checkout@v5"]["with"]
    assert (options["ref"], options["fetch-depth"]) == ("${{ github.event.pull_request.head.sha }}", 0)


def test_the_job_finds_only_its_own_comment():
    variables = STEPS["Post it"]["env"]
    ours = variables["MARK"] + "\nAll sources expand to…"
    authors_and_bodies = [("Bot", "Coverage: 80%"), ("Bot", ours), ("User", ours), ("Bot", "Quoting " + ours)]
    comments = [
        {"id": number, "user": {"type": author}, "body": body}
        for number, (author, body) in enumerate(authors_and_bodies)
    ]
    found = subprocess.check_output(
        ["jq", variables["OURS"]], input=json.dumps(comments), env=os.environ | variables, text=True
    )
    assert found == "1\n"


def test_the_job_runs_on_a_project_without_rules(project, branch):
    plan = CMAKE_START + "add_library(x a.c)\n"
    base = {"CMakeLists.txt": plan, "a.c": "", "big.h": BASE["big.h"]}
    git(commit(branch.folder, base), "checkout", "-qb", "topic")
    commit(branch.folder, {"a.c": '#include "big.h"\n'})
    summary = project.folder / "summary.md"

    def run(step):
        script = f'incgraph() {{ {shlex.join(INCGRAPH)} "$@"; }}\n' + STEPS[step]["run"]
        variables = os.environ | {"RANGE": RANGE, "GITHUB_STEP_SUMMARY": str(summary)}
        return subprocess.run(["bash", "-ec", script], env=variables, capture_output=True, text=True)

    steps = ["Load", "Write the comment", "Bound the growth", "Check the rules"]
    assert [run(step).returncode for step in steps] == [0, 0, 1, 0]
    assert "| added | a.c:1 | big.h |" in summary.read_text()


def test_every_format_says_that_the_list_of_tests_may_be_incomplete(project, branch):
    plan = CMAKE_START + "enable_testing()\nadd_executable(x a.c)\nadd_test(NAME smoke COMMAND x)\n"
    branch.make_with_cmake({"a.c": "\n"}, {"CMakeLists.txt": plan, "a.c": ""})
    assert "may be incomplete" not in project.run("review", RANGE).out
    commit(branch.folder, {"cases.txt": ""})
    warning = "The list of tests may be incomplete, since nothing in the graph accounts for cases.txt."
    for format in ("table", "json", "markdown", "sarif", "github"):
        assert warning in project.run("review", RANGE, "--format", format).out
    assert warning in project.run("review", RANGE, "--format", "csv").err
    assert branch.review()["totals"]["tests_may_be_missing"]


def test_the_errors_on_growth_are_among_the_ten_that_github_shows(project, branch):
    headers = {f"low/{number}.h": '#include "ui/view.h"\n' for number in range(12)}
    change = headers | {"app/alone.c": "".join(f'#include "{name}"\n' for name in headers) + " " * 999}
    rules = '[[rule]]\nname = "r"\ntype = "forbidden"\nfrom = "low/"\nto = "ui/"\n'
    branch.make(change, base=BASE | {"incgraph.toml": rules})
    printed = project.run("review", RANGE, "--max-growth=1", "--max-heavier=1", "--format=github").out
    errors = [line for line in printed.splitlines() if line.startswith("::error")]
    assert (len(errors), "max-growth" in errors[0], "max-heavier" in errors[1]) == (14, True, True)


def test_a_removed_line_is_noted_on_the_file_that_the_head_has(project, branch):
    base = BASE | {"app/alone.c": '#include "gone.h"\n#include "old.h"\n', "gone.h": '#include "leaf.h"\n'}
    base |= {"old.h": "int old;\n" * 20 + '#include "big.h"\n'}
    change = {"app/alone.c": '#include "new.h"\n', "gone.h": None, "old.h": None, "new.h": "int old;\n" * 20}
    branch.make(change, "--exact", base=base)
    assert sorted(sarif_results(project, "review", RANGE)) == [
        ("include-removed", "app/alone.c", 1),
        ("include-removed", "new.h", 1),
    ]


def test_sarif_names_only_files_of_the_repository(project, branch):
    """GCC reads stdc-predef.h into every unit, and `*.h` matches it."""
    branch.compiler = "gcc"
    rules = LAYERS + '[[rule]]\nname = "narrow"\ntype = "budget"\nfiles = "*.h"\nmax_sources = 3\n'
    branch.make(UPWARDS | {"new.c": "\n"}, "--exact", "--system", base=BASE | {"incgraph.toml": rules})
    violations = [("tiers, strict", "leaf.h", 1), ("narrow", "incgraph.toml", 1)]
    assert sarif_results(project, "check") == violations
    assert sarif_results(project, "review", RANGE, "--max-growth=0") == [
        ("max-growth", "new.c", 1),
        *violations,
        ("include-added", "leaf.h", 1),
    ]
