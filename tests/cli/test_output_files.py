"""Every command writes its files in one way, and none destroys a file of the project."""

import os
import signal
import stat
import subprocess
import sys

import pytest

from incgraph.errors import FileError
from incgraph.files.output import write_file, write_files

FILES = {
    "src/a.c": '#include "a.h"\n#include "table.html"\n#include "empty.h"\n',
    "src/a.h": "int a;\n",
    "src/table.html": "1, 2\n",
    "src/empty.h": "",
    "other/b.c": "int b;\n",
    "rules.toml": '[[rule]]\nname = "no cycles"\ntype = "no-cycles"\n',
}
COMMANDS = {
    "draw": ("draw", "--format", "dot", "-o"),
    "report": ("report",),
    "pch": ("pch", "--write"),
    "baseline": ("check", "--rules", "rules.toml", "--update-baseline", "--baseline"),
}


@pytest.fixture(params=COMMANDS)
def command(request, project, monkeypatch):
    """The arguments of a command that writes the file named after them."""
    monkeypatch.chdir(project.write(FILES))
    assert project.run("load", ".", "--root", ".", "--exclude", "other/").status == 0
    return COMMANDS[request.param]


def test_no_file_of_the_project_is_overwritten_by_any_name(project, command):
    (project.folder / "soft.html").symlink_to("src/a.h")
    (project.folder / "hard.html").hardlink_to("src/empty.h")
    for name in ["src/a.c", "src/table.html", "src/empty.h", "other/b.c", "soft.html", "hard.html"]:
        assert name in project.error(*command, name)
    assert {name: (project.folder / name).read_text() for name in FILES} == FILES


def test_an_output_is_replaced_through_its_link_and_keeps_its_mode(project, command):
    link, real = project.folder / "link.html", project.folder / "real.html"
    link.symlink_to("real.html")
    assert project.run(*command, link).status == 0
    real.chmod(0o640)
    os.utime(real, (1, 1))
    assert project.run("load", ".", "--root", ".").status == 0
    assert project.run(*command, link).status == 0
    assert link.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o640
    assert real.stat().st_size and real.stat().st_mtime > 1


def test_a_pipe_is_written_into(project, command):
    pipe = project.folder / "pipe.html"
    os.mkfifo(pipe)
    copy = project.folder / "copy"
    with copy.open("wb") as read, subprocess.Popen(["cat", pipe], stdout=read) as reader:
        outcome = project.run(*command, pipe)
        if outcome.status or not pipe.is_fifo():
            reader.kill()
    assert (outcome.status, pipe.is_fifo()) == (0, True) and copy.read_bytes()


def test_a_path_that_cannot_be_written_is_named(project, command):
    (project.folder / "locked.html").touch(0o444)
    (project.folder / "folder.html").mkdir()
    (project.folder / "loop.html").symlink_to("loop.html")
    assert "locked.html: it is read-only" in project.error(*command, "locked.html")
    assert "folder.html: it is a folder" in project.error(*command, "folder.html")
    assert "missing: no such folder" in project.error(*command, "missing/out.html")
    assert "loop.html: Too many levels" in project.error(*command, "loop.html")


def test_a_dash_never_makes_a_file(project, command):
    outcome = project.run(*command, "-")
    assert outcome.out.startswith("digraph") if command[0] == "draw" else outcome.status == 2
    assert not (project.folder / "-").exists()


def test_hard_links_and_the_owner_stay(tmp_path):
    linked, owned = tmp_path / "linked", tmp_path / "owned"
    for path in (linked, owned):
        path.write_text("the old text")
    (tmp_path / "other name").hardlink_to(linked)
    owner = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), os.getgroups()[-1])
    os.chown(owned, *owner)
    write_files({linked: b"new", owned: b"new"})
    assert (tmp_path / "other name").read_text() == owned.read_text() == "new"
    assert (owned.stat().st_uid, owned.stat().st_gid) == owner


def test_a_new_file_gets_the_usual_mode(tmp_path):
    (tmp_path / "usual").touch()
    write_file(tmp_path / "new", b"text")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_one_read_only_file_keeps_all_from_being_written(tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "b").touch(0o444)
    with pytest.raises(FileError, match="b: it is read-only"):
        write_files({tmp_path / "a": b"new", tmp_path / "b": b"new"})
    assert (tmp_path / "a").read_text() == "old"


def write_in_new_process(folder, preparation):
    """Writes 3 bytes to the file `a` and 3,000 to `b`, after running the Python code `preparation`."""
    script = f"""
import os, resource, signal, sys
from pathlib import Path
from incgraph.files.output import write_files
{preparation}
write_files({{Path("a"): b"new", Path("b"): b"new" * 1000}})
"""
    return subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_log_that_the_process_writes_to_is_added_to(tmp_path, stream):
    log = tmp_path / "log"
    log.write_text("old ")
    imports = "from pathlib import Path; from incgraph.files.output import write_file"
    script = f"{imports}; write_file(Path('/dev/fd/{1 if stream == 'stdout' else 2}'), b'new')"
    with log.open("a") as file:
        subprocess.run([sys.executable, "-c", script], check=True, **{stream: file})
    assert log.read_text() == "old new"


def test_a_name_that_is_too_long_is_named(tmp_path):
    with pytest.raises(FileError, match="xx: File name too long"):
        write_file(tmp_path / ("x" * 300), b"")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_between_two_renames_waits_for_the_last(tmp_path, number):
    for name in "ab":
        (tmp_path / name).write_text("old")
    ended = write_in_new_process(
        tmp_path,
        f"""
signal.signal({number:d}, signal.default_int_handler if {number:d} == signal.SIGINT else signal.SIG_DFL)
def before_second_rename(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("/b"):
        signal.raise_signal({number:d})
sys.addaudithook(before_second_rename)""",
    )
    assert ended.returncode == -number
    assert {path.name: path.read_text()[:3] for path in tmp_path.iterdir()} == {"a": "new", "b": "new"}


@pytest.mark.parametrize("in_place", [False, True])
def test_running_out_of_room_changes_no_file(tmp_path, in_place):
    folder = tmp_path / "files"
    folder.mkdir()
    for name in "ab":
        (folder / name).write_text("old")
    if in_place:
        (tmp_path / "link").hardlink_to(folder / "b")
    ended = write_in_new_process(folder, "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))")
    assert "FileError: b: File too large" in ended.stderr
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"a": "old", "b": "old"}
