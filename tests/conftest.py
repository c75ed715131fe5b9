"""One real Neo4j for the whole run, in a home of its own. Each test gets a graph name of its own."""

import os
import uuid
from pathlib import Path

import pytest

import incgraph
from incgraph.server import ManagedServer
from scenario import CHECKOUT, Project
from time_limit import pytest_runtest_call  # noqa: F401 (pytest finds the hook here)


@pytest.fixture(scope="session", autouse=True)
def server_home(tmp_path_factory):
    """Keeps every test away from the developer's own settings and server.

    With INCGRAPH_TEST_HOME, the server lives there and stays running, so that the next run starts at once.
    """
    kept = os.environ.get("INCGRAPH_TEST_HOME")
    home = Path(kept) if kept else tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [*os.environ]:
            if name.startswith("NEO4J_") or name in ("INCGRAPH_GRAPH", "INCGRAPH_QUERIES"):
                patch.delenv(name)
        patch.setenv("INCGRAPH_HOME", str(home))
        # No test server lives long enough to repay the optimising compiler, whose code cache it keeps.
        patch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m")
        yield home
        if not kept:
            ManagedServer(home).stop()


@pytest.fixture(scope="session")
def endpoint(server_home):
    return ManagedServer(server_home).start()


@pytest.fixture(scope="session")
def database(endpoint):
    with incgraph.connect(endpoint) as opened:
        yield opened


@pytest.fixture
def project(database, tmp_path, monkeypatch, capsys):
    name = f"test-{uuid.uuid4().hex[:8]}"
    monkeypatch.setenv("INCGRAPH_GRAPH", name)
    return Project(database, name, tmp_path, capsys)


@pytest.fixture(scope="session")
def new_compilers():
    """A folder with the newest Clang, GCC, CMake, ninja and Meson. libc++ is installed beside it."""
    folder = Path(os.environ.get("INCGRAPH_TEST_COMPILERS", CHECKOUT / "build/newest/bin"))
    if not (folder / "clang++").exists():
        pytest.fail(f"{folder} has no clang++. .ci/run installs one; or set INCGRAPH_TEST_COMPILERS.")
    return folder


@pytest.fixture(scope="module", params=["oldest", "newest"])
def build_tools(request, tmp_path_factory):
    """Puts the machine's own CMake, ninja and Meson first on the PATH, or the newest. The compilers stay."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "newest":
            folder = tmp_path_factory.mktemp("newest")
            for name in ("cmake", "ctest", "ninja", "meson"):
                program = request.getfixturevalue("new_compilers") / name
                assert program.exists(), f"{program} is missing. .ci/run installs it."
                (folder / name).symlink_to(program)
            patch.setenv("PATH", str(folder), prepend=os.pathsep)
        yield request.param
