"""Rewrites a compile command so that it reads an overlay, and gives assembly that can be compared.

The flags that decide what code is generated stay as the build has them. Those go that write files or hide the
code, and a few are added that keep incidental things, such as the date, out of the output.
"""

import re

from incgraph.build.compiler import OverlayTree, modules_flag, without_outputs
from incgraph.build.flags import unwrapped, wrapped
from incgraph.build.units import TranslationUnit
from incgraph.files.known_names import HEADER_SUFFIXES
from incgraph.files.project import suffix
from incgraph.optimise.prover import modules

_WARNINGS_AS_ERRORS = re.compile(r"-Werror|-pedantic-errors$")
# These put paths, line tables or an intermediate form where the code should be, or read a profile of it.
_OBSCURES_CODE = re.compile(
    r"-(?:g(?!cc-|en-)|flto|fthinlto|ffat-lto|fwhole-program-vtables|fvirtual-function-elimination"
    r"|fsanitize(?:=|-)cfi|fprofile-|fauto-profile|fcs-profile|fcoverage-|fcondition-coverage"
    r"|fembed-bitcode|frecord-(?:gcc-switches|command-line)|frandom-seed|fverbose-asm|Winvalid-pch"
    r"|f(?:function|data)-sections|fno-show-column|Wfatal-errors)"
)
_HEADER_LANGUAGE = re.compile(r"^((?:-x)?(?:objective-)?c(?:\+\+)?)-header$")
_ADDED_FLAGS = (
    "-Wno-builtin-macro-redefined",
    '-D__DATE__="Jan  1 2000"',
    '-D__TIME__="00:00:00"',
    '-D__TIMESTAMP__="Sat Jan  1 00:00:00 2000"',
    "-fno-verbose-asm",
)
# libstdc++'s <iostream> initialises the streams with a static object in each unit. This turns the object into
# an unused pointer, so that losing it is no change of code. `streams` has the rule for that.
WITHOUT_IOSTREAM_INITIALISER = "-D__ioinit=*__ioinit"
_CLANG_FLAGS = ("-Qunused-arguments", "-fno-addrsig", "-fno-caret-diagnostics", "-fno-crash-diagnostics")
_GCC_FLAGS = ("-fno-section-anchors", "-frandom-seed=0", "-fno-diagnostics-show-caret")
_DROP_UNUSED_STATICS = "-ftoplevel-reorder"  # With it GCC does so at -O0 too.


def why_not_comparable(unit: TranslationUnit) -> str | None:
    """Returns what in the unit's command keeps its code from being compared, or None if nothing does."""
    if unit.msvc or not unit.can_be_asked:
        return f"{unit.arguments[0]} does not take its flags as GCC and Clang do"
    if modules.may_replace_includes(unit):
        return modules.USES_MODULES
    return None


def steadying_flags(*, clang: bool) -> list[str]:
    """The flags that keep incidental things, such as the date, out of the code and the messages."""
    return [*_ADDED_FLAGS, *(_CLANG_FLAGS if clang else _GCC_FLAGS)]


def relevant_arguments(unit: TranslationUnit) -> list[str]:
    """Returns the arguments that bear on the proof. Commands that differ only in outputs agree here."""
    given = [argument for argument in unit.arguments[1:] if argument != "--"]
    kept = []
    for wrapper, argument in unwrapped(without_outputs(given, False)):
        if not _OBSCURES_CODE.match(argument):
            kept += wrapped(wrapper, argument)
    # The command that precompiles a header is to give code as well, so the header is compiled as a source.
    kept = [_HEADER_LANGUAGE.sub(r"\1", argument) for argument in kept]
    if suffix(unit.path) in HEADER_SUFFIXES and not any(argument.startswith("-x") for argument in kept):
        is_c = suffix(unit.path) == ".h" and "++" not in unit.arguments[0]
        kept.insert(0, "-xc" if is_c else "-xc++")
    kept += modules_flag(unit)
    # `without_outputs` drops -Werror. It comes back first, so that each -Wno-error still overrules it.
    return [*filter(_WARNINGS_AS_ERRORS.match, given), *kept]


def arguments_in_overlay(unit: TranslationUnit, overlay: OverlayTree, *, clang: bool) -> list[str]:
    """Returns all the arguments for the compiler but the action, such as `-S`, and the output."""
    return [
        f"-fmacro-prefix-map={overlay.top}=",  # `__FILE__` is to give the real path.
        *overlay.arguments(relevant_arguments(unit), clang=clang),
        *steadying_flags(clang=clang),
        *([] if clang else [_DROP_UNUSED_STATICS]),
    ]
