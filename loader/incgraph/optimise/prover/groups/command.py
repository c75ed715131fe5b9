"""Makes the compiler's flags for each `Level` of a group's proof."""

import os
import re
from functools import cache

from incgraph.build.compiler import program_of, run_compiler, runs_clang, without_outputs
from incgraph.build.units import TranslationUnit, language
from incgraph.optimise.prover.command import relevant_arguments, steadying_flags
from incgraph.optimise.prover.groups.model import Level

# With these, code refers to a symbol in the same way whether or not its own unit defines it.
_SAME_REFERENCES = ("-O0", "-fno-pic", "-fno-pie", "-ftls-model=local-exec")
# GCC then does not note which functions cannot throw, which would change the code of their later callers.
_ANY_FUNCTION_MAY_THROW = "-fnon-call-exceptions"
_MAY_SET_MACROS = re.compile(r"-(?:O|f|m(?!llvm)|std=|-target=)")
_DEFINITION = re.compile(r"^#define (\w+) (.*)$", re.M)
# The checked functions of the C library do not compile without optimisation.
_FORTIFY = "_FORTIFY_SOURCE"


def own_flags(unit: TranslationUnit) -> list[str]:
    """The unit's flags, without its source and its outputs. Sources may share a group if these agree."""
    warnings_as_errors = [argument for argument in unit.arguments if argument.startswith("-Werror")]
    return _without_source(unit, [*warnings_as_errors, *without_outputs(unit.arguments[1:], False)])


def is_optimised(unit: TranslationUnit) -> bool:
    levels = [argument for argument in unit.arguments if argument.startswith("-O")]
    return bool(levels) and levels[-1] != "-O0"


def flags_for(unit: TranslationUnit, level: Level) -> list[str]:
    """All the flags but the action, the input and the output."""
    if level is Level.TIMED:
        return [*own_flags(unit), "-w"]
    is_clang = runs_clang(unit)
    flags = [*_without_source(unit, relevant_arguments(unit)), *steadying_flags(clang=is_clang)]
    if is_clang:
        flags.append("-ferror-limit=0")
    if not os.path.isabs(source_argument(unit)):
        # A group names its sources by absolute paths, and `__FILE__` is to stay as the command spells it.
        flags.append(f"-fmacro-prefix-map={unit.directory}/=")
    if level is Level.OPTIMISED:
        return flags
    added = [*_SAME_REFERENCES]
    if language(unit) == "c++" and not is_clang:
        added.append(_ANY_FUNCTION_MAY_THROW)
    settings = tuple(filter(_MAY_SET_MACROS.match, flags))
    macros = _flags_that_keep_macros(program_of(unit), language(unit), settings, tuple(added))
    if is_optimised(unit):
        added += ["-w", f"-U{_FORTIFY}"]
    return [*macros, *flags, *added]


def source_argument(unit: TranslationUnit) -> str:
    """The source, as the unit's command spells it."""
    return next((argument for argument in reversed(unit.arguments) if _is_source(unit, argument)), unit.path)


def _without_source(unit: TranslationUnit, arguments: list[str]) -> list[str]:
    source = source_argument(unit)
    return [argument for argument in arguments if argument not in (source, "--")]


def _is_source(unit: TranslationUnit, argument: str) -> bool:
    if os.path.basename(argument) != os.path.basename(unit.path):
        return False
    return os.path.realpath(os.path.join(unit.directory, argument)) == unit.source


@cache
def _flags_that_keep_macros(
    program: str, language: str, settings: tuple[str, ...], added: tuple[str, ...]
) -> list[str]:
    """Undoes what the `added` flags do to predefined macros, such as `__OPTIMIZE__` and `__PIC__`."""

    def predefined(*flags: str) -> dict[str, str]:
        run = run_compiler([program, *flags, "-dM", "-E", "-x", language, os.devnull], "/")
        return dict(_DEFINITION.findall(os.fsdecode(run.stdout)))

    own, changed = predefined(*settings), predefined(*settings, *added)
    flags = []
    for name in sorted(own.keys() | changed.keys()):
        if own.get(name) != changed.get(name):
            flags += [f"-U{name}", *([f"-D{name}={own[name]}"] if name in own else [])]
    return flags
