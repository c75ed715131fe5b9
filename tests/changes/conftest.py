import pytest

from changes.branch import Branch


@pytest.fixture
def branch(project, monkeypatch):
    made = Branch(project)
    made.folder.mkdir()
    monkeypatch.chdir(made.folder)
    return made
