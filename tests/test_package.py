"""The package does its main job away from the checkout, however it was installed."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from scenario import CHECKOUT, EXAMPLE
from workshop import database

pytestmark = pytest.mark.tools


def run(*command, cwd=None):
    done = subprocess.run([*map(str, command)], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", CHECKOUT, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, clone)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def test_the_wheel_holds_every_file_of_the_package(clone, wheel):
    tracked = run("git", "ls-files", "loader", "queries", cwd=clone).splitlines()
    expected = {
        path.removeprefix("loader/") if path.startswith("loader/") else f"incgraph/{path}" for path in tracked
    }
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if name.startswith("incgraph/") and name[-1] != "/"}
    [built] = shipped - expected
    assert (expected <= shipped, "/native_machine." in built) == (True, True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_loads_and_answers(project, clone, wheel, environment, origin, monkeypatch):
    run(environment / "pip", "uninstall", "--yes", "incgraph")
    source = wheel if origin == "wheel" else f"git+{clone.as_uri()}"
    with monkeypatch.context() as patch:  # From git, as on a machine with no compiler.
        patch.setenv("CC", "false")
        patch.setenv("CXX", "false")
        pip = [environment / "pip", "install", "--no-compile", "--no-cache-dir" if origin == "git" else "-q"]
        run(*pip, "-c", clone / "constraints.txt", source)
    assert len([*environment.parent.rglob("native_machine.*.so")]) == (origin == "wheel")
    folder = shutil.copytree(EXAMPLE, project.folder / "weather")
    run(environment / "incgraph", "load", ".", cwd=folder)
    answer = json.loads(run(environment / "incgraph", "impact", "display.h", "--format", "json", cwd=folder))
    assert [row["path"] for row in answer["rows"]] == ["src/app/main.cpp", "src/ui/display.cpp"]
    run(environment / "incgraph", "report", "page.html", cwd=folder)
    assert "reading.h" in (folder / "page.html").read_text("utf-8")
    database(folder, "g++ -Iinclude -c src/app/main.cpp")
    assert "Handed to the compiler: 0 of 1" in run(
        environment / "incgraph", "load", "compile_commands.json", "--exact", cwd=folder
    )
