"""Which paths are claimed, archives, limits, and input that holds nothing."""

import io
import shutil
import tarfile
import tempfile
import zipfile

import pytest

from doxygen.documents import DOT, MAP, SVG, XML, XML_INCLUDES, node_map, page
from doxygen.scoring import load
from files import write
from incgraph import limits
from incgraph.errors import InputError
from incgraph.facts import Skipped
from incgraph.readers.doxygen import claims


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return stream.getvalue()


@pytest.mark.parametrize("content", [MAP, DOT, SVG, XML["xml/net_8h.xml"], page("a.h"), zipped(XML)])
def test_a_file_is_claimed_by_its_content(tmp_path, content):
    assert claims(write(tmp_path, {"download": content}) / "download")


def test_a_source_tree_with_documentation_is_not_claimed(tmp_path):
    files = {
        "main.cpp": f'#include <map>\nauto html = R"({MAP})";\n',
        "compile_commands.json": "[]",
        "docs/html/a_8h.html": page("a.h"),
        "nested/d9/d49/a_8h.html": page("a.h"),
    }
    write(tmp_path, files)
    names = [".", "main.cpp", "compile_commands.json", "docs/html", "nested"]
    assert [name for name in names if claims(tmp_path / name)] == ["docs/html", "nested"]


@pytest.mark.parametrize(
    ("files", "given", "cause"),
    [
        ({}, ".", "the folder is empty"),
        ({"notes.rst": "text"}, ".", "holds no Doxygen output"),
        ({"pom.xml": "<project/>", "index.html": "<p>Hello"}, ".", "found no include graph"),
        ({"a.out": b"\x7fELF\0\0"}, "a.out", "binary file"),
        ({"empty": b""}, "empty", "the file is empty"),
        ({"link.map": "Memory Configuration"}, "link.map", "holds no <map>"),
        ({"src.zip": zipped({"a.c": ""})}, "src.zip", "the archive holds no Doxygen output"),
    ],
)
def test_nothing_to_load(tmp_path, files, given, cause):
    with pytest.raises(InputError) as raised:
        load(write(tmp_path, files) / given)
    message = str(raised.value)
    assert message.startswith(f"{tmp_path / given}: ")
    assert cause in message
    assert "compile_commands.json" in message


def test_among_several_paths_those_that_add_nothing_are_named(tmp_path):
    write(tmp_path, {**XML, "a.out": b"\0", "Circle.map": node_map("Circle", (2, "classShape", 1))})
    loaded = load(*tmp_path.iterdir())
    assert loaded.includes == XML_INCLUDES
    assert loaded.of(Skipped) == [Skipped(str(tmp_path / "a.out"), "this is a binary file")]
    assert "Circle.map" in loaded.notes


def test_a_loop_of_links_ends(tmp_path):
    write(tmp_path, XML)
    (tmp_path / "xml/up").symlink_to("..")
    (tmp_path / "xml/self_8h.xml").symlink_to("self_8h.xml")
    loaded = load(tmp_path)
    assert loaded.includes == XML_INCLUDES
    assert "2 XML files" in loaded.notes


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "bztar", "xztar"])
def test_an_archive_loads_like_the_folder(tmp_path, kind):
    folder = write(tmp_path / "docs", XML)
    assert load(shutil.make_archive(tmp_path / "packed", kind, folder)).facts == load(folder).facts


def test_an_archive_within_an_archive(tmp_path):
    write(tmp_path, {"artifact.zip": zipped({"artifact.tar": tarred(XML), "__MACOSX/._a_8h.xml": "\0"})})
    assert load(tmp_path / "artifact.zip").includes == XML_INCLUDES


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_no_member_is_written_outside_the_scratch_folder(tmp_path, monkeypatch, pack):
    scratch = tmp_path / "deep/scratch"
    scratch.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    members = {"../../main_8c.xml": XML["xml/main_8c.xml"], f"{tmp_path}/net_8h.xml": XML["xml/net_8h.xml"]}
    write(tmp_path, {"docs": pack(members)})
    assert load(tmp_path / "docs").includes == XML_INCLUDES
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["docs"]


@pytest.mark.parametrize("content", [zipped(XML)[:-30], tarred(XML)[:700], tarred(XML)[:1024], b"\x1f\x8b\0"])
def test_a_damaged_archive_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="docs: cannot be unpacked"):
        load(write(tmp_path, {"docs": content}) / "docs")


@pytest.mark.parametrize("kind", [tarfile.REGTYPE, tarfile.XHDTYPE, tarfile.GNUTYPE_LONGNAME])
def test_a_size_is_refused_before_it_is_unpacked(tmp_path, kind):
    member = tarfile.TarInfo("a_8h.xml")
    member.size, member.type = 4096 * limits.MIB, kind
    with pytest.raises(InputError, match="limit"):
        load(write(tmp_path, {"docs.tar": member.tobuf()}) / "docs.tar")


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_ARCHIVE_MEMBERS", "members"), ("MAX_UNPACKED_BYTES", "MiB")]
)
def test_limits_on_an_archive(tmp_path, monkeypatch, pack, limit, cause):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match=f"docs: .*{cause}"):
        load(write(tmp_path, {"docs": pack(XML)}) / "docs")


def test_archives_nested_too_deep(tmp_path):
    content = zipped(XML)
    for _ in range(limits.MAX_ARCHIVE_NESTING):
        content = zipped({"inner.zip": content})
    with pytest.raises(InputError, match="nested over the limit"):
        load(write(tmp_path, {"docs.zip": content}) / "docs.zip")


@pytest.mark.parametrize(("name", "head"), [("m_8c__incl.map", MAP), ("m_8c.xml", XML["xml/net_8h.xml"])])
def test_a_huge_file_is_refused_unread(tmp_path, name, head):
    with (write(tmp_path, {name: head}) / name).open("ab") as stream:
        stream.truncate(2 * limits.MAX_FILE_BYTES)
    with pytest.raises(InputError, match=f"{name}: 2,048 MiB is over the limit"):
        load(tmp_path / name)
