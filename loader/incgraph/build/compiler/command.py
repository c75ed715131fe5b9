"""Rewrites a compile command so that it only preprocesses, and writes no file."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from incgraph.build.compiler.programs import runs_clang
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.parser import located
from incgraph.build.flags.pass_through import unwrapped, wrapped
from incgraph.build.units import TranslationUnit

# These take the next word as their value when they stand alone.
_DROPPED_WITH_VALUE = frozenset({
    "-o", "--output", "-MF", "-MT", "-MQ", "-MJ", "-dependency-file", "-dependency-dot",
    "-header-include-file",
    "--serialize-diagnostics", "-serialize-diagnostics", "-serialize-diagnostic-file", "-diagnostic-log-file",
    "-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir", "-include-pch", "-index-store-path",
    "-index-unit-output-path", "-gen-cdb-fragment-path", "-module-dependency-dir", "-split-dwarf-file",
    "-split-dwarf-output", "-opt-record-file", "-coverage-notes-file", "-coverage-data-file",
})  # fmt: skip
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
    """A command that prints the text with its include lines (`-dI`), and the search path (`-v`)."""
    compiler, *words = _forcing_headers_as_text(unit)
    own = ["-E", "-v", "-w", *(["-Xclang"] if unit.msvc else []), "-dI"]
    if unit.msvc:
        words = [word for word in words if not _DROPPED_BY_CL.match(word) or word.endswith(unit.path)]
    end = words.index("--") if "--" in words else len(words)
    kept = [*without_outputs(words[:end], unit.msvc), *modules_flag(unit)]
    return [compiler, *own, *kept, *(f"-I{folder}" for folder in given), *extra, *words[end:]]


def _forcing_headers_as_text(unit: TranslationUnit) -> list[str]:
    """The unit's command, in a form that reads each forced header itself.

    For `-include a.h`, Clang's driver takes `a.h.pch` once the build has made it. The output then shows the
    source from which that was compiled, which with CMake is an empty file. `-Xpreprocessor` avoids this.
    """
    headers = (os.path.join(unit.directory, name) for name in unit.flags.forced)
    if unit.msvc or not any(os.path.exists(path + ending) for path in headers for ending in (".pch", ".gch")):
        return unit.arguments
    words = [*unit.arguments]
    options = sorted(located(unit.arguments, GNU, unit.path), key=lambda option: option[2], reverse=True)
    for meaning, name, start, end in options:
        if meaning == "forced" and words[start].lstrip("-").startswith("include"):
            words[start:end] = ["-Xpreprocessor", "-include", "-Xpreprocessor", name]
    return words


def modules_flag(unit: TranslationUnit) -> list[str]:
    """`-fmodules`, for a GCC that is given it. There it defines `__cpp_modules`, and writes nothing.

    `without_outputs` drops the flag, since it makes Clang compile modules into a cache.
    """
    return ["-fmodules"] if "-fmodules" in unit.arguments and not runs_clang(unit) else []


def without_outputs(words: list[str], msvc: bool) -> Iterator[str]:
    """The arguments that neither write a file nor choose the action."""
    remaining = unwrapped(words)
    for wrapper, word in remaining:
        if msvc and not wrapper and word in ("-MD", "-MT"):  # To cl, the choice of a runtime library.
            yield word
        elif word in _DROPPED_WITH_VALUE or (
            wrapper in ("-Wp,", "-Xpreprocessor") and word in ("-MD", "-MMD")
        ):
            next(remaining, None)
        elif not _is_dropped(word):
            yield from wrapped(wrapper, word)
            if word in _KEPT_WITH_VALUE and (value := next(remaining, None)):
                yield from wrapped(*value)


@lru_cache(maxsize=4096)
def _is_dropped(word: str) -> bool:
    return bool(_DROPPED.match(word))
