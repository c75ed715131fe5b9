"""Real builds are tested with the machine's own CMake, ninja and Meson, and with the newest."""

import os

import pytest


@pytest.fixture(scope="module", params=["oldest", "newest"])
def build_tools(request, tmp_path_factory):
    """Puts those versions first on the PATH, and leaves the compilers as they are."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "newest":
            folder = tmp_path_factory.mktemp("newest")
            for name in ("cmake", "ctest", "ninja", "meson"):
                program = request.getfixturevalue("new_compilers") / name
                assert program.exists(), f"{program} is missing. .ci/run installs it."
                (folder / name).symlink_to(program)
            patch.setenv("PATH", str(folder), prepend=os.pathsep)
        yield request.param
