import pytest

from changes.history.past import Past


@pytest.fixture
def past(project, monkeypatch):
    made = Past(project)
    made.folder.mkdir()
    monkeypatch.chdir(made.folder)
    return made


@pytest.fixture
def branch(past):
    """So that `clone` clones this repository."""
    return past
