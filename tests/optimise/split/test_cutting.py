"""Headers whose lines cannot be moved one declaration at a time."""

import subprocess

import pytest

from declarations.kit import load
from incgraph.optimise.split.blocks import HeaderBlocks

pytestmark = [pytest.mark.tools, pytest.mark.usefixtures("own_cache")]

ALPHA, BETA = "int alpha(void);\n", "int beta(void);\n"
INNER_GUARD = "#ifndef TYPES\n#define TYPES\ntypedef int one_t;\ntypedef long two_t;\n#endif\n"
PACKING = {
    "on.h": "#pragma pack(push, 1)\n",
    "off.h": "#pragma pack(pop)\n",
    "macros.h": '#define TIGHT _Pragma("pack(push, 1)")\n#define LOOSE _Pragma("pack(pop)")\n',
}


def split(project, body, more=None):
    """Applies the split of a header whose `alpha` and `beta` have a user each. Returns the first row."""
    users = {f"{name}.cc": f'#include "h.h"\nint x = {name}();\n' for name in ("alpha", "beta")}
    load(project, users | {"h.h": f"#pragma once\n{body}"} | (more or {}))
    return project.json("split", "h.h", "--apply")["rows"][0]


def part_with(project, text):
    [part] = [path for path in project.folder.glob("h_*.h") if text in path.read_text()]
    return part


def compiles(project, header, code):
    command = ["g++", "-fsyntax-only", "-include", header, "-x", "c++", "-"]
    return not subprocess.run(command, input=code, text=True, cwd=project.folder).returncode


@pytest.mark.parametrize(
    ("body", "alpha", "beta"),
    [
        (
            f"{ALPHA}[[gnu::cold]]\n// Why.\n[[nodiscard]]\n{BETA}",
            ALPHA,
            f"[[gnu::cold]]\n// Why.\n[[nodiscard]]\n{BETA}",
        ),
        (f"{ALPHA}///< Of alpha.\n{BETA}", f"{ALPHA}///< Of alpha.\n", BETA),
        (f'{ALPHA}#define GLOB "d/*"\n// Of beta.\n{BETA}', None, f"// Of beta.\n{BETA}"),
        (f'extern "C"\n{{\n{ALPHA}{BETA}}}\n', f'extern "C"\n{{\n{ALPHA}}}\n', f'extern "C"\n{{\n{BETA}}}\n'),
        (f"inline namespace a\n{{\n{ALPHA}}}\n{BETA}", f"inline namespace a\n{{\n{ALPHA}}}\n", BETA),
        (
            f"#define API extern\nAPI {ALPHA}API {BETA}#undef API\n",
            None,
            f"#define API extern\nAPI {BETA}#undef API\n",
        ),
    ],
    ids=["attributes", "trailing comment", "literal", "linkage", "namespace", "temporary macro"],
)
def test_a_declaration_moves_with_what_belongs_to_it(project, body, alpha, beta):
    assert split(project, body)["verdict"] == "proved"
    for declaration, text in ((ALPHA, alpha), (BETA, beta)):
        written = part_with(project, declaration).read_text().removeprefix("#pragma once\n")
        assert text is None or written.replace('#define GLOB "d/*"\n', "") == text


def test_a_macro_call_in_a_skipped_branch_is_not_doubled(project):
    calls = "#ifdef _WIN32\nDECLARE_BACKEND(win);\nSTART_TIMER(t);\n#endif\n"
    assert split(project, ALPHA + BETA + calls)["verdict"] == "proved"
    assert calls in part_with(project, "DECLARE_BACKEND").read_text()


@pytest.mark.parametrize(
    ("on", "off"),
    [
        (PACKING["on.h"], PACKING["off.h"]),
        ('#include "macros.h"\nTIGHT\n', "LOOSE\n"),
    ],
)
def test_each_struct_keeps_its_packing(project, on, off):
    packed, plain = "struct packed { char c; int i; };\n", "struct plain { char c; int i; };\n"
    body = f"{on}{packed}int alpha(packed* = 0);\n{off}{plain}int beta(plain* = 0);\n"
    assert split(project, body, PACKING)["verdict"] == "proved"
    for name, size in (("packed", 5), ("plain", 8)):
        for header in ("h.h", part_with(project, f"struct {name}")):
            assert compiles(project, header, f"static_assert(sizeof({name}) == {size});")


def test_a_header_that_packs_through_includes_is_left_as_it_is(project):
    row = split(project, f'#include "on.h"\n{ALPHA}{BETA}#include "off.h"\n', PACKING)
    assert (row["verdict"], row["reason"]) == (
        "rejected",
        "it includes off.h, whose pragmas act on its own lines",
    )


def test_a_guard_within_the_header_stays_whole(project):
    body = f"{INNER_GUARD}one_t alpha(void);\ntwo_t beta(void);\n"
    assert split(project, body)["verdict"] == "proved"
    assert compiles(project, "h.h", "one_t a = alpha(); two_t b = beta();")


def test_the_proof_notices_a_declaration_that_the_old_header_no_longer_brings(project, monkeypatch):
    monkeypatch.setattr(HeaderBlocks, "_is_one_block", lambda *arguments: False)
    users = {"one.cc": '#include "h.h"\none_t x;\n', "two.cc": '#include "h.h"\ntwo_t x;\n'}
    row = split(project, INNER_GUARD + ALPHA + BETA, users)
    assert (row["verdict"], list(project.folder.glob("h_*"))) == ("rejected", [])
    assert "h.h would no longer bring the code of its line" in row["reason"]


def test_an_includer_gets_the_portable_header_and_not_that_of_its_platform(project):
    files = {
        "port.h": '#pragma once\n#ifndef _WIN32\n#include "posix.h"\n#endif\n',
        "posix.h": "#pragma once\nint ticks();\n",
        "clock.cc": '#include "h.h"\nint now = ticks();\n',
    }
    assert split(project, f'#include "port.h"\n{ALPHA}{BETA}', files)["verdict"] == "proved"
    assert (project.folder / "clock.cc").read_text().startswith('#include "port.h"\n')


def test_no_part_is_named_after_the_projects_prefix(project):
    many = ["lib_map_open", "lib_map_close", *(f"lib_{verb}" for verb in ("copy", "move", "touch", "sync"))]
    files = {
        "h.h": "#pragma once\n" + "".join(f"int {name}();\n" for name in [*many, "lib_stamp"]),
        "many.cc": f'#include "h.h"\nint x = {"() + ".join(many)}();\n',
        "one.cc": '#include "h.h"\nint y = lib_stamp();\n',
    }
    load(project, files)
    rows = project.json("split", "h.h", "--budget", "0")["rows"]
    assert {row["part"] for row in rows} == {"h_map.h", "h_stamp.h"}


def test_a_header_keeps_what_its_macros_use(project):
    log = '#pragma once\n#include "h.h"\n#define LOG() alpha()\n'
    assert split(project, ALPHA + BETA, {"log.h": log, "log.cc": '#include "log.h"\n'})["verdict"] == "proved"
    assert compiles(project, "log.h", "int x = LOG();")
