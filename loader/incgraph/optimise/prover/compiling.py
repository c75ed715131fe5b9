"""Compiles one version of a translation unit, and reduces the output to what a comparison needs.

The compiler runs twice in an overlay of the file system that holds the replaced files: with `-E` for the
preprocessed text, and then for the diagnostics and the assembly.
"""

import os
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from incgraph.build.compiler import (
    CompilerAbortedError,
    CompilerRun,
    OverlayTree,
    first_diagnostic,
    program_of,
    runs_clang,
)
from incgraph.build.units import TranslationUnit
from incgraph.files.disk import parent
from incgraph.files.project import Project, suffix
from incgraph.optimise.prover import command, modules, preprocessed
from incgraph.optimise.prover.assembly.digests import Assembly
from incgraph.optimise.prover.assembly.references import UNGUARDED, references
from incgraph.optimise.prover.diagnostics import errors_and_warnings
from incgraph.optimise.prover.originals import OriginalContents
from incgraph.optimise.prover.results import CompileResult, pack
from incgraph.optimise.prover.sections import without_sections

_ASSEMBLY_SUFFIXES = (".s", ".sx")


class UnitVersion(NamedTuple):
    """A translation unit with some files replaced. All paths are real paths.

    A result is cached under the contents of `files`, so that set must not leave out a file that the compiler
    opens. Replaced text should keep its old line numbers, with `#line` where need be, since `__LINE__` is
    part of the code and a warning is known by its line.
    """

    unit: TranslationUnit
    files: frozenset[str]  # Every file that this version opens, its source included.
    replaced: Mapping[str, bytes]  # The contents of those that differ from the disk.


class CompileMode(Enum):
    """How much the compiler is asked to do."""

    SYNTAX = 1
    CODE = 2
    ALL_FUNCTIONS = 3  # Code also for the inline functions that nothing calls, without optimisation.
    REFERENCES = 4  # What each symbol names, without optimisation and with the initialiser of <iostream>.


class UnusableOutput(Exception):
    """The compiler ended normally, but what it gave says nothing sure about the files. It is not cached."""


RunCompiler = Callable[[list[str], str, Mapping[str, str]], CompilerRun]
"""Runs a command in a directory, with variables added to the environment."""


class OverlayCompile:
    """One compile. No other may use `overlay`, or the folder that holds it, until `run` has returned."""

    def __init__(
        self,
        version: UnitVersion,
        project: Project,
        originals: OriginalContents,
        overlay: OverlayTree,
        run_compiler: RunCompiler,
    ) -> None:
        self._version = version
        self._unit = version.unit
        self._project = project
        self._originals = originals
        self._overlay = overlay
        self._run_compiler = run_compiler
        self._is_clang = runs_clang(version.unit)
        self._real_path = cache(lambda path: os.path.realpath(self._outside_overlay(path)))

    def run(self, mode: CompileMode) -> CompileResult:
        self._fill_overlay()
        text, pieces = self._preprocess()
        if modules.are_used(self._unit, text or b""):
            raise UnusableOutput(modules.USES_MODULES)
        if text is not None and suffix(self._unit.path) in _ASSEMBLY_SUFFIXES:
            return self._result_of_assembly_source(pieces, mode)

        output, run = self._invoke(self._action(mode))
        printed = os.fsdecode(run.stdout + run.stderr)
        errors, warnings = errors_and_warnings(printed.replace(self._overlay.top, ""), self._real_path)
        if output is None or text is None:
            if not errors:
                # It is an internal error, or a wrapper script has hidden what became of the compiler.
                raise CompilerAbortedError(first_diagnostic(run))
            if not errors[0].path:  # It is about the command or the installation.
                raise UnusableOutput(errors[0].message)
            return CompileResult.failed(errors[0], run.cpu_seconds)
        read_the_source = self._real_path(self._unit.path) in map(self._real_path, pieces)
        if not read_the_source or (mode is not CompileMode.SYNTAX and not output):
            raise UnusableOutput(f"{self._unit.arguments[0]} does not answer -E and -S as GCC and Clang do")

        top = os.fsencode(self._overlay.top)
        assembly = output.replace(top, b"").decode("latin-1")
        if mode is CompileMode.REFERENCES:
            symbols = pack(references(assembly))
        else:
            symbols = pack(Assembly(assembly).digests(local_functions=mode is CompileMode.ALL_FUNCTIONS))
        return CompileResult(
            error=None,
            warnings=warnings,
            text_digests=self._text_digests(pieces),
            packed_symbols=symbols,
            sizes_ahead_of_streams=preprocessed.sizes_ahead_of_streams(text.replace(top, b"")),
            seconds=run.cpu_seconds,
        )

    def _result_of_assembly_source(self, pieces: dict[str, list[bytes]], mode: CompileMode) -> CompileResult:
        """The preprocessed text of an assembly source is its code."""
        text = [piece for of_file in pieces.values() for piece in of_file]
        if mode is CompileMode.REFERENCES:
            # Code that a person wrote is not followed. So its symbols stay unknown, and may do anything.
            source = b"\n".join(text) or self._originals.read(self._unit.source)
            symbols = pack({UNGUARDED: references(source.decode("latin-1"))[UNGUARDED]})
        else:
            symbols = pack({"the assembly": preprocessed.text_digest(text)})
        return CompileResult(None, [], self._text_digests(pieces), symbols, None, seconds=0.0)

    def _fill_overlay(self) -> None:
        """Puts in the replaced files, and a copy of each file whose absolute includes would lead out."""
        overlay, (_, files, replaced) = self._overlay, self._version
        overlay.enter_for(self._unit)
        overlay.enter(parent(path) for path in files if self._project.holds(path))
        contents = dict(replaced)
        for path in files:
            content = replaced[path] if path in replaced else self._originals.read(path)
            redirected = overlay.redirected(content)
            if redirected != content:
                contents[path] = redirected
        overlay.show(contents)

    def _preprocess(self) -> tuple[bytes | None, dict[str, list[bytes]]]:
        """Returns the preprocessed text, or None after an error, and the pieces of it from each file.

        Most folders of the overlay are links to the real ones. Through such a link the compiler may reach the
        original of a replaced file, or a precompiled header, and the proof would be about the wrong text. The
        output shows that. The overlay then gets its own folders on that route, and the compiler runs again.
        """
        action = ["-E", "-w"] if self._is_clang else ["-E", "-w", "-fpch-preprocess"]
        while True:
            text, _ = self._invoke(action)
            pieces = preprocessed.text_by_file(text or b"")
            escaped = [*preprocessed.precompiled_headers(text or b""), *filter(self._is_original, pieces)]
            if not escaped:
                return text, pieces
            if not self._overlay.enter(parent(self._outside_overlay(path)) for path in escaped):
                path = self._real_path(escaped[0])
                raise UnusableOutput(f"the compiler cannot be made to read an edited copy of {path}")

    def _is_original(self, opened: str) -> bool:
        """Whether a path that the compiler opened leads to a replaced file on disk, and not to its copy."""
        real = self._real_path(opened)
        if real not in self._version.replaced:
            return False
        return os.path.realpath(os.path.join(self._overlay.top + self._unit.directory, opened)) == real

    def _outside_overlay(self, opened: str) -> str:
        """Returns the absolute path that the compiler would have opened without the overlay."""
        return os.path.join(self._unit.directory, opened.removeprefix(self._overlay.top))

    def _text_digests(self, pieces: dict[str, list[bytes]]) -> dict[str, str]:
        """Returns a digest for each of the project's files, under whatever paths it was opened."""
        by_real_path: dict[str, list[bytes]] = {}
        for opened, of_file in pieces.items():
            real = self._real_path(opened)
            # Not `<built-in>` or the like.
            is_file = not opened.startswith("<") and os.path.isfile(without_sections(real))
            if self._project.holds(real) and is_file:
                by_real_path.setdefault(real, []).extend(of_file)
        return {path: preprocessed.text_digest(of_file) for path, of_file in by_real_path.items()}

    def _action(self, mode: CompileMode) -> list[str]:
        if mode is CompileMode.SYNTAX:
            return ["-fsyntax-only"]
        if mode is CompileMode.REFERENCES:
            return ["-S", "-O0", "-w"]
        if mode is CompileMode.CODE:
            return [command.WITHOUT_IOSTREAM_INITIALISER, "-S"]
        all_functions = "-femit-all-decls" if self._is_clang else "-fkeep-inline-functions"
        return [command.WITHOUT_IOSTREAM_INITIALISER, "-S", "-O0", all_functions]

    def _invoke(self, action: list[str]) -> tuple[bytes | None, CompilerRun]:
        """Runs the compiler once. Returns what it wrote to its output file, or None if it failed."""
        unit, overlay = self._unit, self._overlay
        folder = parent(overlay.top)
        arguments = command.arguments_in_overlay(unit, overlay, clang=self._is_clang)
        output = Path(folder, "output")
        output.write_bytes(b"")  # `-fsyntax-only` writes none, and the last compile's must not be read.
        run = self._run_compiler(
            [program_of(unit), *arguments, *action, "-o", str(output)],
            overlay.top + unit.directory,
            overlay.environment(unit) | {"TMPDIR": folder},
        )
        return (None if run.returncode else output.read_bytes()), run
