"""Rewrites a compile command so that it only preprocesses, and writes no file."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from incgraph.build.compiler.programs import runs_clang
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.parser import located
from incgraph.build.flags.pass_through import is_followed_by_depfile, unwrapped, wrapped
from incgraph.build.units import PCH_SUFFIXES, TranslationUnit

# These take the next argument as their value when they stand alone.
_DROPPED_WITH_VALUE = frozenset({
    "-o", "--output", "-MF", "-MT", "-MQ", "-MJ", "-dependency-file", "-dependency-dot",
    "-header-include-file",
    "--serialize-diagnostics", "-serialize-diagnostics", "-serialize-diagnostic-file", "-diagnostic-log-file",
    "-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir", "-include-pch", "-index-store-path",
    "-index-unit-output-path", "-gen-cdb-fragment-path", "-module-dependency-dir", "-split-dwarf-file",
    "-split-dwarf-output", "-opt-record-file", "-coverage-notes-file", "-coverage-data-file",
})  # fmt: skip
# The value of one of these stays, even if it looks like an option that is dropped.
_KEPT_WITH_VALUE = frozenset(
    {"-Xlinker", "-Xassembler", "-mllvm", "-I", "-D", "-U", "-include", "-isystem", "-iquote"}
)
# What writes a file, chooses another action, changes the form of the output, or turns warnings into failures.
_DROPPED = re.compile(
    r"""-(?:c|S|E|P|C|CC|H|v|\#\#\#|M|MM|MD|MMD|MG|MP|MV|d[DIMNU]|pipe|pedantic-errors|fsyntax-only
          |emit-[\w-]+|frewrite-\w+|fdirectives-only|fpch-preprocess|fuse-line-directives|fdebug-cpp
          |fminimize-whitespace|fmodules|fcxx-modules|fimplicit-modules|gsplit-dwarf|fstack-usage
          |ftest-coverage|-?coverage|-(?:write-)?(?:user-)?dependencies
          |-(?:compile|assemble|precompile|analyze|no-line-commands|comments|comments-in-macros))$
      |-(?:o(?!bjc|penmp)|M[FTQJ]|-output=|-?save-temps|-?save-stats|Werror|fdump-|fdeps-|fopt-info
          |ftime-trace|time=|fcallgraph-info|fsave-optimization-record|foptimization-record
          |fproc-stat-report|fmodule-output|fmodule-mapper|fmodules-cache-path|fdiagnostics-
          |fcolor-diagnostics|fmessage-length|aux-info=|-serialize-diagnostics=|fcrash-diagnostics)""",
    re.X,
)
_DROPPED_BY_CL = re.compile(
    r"[-/](?:(?:c|P|E|EP|C|WX|Zi|ZI|Zs)$|F[aAdeimopRr]|Y[cu]|showIncludes|sourceDependencies)"
)


def preprocessing_command(unit: TranslationUnit, given: Sequence[str], extra: Sequence[str]) -> list[str]:
    """A command that prints the preprocessed text with its includes (`-dI`), and the include path (`-v`).

    `given` are more folders for `-I`, and `extra` are more arguments.
    """
    compiler, *arguments = _forcing_headers_as_text(unit)
    action = ["-E", "-v", "-w", *wrapped("-Xclang" if unit.msvc else "", "-dI")]
    if unit.msvc:
        # The source's path may look like an option, as `/Foo/a.c` does.
        arguments = [each for each in arguments if not _DROPPED_BY_CL.match(each) or each.endswith(unit.path)]
    end_of_options = arguments.index("--") if "--" in arguments else len(arguments)
    return [
        compiler,
        *action,
        *without_outputs(arguments[:end_of_options], unit.msvc),
        *modules_flag(unit),
        *(f"-I{folder}" for folder in given),
        *extra,
        *arguments[end_of_options:],
    ]


def parsing_arguments(unit: TranslationUnit) -> list[str]:
    """What a front end needs of the command to read the same text: no compiler, no action and no output."""
    return list(without_outputs(_forcing_headers_as_text(unit)[1:], unit.msvc))


def without_outputs(arguments: list[str], msvc: bool) -> Iterator[str]:
    """The arguments that neither write a file nor choose the action."""
    remaining = unwrapped(arguments)
    for wrapper, argument in remaining:
        if msvc and not wrapper and argument in ("-MD", "-MT"):  # To cl, the choice of a runtime library.
            yield argument
        elif argument in _DROPPED_WITH_VALUE or is_followed_by_depfile(wrapper, argument):
            next(remaining, None)
        elif not _is_dropped(argument):
            yield from wrapped(wrapper, argument)
            if argument in _KEPT_WITH_VALUE and (value := next(remaining, None)):
                yield from wrapped(*value)


def modules_flag(unit: TranslationUnit) -> list[str]:
    """`-fmodules`, for a GCC that is given it. There it defines `__cpp_modules`, and writes nothing.

    `without_outputs` drops the flag, since it makes Clang compile modules into a cache.
    """
    return ["-fmodules"] if "-fmodules" in unit.arguments and not runs_clang(unit) else []


def _forcing_headers_as_text(unit: TranslationUnit) -> list[str]:
    """The unit's command, in a form that reads each forced header itself and not its precompiled form.

    For `-include a.h`, Clang's driver takes `a.h.pch` once the build has made it. The output then shows the
    source from which that was compiled, which with CMake is an empty file. `-Xpreprocessor` avoids this.
    """
    headers = (os.path.join(unit.directory, name) for name in unit.flags.forced)
    if unit.msvc or not any(os.path.exists(path + ending) for path in headers for ending in PCH_SUFFIXES):
        return unit.arguments
    arguments = unit.arguments.copy()
    # From the end, so that a replacement does not move the options that are still to come.
    options = sorted(located(unit.arguments, GNU, unit.path), key=lambda option: option[2], reverse=True)
    for meaning, name, start, end in options:
        if meaning == "forced" and arguments[start].lstrip("-").startswith("include"):
            arguments[start:end] = ["-Xpreprocessor", "-include", "-Xpreprocessor", name]
    return arguments


@lru_cache(maxsize=4096)
def _is_dropped(argument: str) -> bool:
    return bool(_DROPPED.match(argument))
