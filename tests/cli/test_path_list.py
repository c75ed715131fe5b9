"""What git prints is read by `impact -` as the changed paths, or is refused."""

import subprocess

import pytest

from incgraph.cli.path_list import parse_path_list
from incgraph.errors import InputError
from repositories import commit, git

QUOTED = 'grö\t"ße".h'


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    """Gives the output of a git command, in a repository with a staged change of every kind."""
    root = tmp_path_factory.mktemp("repository")
    commit(root, {name: name * 50 for name in ("edited.h", "gone.h", "old.h", "original.h")})
    commit(root, {"edited.h": "", "gone.h": None, "old.h": None, "src/new name.h": "old.h" * 50})
    commit(root, {"copy.h": "original.h" * 50, QUOTED: "new"})
    git(root, "reset", "--soft", "HEAD~2")
    return lambda command: subprocess.check_output(["git", *command.split()], cwd=root)


@pytest.mark.tools
@pytest.mark.parametrize("options", ["", "-z", "--no-renames", "-C -C", "-C -C -z", "-B"])
def test_name_status_is_read(printed, options):
    paths = parse_path_list(printed(f"diff HEAD --name-status {options}"))
    assert sorted(paths) == ["copy.h", "edited.h", "gone.h", QUOTED, "old.h", "src/new name.h"]


@pytest.mark.tools
@pytest.mark.parametrize("nuls", ["", "-z"])
@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("diff HEAD", "a patch"),
        ("diff HEAD --color", "coloured"),
        ("diff HEAD --stat", "--stat"),
        ("diff HEAD --shortstat", "--stat"),
        ("diff HEAD --compact-summary", "--stat"),
        ("diff HEAD --numstat", "--numstat"),
        ("diff HEAD --dirstat --no-renames", "--dirstat"),
        ("diff HEAD --summary", "--summary"),
        ("diff HEAD --raw", "--raw"),
        ("status", "git status"),
        ("status --porcelain", "git status"),
        ("status --porcelain=v2", "git status"),
        ("status -sb", "git status"),
        ("show --name-only", "git log"),
        ("log --oneline", "git log"),
        ("ls-tree HEAD", "ls-tree"),
        ("ls-files --stage", "ls-files"),
    ],
)
def test_gits_other_formats_are_refused_by_name(printed, command, named, nuls):
    with pytest.raises(InputError, match=f"looks like .*{named}"):
        parse_path_list(printed(f"{command} {nuls}"))


@pytest.mark.parametrize("data", [b"M a.h\n", b"R100\told.h\n", b"M\0a.h\0R100\0old.h\0", b"a.h\t12\n"])
def test_a_damaged_list_is_refused(data):
    with pytest.raises(InputError, match="--name-status"):
        parse_path_list(data)


def test_a_merges_statuses_and_plain_paths_may_be_mixed():
    assert parse_path_list(b"MM\ta.h\r\nRR\tb.h\nc.h\n") == ["a.h", "b.h", "c.h"]


@pytest.mark.parametrize("separator", ["\n", "\0"])
def test_a_file_that_exists_may_have_any_name(tmp_path, monkeypatch, separator):
    names = ["M", "A note.txt", "20240101 notes"]
    for name in names:
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    assert parse_path_list(separator.join(names).encode()) == names
