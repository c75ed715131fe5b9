"""Rewrites a compile command so that it reads a mirror, and gives code that can be compared."""

import re

from incgraph.build.compiler import OverlayTree, modules_flag, without_outputs
from incgraph.build.flags import unwrapped, wrapped
from incgraph.build.units import TranslationUnit
from incgraph.files.known_names import HEADER_SUFFIXES
from incgraph.files.project import suffix
from incgraph.optimise.prover import modules

_STRICTNESS = re.compile(r"-Werror|-pedantic-errors$")
# These put paths, line tables or an intermediate form where the code should be, or read a profile of it.
_OBSCURING = re.compile(
    r"-(?:g(?!cc-|en-)|flto|fthinlto|ffat-lto|fwhole-program-vtables|fvirtual-function-elimination"
    r"|fsanitize(?:=|-)cfi|fprofile-|fauto-profile|fcs-profile|fcoverage-|fcondition-coverage"
    r"|fembed-bitcode|frecord-(?:gcc-switches|command-line)|frandom-seed|fverbose-asm|Winvalid-pch"
    r"|f(?:function|data)-sections|fno-show-column|Wfatal-errors)"
)
_HEADER_LANGUAGE = re.compile(r"^((?:-x)?(?:objective-)?c(?:\+\+)?)-header$")
_STILL = (
    "-Wno-builtin-macro-redefined",
    '-D__DATE__="Jan  1 2000"',
    '-D__TIME__="00:00:00"',
    '-D__TIMESTAMP__="Sat Jan  1 00:00:00 2000"',
    # Turns the object with which libstdc++'s <iostream> starts the streams into an unused pointer.
    "-D__ioinit=*__ioinit",
    "-fno-verbose-asm",
)
_CLANG = ("-Qunused-arguments", "-fno-addrsig", "-fno-caret-diagnostics", "-fno-crash-diagnostics")
# With -ftoplevel-reorder GCC drops unused static objects at -O0 too.
_GCC = (
    "-ftoplevel-reorder",
    "-fno-section-anchors",
    "-frandom-seed=0",
    "-fno-diagnostics-show-caret",
)


def unsupported(unit: TranslationUnit) -> str | None:
    """Why the code of `unit` cannot be compared."""
    if unit.msvc or not unit.can_be_asked:
        return f"{unit.arguments[0]} does not take its flags as GCC and Clang do"
    if modules.may_replace_includes(unit):
        return modules.IN_USE
    return None


def arguments(unit: TranslationUnit) -> list[str]:
    """The unit's own words that bear on the proof. Entries that differ only in their outputs agree here."""
    words = [word for word in unit.arguments[1:] if word != "--"]
    kept = [
        part
        for wrapper, word in unwrapped(without_outputs(words, False))
        if not _OBSCURING.match(word)
        for part in wrapped(wrapper, word)
    ]
    # The entry that precompiles a header is to give code as well.
    kept = [_HEADER_LANGUAGE.sub(r"\1", word) for word in kept]
    if suffix(unit.path) in HEADER_SUFFIXES and not any(word.startswith("-x") for word in kept):
        kept.insert(0, "-xc" if suffix(unit.path) == ".h" and "++" not in unit.arguments[0] else "-xc++")
    kept += modules_flag(unit)
    # First, so that each -Wno-error still overrules them.
    return [*filter(_STRICTNESS.match, words), *kept]


def in_mirror(unit: TranslationUnit, mirror: OverlayTree, clang: bool) -> list[str]:
    moved = mirror.arguments(arguments(unit), clang=clang)
    return [f"-fmacro-prefix-map={mirror.top}=", *moved, *_STILL, *(_CLANG if clang else _GCC)]
