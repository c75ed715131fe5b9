"""A small project, documented by the installed Doxygen under many settings."""

import random
import subprocess

import pytest

from doxygen.scoring import internal, load, only
from files import write
from incgraph.facts import File
from incgraph.readers.options import InputKind

pytestmark = pytest.mark.tools

LONG = f"lib/{'Very_long_' * 11}name.h"
SOURCES = {
    "app/main.c": '/** @file\n * Write `#include "never.h"` for nothing.\n */\n'
    '#include <stdio.h>\n#include "net/util.h"\n#include "X86 r&d.h"\n#include "größe.h"\n',
    "lib/net/util.h": '#include "../util.h"\n#include <sys/util.h>\n#if 0\n#include "alone.h"\n#endif\n',
    "lib/util.h": f'#include "{LONG[4:]}"\nclass Base {{}};\nclass incl : public Base {{}};\n',
    "lib/X86 r&d.h": '#pragma once\n#include "größe.h"\n',
    "lib/größe.h": '#pragma once\n#include "X86 r&d.h"\n',
    LONG: "#include <vector>\n",
    "lib/alone.h": "",
    "README.md": "# A title\n",
}
TRUTH = {
    ("app/main.c", "<external>/stdio.h"),
    ("app/main.c", "lib/net/util.h"),
    ("app/main.c", "lib/X86 r&d.h"),
    ("app/main.c", "lib/größe.h"),
    ("lib/net/util.h", "lib/util.h"),
    ("lib/net/util.h", "<external>/sys/util.h"),
    ("lib/util.h", LONG),
    ("lib/X86 r&d.h", "lib/größe.h"),
    ("lib/größe.h", "lib/X86 r&d.h"),
    (LONG, "<external>/vector"),
}
FROM_MAIN = {edge for edge in TRUTH if edge[0] == "app/main.c"}
GRAPHS = "HAVE_DOT=YES DOT_CLEANUP=NO DOT_IMAGE_FORMAT=svg"


def document(folder, settings, sources=SOURCES):
    common = "RECURSIVE=YES INCLUDE_PATH=lib EXTRACT_ALL=YES GENERATE_XML=YES GENERATE_LATEX=NO HAVE_DOT=NO"
    subprocess.run(
        ["doxygen", "-"],
        input="\n".join(f"{common} SEARCHENGINE=NO OUTPUT_DIRECTORY=../docs {settings}".split()) + "\n",
        cwd=write(folder / "src", sources),
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return folder / "docs"


@pytest.mark.parametrize(
    "settings",
    [
        "",
        "CASE_SENSE_NAMES=NO SOURCE_BROWSER=YES SEPARATE_MEMBER_PAGES=YES",
        "SHORT_NAMES=YES OUTPUT_LANGUAGE=French GENERATE_TREEVIEW=YES",
        "HTML_FILE_EXTENSION=.xhtml OUTPUT_LANGUAGE=Japanese",
        "FULL_PATH_NAMES=NO ALLOW_UNICODE_NAMES=YES HTML_FILE_EXTENSION=.php",
        "STRIP_FROM_PATH=/nowhere OUTPUT_LANGUAGE=Russian",
    ],
)
def test_pages_and_xml_are_exact_and_complete(tmp_path, settings):
    docs = document(tmp_path, settings)
    for folder in (docs, docs / "html", docs / "xml"):
        loaded = load(folder)
        assert (loaded.includes, loaded.complete) == (TRUTH, True)
        assert loaded.files == {key for edge in TRUTH for key in edge} | {"lib/alone.h"}


@pytest.mark.parametrize(
    "settings", ["", "SHORT_NAMES=YES INTERACTIVE_SVG=YES", "CREATE_SUBDIRS=YES GENERATE_XML=NO"]
)
def test_graphs_alone(tmp_path, settings):
    more = {f"lib/h{number}.h": '#include "alone.h"\n' for number in range(3)}
    truth = TRUTH | {(path, "lib/alone.h") for path in more}
    html = document(tmp_path, f"{GRAPHS} {settings}", SOURCES | more) / "html"
    for artefact, expected in (("dot", truth), ("svg", truth), ("map", internal(truth))):
        loaded = load(only(html, artefact, tmp_path / artefact))
        assert (loaded.includes, loaded.complete) == (expected, False)


def test_cut_graphs_are_reported_unless_pages_fill_them(tmp_path):
    html = document(tmp_path, f"{GRAPHS} MAX_DOT_GRAPH_DEPTH=1") / "html"
    assert "truncated-graph" in load(html / "main_8c__incl.svg").problems
    assert load(html).complete


def test_maps_within_pages(tmp_path):
    html = document(tmp_path, "HAVE_DOT=YES SHOW_INCLUDE_FILES=NO") / "html"
    loaded = load(only(html, "pages", tmp_path / "pages"))
    assert ("app/main.c", "lib/net/util.h") in loaded.derived
    assert loaded.includes <= TRUTH
    assert ("app/main.c", LONG) in loaded.reaches
    assert "no-include-lists" in loaded.problems


def test_undocumented_files(tmp_path):
    docs = document(tmp_path, "EXTRACT_ALL=NO")
    loaded = load(docs / "html")
    assert (loaded.includes, loaded.problems) == (FROM_MAIN, {"no-page", "undocumented-files"})
    assert (load(docs).includes, load(docs).complete) == (TRUTH, True)


def test_graphs_fill_in_for_undocumented_files(tmp_path):
    loaded = load(document(tmp_path, f"{GRAPHS} EXTRACT_ALL=NO") / "html")
    assert (loaded.includes, loaded.complete) == (TRUTH, False)


def test_the_graph_in_one_xml_file_fills_in_for_the_others(tmp_path):
    loaded = load(document(tmp_path, "") / "xml/main_8c.xml")
    assert (len(loaded.includes), loaded.complete) == (len(TRUTH), False)


def test_a_file_of_another_project_is_external(tmp_path):
    document(tmp_path / "other", "GENERATE_TAGFILE=../other.tag", {"other.h": ""})
    settings = f"{GRAPHS} TAGFILES=../../other/other.tag=https://other.example"
    docs = document(tmp_path / "own", settings, {"main.c": '#include "other.h"\n'})
    for name in ("xml", "html", *(f"html/main_8c__incl.{kind}" for kind in ("dot", "svg", "map"))):
        assert load(docs / name).includes == {("main.c", "<external>/other.h")}
    assert load(docs / "html", docs_url="https://own.example").of(File) == [
        File("<external>/other.h", url="https://other.example/other_8h.html"),
        File("main.c", url="https://own.example/main_8c.html"),
    ]


SIBLINGS = ["net", "netlink", "net2", "net_x", "netö", "net-io", "ne", "app", "apps", "ink"]


def with_siblings(seed):
    """Namesakes in folders that share the start of their names, and the includes between them."""
    rng = random.Random(seed)
    headers = [f"lib/{top}/in{at}/{name}.h" for at, top in enumerate(SIBLINGS) for name in ("a", "b", "c")]
    headers = ["lib/net/in/f.h", "lib/net2/in/f.h", "lib/netlink/in/f.h", *rng.sample(headers, 8)]
    rng.shuffle(headers)
    truth = {(a, b) for at, a in enumerate(headers) for b in headers[at + 1 :] if rng.random() < 0.2}
    truth |= {("src/main.c", header) for header in headers}
    lines = {path: [f'#include "{b[4:]}"\n' for a, b in sorted(truth) if a == path] for path in headers}
    lines["src/main.c"] = [f'#include "{header[4:]}"\n' for header in headers]
    return {path: "".join(text) for path, text in lines.items()}, truth


@pytest.mark.parametrize("seed", range(4))
def test_folders_that_share_the_start_of_their_names(tmp_path, seed):
    sources, truth = with_siblings(seed)
    docs = document(tmp_path, f"{GRAPHS} CASE_SENSE_NAMES={'YES' if seed % 2 else 'NO'}", sources)
    assert (docs / "html/ink_2in_2f_8h.html").exists()
    for folder in (docs / "xml", docs / "html"):
        assert load(folder).includes == truth
    for artefact in ("dot", "svg", "map"):
        loaded = load(only(docs / "html", artefact, tmp_path / artefact))
        assert loaded.files == sources.keys()
        assert loaded.includes <= truth
        assert artefact == "map" or loaded.includes == truth


def test_a_file_without_a_map_gets_its_folder_back_from_other_maps(tmp_path):
    leaves = ["lib/net/io/f.h", "lib/netlink/io/f.h", "lib/net2/io/f.h"]
    sources = dict.fromkeys(leaves, "") | {
        leaf.replace("f.h", f"user{at}.c"): '#include "f.h"\n' for at, leaf in enumerate(leaves)
    }
    truth = {(path, path.rpartition("/")[0] + "/f.h") for path in sources if path.endswith(".c")}
    maps = only(document(tmp_path, f"{GRAPHS} INCLUDED_BY_GRAPH=NO", sources) / "html", "map", tmp_path / "m")
    loaded = load(maps)
    assert loaded.includes - truth == {("lib/net/io/user0.c", "io/f.h")}
    assert len(loaded.files) == 6


def test_renamed_maps_find_their_cut_ids(tmp_path):
    headers = ["lib/net/io/f.h", "lib/netlink/io/f.h", "lib/net2/io/f.h"]
    sources = {header: f'#include "z{at}.h"\n' for at, header in enumerate(headers)}
    sources |= {f"lib/z{at}.h": "" for at in range(3)}
    sources["src/main.c"] = "".join(f'#include "{header[4:]}"\n' for header in headers)
    truth = {(header, f"z{at}.h") for at, header in enumerate(headers)}
    maps = only(document(tmp_path, GRAPHS, sources) / "html", "map", tmp_path / "maps")
    for number, path in enumerate(sorted(maps.iterdir())):
        path.unlink() if "__dep__" in path.name else path.rename(maps / f"{number}.map")
    loaded = load(maps, kind=InputKind.INCLUDE_MAP)
    assert loaded.includes == truth | {("src/main.c", header) for header in headers}


@pytest.mark.parametrize("case_sense", ["YES", "NO"])
def test_names_beyond_ascii_in_page_ids(tmp_path, case_sense):
    names = ["Größe.h", "Ärger.h", "ΟΔΟΣ.h", "语言.h", "lib/net/io/é.h", "lib/netö/x/é.h"]
    sources = dict.fromkeys(names, '#include "z.h"\n') | {"lib/z.h": ""}
    sources["main.c"] = "".join(f'#include "{name}"\n' for name in names)
    truth = {("main.c", name) for name in names} | {(name, "lib/z.h") for name in names}
    html = (
        document(tmp_path, f"{GRAPHS} ALLOW_UNICODE_NAMES=YES CASE_SENSE_NAMES={case_sense}", sources)
        / "html"
    )
    for artefact in ("map", "dot", "pages"):
        loaded = load(only(html, artefact, tmp_path / artefact))
        assert (loaded.files, loaded.includes) == (sources.keys(), truth), artefact
