import pytest


@pytest.fixture
def home(project, monkeypatch):
    """A folder for one project, which the user stands in."""
    folder = project.folder / "shop"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder
