import io
import os
import subprocess

import pytest

from incgraph.facts import File, Root, external_key


@pytest.fixture
def logs(project):
    project.load(
        Root(str(project.folder)),
        *("a.c -> net/log.h", "b.c -> util/log.h", "c.c -> util/catalog.h"),
        *("d.c -> core/types.h", f"e.c -> {external_key('sys/types.h')}"),
    )
    return project


def test_a_unique_suffix_in_whole_components_names_a_file(logs):
    assert logs.rows("impact", "catalog.h") == logs.rows("impact", "./util\\catalog.h") == ["c.c"]
    assert "Did you mean: util/catalog.h" in logs.error("impact", "atalog.h")


def test_an_ambiguous_name_gets_the_candidates(logs):
    assert '"log.h" matches 2 files: net/log.h, util/log.h' in logs.error("impact", "log.h")


def test_a_wrong_folder_is_not_guessed_away(logs):
    assert "Did you mean: util/catalog.h" in logs.error("impact", "net/catalog.h")


def test_the_projects_file_beats_an_external_one(logs):
    assert (logs.rows("impact", "types.h"), logs.rows("impact", "sys/types.h")) == (["d.c"], ["e.c"])


def test_a_path_on_disk_names_a_file(logs, monkeypatch):
    root = logs.write({"net/log.h": "", "util/log.h": ""})
    (root / "link.h").symlink_to("util/log.h")
    monkeypatch.chdir(root / "net")
    assert logs.rows("impact", "log.h") == ["a.c"]
    assert logs.rows("impact", "../link.h") == logs.rows("impact", root / "util/log.h") == ["b.c"]


def test_a_changed_file_that_the_graph_lacks_is_not_taken_for_its_namesake(logs):
    logs.write({"catalog.h": ""})
    report = logs.graph.impact(changed=["catalog.h"])
    assert (report.rows, report.totals["unknown"]) == ([], ["catalog.h"])


def test_a_graph_with_shorter_paths_than_the_disk_is_matched_by_its_end(project):
    project.load("a.c -> armnn/Tensor.hpp", "b.c -> Tensor.hpp")
    root = project.write({"include/armnn/Tensor.hpp": ""})
    assert project.rows("impact", root / "include/armnn/Tensor.hpp") == ["a.c"]


@pytest.mark.parametrize(
    "listing",
    [
        b"net/log.h\nREADME.md\n\ngr\xc3\xb6\xc3\x9fe.h\n",
        b"\xef\xbb\xbfnet/log.h\r\nREADME.md\r\ngr\xc3\xb6\xc3\x9fe.h",
        b'net/log.h\nREADME.md\n"gr\\303\\266\\303\\237e.h"\n',
        b"net/log.h\0README.md\0gr\xc3\xb6\xc3\x9fe.h\0",
    ],
)
@pytest.mark.parametrize("dash", [["-"], []])
def test_paths_on_stdin_are_read_as_git_prints_them_and_unknown_ones_are_named(
    project, monkeypatch, listing, dash
):
    project.load("a.c -> net/log.h", "b.c -> größe.h", "c.c -> other.h")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(listing)))
    answer = project.json("impact", *dash)
    assert [row["path"] for row in answer["rows"]] == ["a.c", "b.c"]
    assert "Changed, but not in the graph: README.md" in answer["notes"]


@pytest.fixture
def repository(project):
    """A git repository whose `code` folder is the graph's root."""

    def commit(files, date="2024-01-01T12:00"):
        project.write(files)
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        for command in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "change"]):
            environment = os.environ | {"GIT_COMMITTER_DATE": date}
            subprocess.run(["git", *command], cwd=project.folder, env=environment, check=True)

    commit({"code/x.h": "1", "code/grö ße.h": "1", "code/old.h": "a header to rename"}, "2020-01-01T12:00")
    sizes = {"a.c": 100, "b.c": 200, "c.c": 1, "x.h": 10, "grö ße.h": 20, "old.h": 1}
    project.load(
        Root(str(project.folder / "code")),
        *(File(path, bytes=size) for path, size in sizes.items()),
        *("a.c -> x.h", "b.c -> x.h", "b.c -> grö ße.h", "c.c -> old.h"),
    )
    return commit


@pytest.mark.tools
def test_impact_of_a_git_range_follows_renames_and_names_what_it_does_not_know(project, repository):
    (project.folder / "code/old.h").rename(project.folder / "code/new.h")
    repository({"code/grö ße.h": "2", "x.h": "outside the root"})
    answer = project.json("impact", "--git", "HEAD~1..HEAD")
    assert [row["path"] for row in answer["rows"]] == ["b.c", "c.c"]
    assert answer["totals"]["unknown"] == ["code/new.h", "x.h"]


@pytest.mark.tools
def test_a_bad_range_is_an_error_and_never_an_option(project, repository):
    assert "nonsense" in project.error("impact", "--git", "nonsense..HEAD")
    project.error("impact", f"--git=--output={project.folder}/written")
    assert not (project.folder / "written").exists()


@pytest.mark.tools
def test_churn_is_commits_times_the_size_of_the_sources_reached(project, repository):
    repository({"code/grö ße.h": "2"})
    repository({"code/grö ße.h": "3", "code/x.h": "2"})
    churn = ("hotspots", "--by", "churn")
    assert project.rows(*churn, keys="path churn") == [("grö ße.h", 3 * 230), ("x.h", 2 * 340), ("old.h", 2)]
    recent = project.rows(*churn, "--since", "2023-01-01", keys="path churn")
    assert recent == [("grö ße.h", 2 * 230), ("x.h", 340), ("old.h", 0)]
