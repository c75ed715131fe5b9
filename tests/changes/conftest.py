import pytest

from changes.branch import Branch
from repositories import git


@pytest.fixture
def branch(project, monkeypatch):
    made = Branch(project)
    made.folder.mkdir()
    monkeypatch.chdir(made.folder)
    return made


@pytest.fixture
def clone(branch, monkeypatch):
    """A function that clones the branch's repository, and goes on in the clone with a graph of it."""

    def make(*options):
        origin, folder = branch.folder, branch.folder.with_name("clone")
        git(origin, "config", "uploadpack.allowFilter", "true")
        git(origin, "clone", *options, origin.as_uri(), folder)
        monkeypatch.chdir(folder)
        branch.folder = folder
        branch.load()
        return origin

    return make
