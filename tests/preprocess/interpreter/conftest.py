import pytest

from preprocess.interpreter.oracle import compilers, ours
from workshop import build


@pytest.fixture(params=["gcc", "clang"])
def cc(request):
    return request.param


@pytest.fixture
def agreed(tmp_path):
    """Loads, checks each unit against its compiler, and returns the headers that each opens."""

    def check(files, *commands, handed_over=0):
        loaded = build(tmp_path, files, *commands, exact=True)
        assert ours(loaded) == [compilers(tmp_path, command) for command in commands]
        assert f"Handed to the compiler: {handed_over} of" in loaded.notes
        assert loaded.edges == build(tmp_path, {}, *commands, exact=True, ask_compiler=True).edges
        return [
            opened - {command.split()[-1]} for opened, command in zip(ours(loaded), commands, strict=True)
        ]

    return check
