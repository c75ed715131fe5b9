"""Compiles a group at one `Level`. It reads the checkout as it is, and writes only in the scratch folder."""

import os
import re
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from pathlib import Path
from typing import NamedTuple

from incgraph.build.compiler import (
    CompilerAbortedError,
    CompilerRun,
    first_diagnostic,
    program_of,
    runs_clang,
)
from incgraph.build.units import TranslationUnit, language
from incgraph.files.project import Project
from incgraph.optimise.prover import modules, preprocessed
from incgraph.optimise.prover.assembly.objects import ObjectReader
from incgraph.optimise.prover.diagnostics import errors_and_warnings
from incgraph.optimise.prover.groups import blame
from incgraph.optimise.prover.groups.command import flags_for, source_argument
from incgraph.optimise.prover.groups.model import Compiled, ForcedHeader, Group, Level, Mismatch, warning_key
from incgraph.optimise.prover.originals import OriginalContents
from incgraph.optimise.prover.pool import CompilerPool, result_key

# Raise it with any change to what a `Compiled` means, so that older ones are not found.
_RESULT_VERSION = 2
_OPTIMISING_PRAGMA = re.compile(
    rb"^\s*(#\s*pragma\s+(?:(?:GCC|clang)\s+(?:optimize|fp)|STDC|float_control)\b.*)", re.M
)
# GCC takes an included source for a header, and then warns of each class that uses an anonymous namespace.
# The groups of `speedup` begin in the same way.
_GROUP_PROLOGUE = """#if defined __cplusplus && defined __GNUC__ && !defined __clang__
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif
"""
_HEADER_TEXT = "forced-header.h"
_real_path: Callable[[str], str] = cache(os.path.realpath)


class _HeaderFiles(NamedTuple):
    """A forced header on disk."""

    as_text: list[str]  # The flags that force it in for `-E`.
    as_built: list[str]  # Those for a compile.
    precompiling: CompilerRun | None = None


class GroupCompiler:
    """Starts compiles in `pool`, which must be open, and keeps their results for later runs."""

    def __init__(self, project: Project, originals: OriginalContents, pool: CompilerPool) -> None:
        self._project = project
        self._originals = originals
        self._pool = pool
        self._futures: dict[tuple[Group, Level], Future[Compiled]] = {}
        self._headers: dict[str, _HeaderFiles] = {}
        self._header_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def start(self, group: Group, level: Level) -> Future[Compiled]:
        """A compile that crashes or takes too long counts as one with an error, and is not kept."""
        known = self._futures.get((group, level))
        if known and not known.cancelled():
            return known
        unit = group.sources[0].unit
        flags = flags_for(unit, level)
        files = sorted({path for source in group.sources for path in source.files})
        digests = [(path, self._originals.digest(path)) for path in files]
        inputs = [source_argument(source.unit) for source in group.sources]
        setting = (_RESULT_VERSION, level.name, self._project.root)
        key = result_key(unit, setting, flags, inputs, group.header, digests)

        def work() -> Compiled:
            try:
                return self._result(key, group, level, flags, files)
            except CompilerAbortedError as error:
                return Compiled([Mismatch(str(error))], seconds=0, peak_bytes=0)

        self._futures[group, level] = self._pool.start(key, work)
        return self._futures[group, level]

    # The methods below run in the pool's threads.

    def _result(self, key: str, group: Group, level: Level, flags: list[str], files: list[str]) -> Compiled:
        """The key holds only the files that the sources read alone. A result lists any others itself."""
        while True:
            fields = self._pool.cached(
                key, files, lambda: self._compile(group, level, flags, files).as_json()
            )
            result = Compiled.from_json(fields)
            today = tuple((path, self._originals.digest(path).hex()) for path, _ in result.unforeseen)
            if today == result.unforeseen:
                return result
            key = result_key(group.sources[0].unit, key, today)

    def _compile(self, group: Group, level: Level, flags: list[str], files: list[str]) -> Compiled:
        unit = group.sources[0].unit
        header = self._header_files(unit, group.header, flags) if group.header else _HeaderFiles([], [])
        with tempfile.TemporaryDirectory(dir=self._pool.scratch) as folder:
            input_file = _input_file(group, folder)
            output = Path(folder, "output")

            def run(*arguments: str) -> tuple[CompilerRun, bytes]:
                done = self._run(unit, [*flags, *arguments, input_file, "-o", str(output)], folder)
                return done, output.read_bytes() if output.exists() else b""

            text = b"" if level is Level.TIMED else run(*header.as_text, "-E", "-w")[1]
            if modules.are_used(unit, text):
                return Compiled([Mismatch(modules.USES_MODULES)], seconds=0, peak_bytes=0)
            output.unlink(missing_ok=True)
            done, code = run(*header.as_built, "-c" if level is Level.TIMED else "-S")

        runs = [each for each in (header.precompiling, done) if each]
        printed = "".join(os.fsdecode(each.stdout + each.stderr) for each in runs)
        header_seconds = header.precompiling.cpu_seconds if header.precompiling else 0.0
        result = Compiled([], done.cpu_seconds, done.peak_bytes, header_seconds)

        def real_path(opened: str) -> str:
            return _real_path(os.path.join(unit.directory, opened))

        readings = [(real_path(path), own) for path, own in preprocessed.text_by_inclusion(text, input_file)]
        result = self._with_texts(result, readings, group, files)
        if failed := next((each for each in runs if each.returncode), None):
            errors = blame.errors_of(printed, group, input_file, real_path, self._project.show)
            if not errors:  # It is an internal error, or a wrapper script has hidden the compiler's.
                raise CompilerAbortedError(first_diagnostic(failed))
            return result._replace(errors=errors)
        if level is Level.TIMED:
            return result
        if not code or not text:
            raise CompilerAbortedError(f"{unit.arguments[0]} does not answer -E and -S as GCC and Clang do")
        needs_outlines = level is Level.UNOPTIMISED and runs_clang(unit) and language(unit) == "c++"
        return result._replace(
            warnings=frozenset(map(warning_key, errors_and_warnings(printed, real_path)[1])),
            contents=ObjectReader(code.decode("latin-1"), outlines=needs_outlines).contents(),
        )

    def _with_texts(
        self, result: Compiled, readings: list[tuple[str, bytes]], group: Group, files: list[str]
    ) -> Compiled:
        """Adds what the preprocessor made of each file. `readings` has real paths."""
        is_a_file = {
            path for path, _ in readings if not path.startswith(self._pool.scratch) and os.path.isfile(path)
        }
        sources = {source.unit.source for source in group.sources}
        own = [
            (path, text)
            for path, text in readings
            if path in is_a_file and (path in sources or self._project.holds(path)) and text.strip()
        ]
        pragmas = (found[1] for _, text in own if (found := _OPTIMISING_PRAGMA.search(text)))
        unforeseen = sorted(is_a_file.difference(files))
        # A file's reading ends after those of its includes.
        paths = [path for path, _ in readings]
        header_end = next((index for index, path in enumerate(paths) if path.endswith(_HEADER_TEXT)), 0)
        return result._replace(
            header_files=frozenset(filter(self._project.holds, is_a_file.intersection(paths[:header_end]))),
            texts=frozenset((path, preprocessed.text_digest([text])) for path, text in own),
            pragma=os.fsdecode(next(pragmas, b"")),
            unforeseen=tuple((path, self._originals.digest(path).hex()) for path in unforeseen),
        )

    def _header_files(self, unit: TranslationUnit, header: ForcedHeader, flags: list[str]) -> _HeaderFiles:
        """Writes the header, and precompiles it, once for all the groups that have these flags."""
        key = result_key(unit, language(unit), header, flags)
        with self._header_locks[key]:
            if key not in self._headers:
                self._headers[key] = self._make_header(unit, header, flags)
            return self._headers[key]

    def _make_header(self, unit: TranslationUnit, header: ForcedHeader, flags: list[str]) -> _HeaderFiles:
        folder = tempfile.mkdtemp(dir=self._pool.scratch)
        lines = ["#pragma GCC system_header\n", *(f"#include {name}\n" for name in header.includes)]
        text, built, empty = (os.path.join(folder, name) for name in (_HEADER_TEXT, "built.h", "empty.h"))
        for path, content in ((text, lines), (built, lines), (empty, [])):
            Path(path).write_bytes(os.fsencode("".join(content)))
        # These are the flags that CMake uses.
        if runs_clang(unit):
            output = built + ".pch"
            forced = ["-fpch-instantiate-templates", "-Xclang", "-include", "-Xclang", built]
            making = ["-Xclang", "-emit-pch", *forced]
            using = ["-Xclang", "-include-pch", "-Xclang", output, *forced]
        else:
            output = built + ".gch"
            making = ["-include", built]
            using = ["-Winvalid-pch", *making]
        action = ["-x", f"{language(unit)}-header", "-c", empty, "-o", output]
        return _HeaderFiles(["-include", text], using, self._run(unit, [*flags, *making, *action], folder))

    def _run(self, unit: TranslationUnit, arguments: list[str], folder: str) -> CompilerRun:
        variables = dict(unit.environment) | {"TMPDIR": folder}
        return self._pool.run([program_of(unit), *arguments], unit.directory, variables)


def _input_file(group: Group, folder: str) -> str:
    """The source itself for a group of one. Otherwise a new file that includes each source."""
    units = [source.unit for source in group.sources]
    if len(units) == 1:
        return source_argument(units[0])
    path = os.path.join(folder, "group.c" if language(units[0]) == "c" else "group.cxx")
    includes = [f'#include "{os.path.join(unit.directory, source_argument(unit))}"\n' for unit in units]
    Path(path).write_bytes(os.fsencode("".join([_GROUP_PROLOGUE, "#line 1\n", *includes])))
    return path
