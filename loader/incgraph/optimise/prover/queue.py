"""Hands the compiles of `UnitVersion`s to the pool, each in an overlay of its thread's own."""

import hashlib
import tempfile
import threading
from concurrent.futures import Future

from incgraph.build.compiler import OverlayTree
from incgraph.files.project import Project
from incgraph.optimise.prover.command import relevant_arguments
from incgraph.optimise.prover.compiling import CompileMode, OverlayCompile, UnitVersion, UnusableOutput
from incgraph.optimise.prover.diagnostics import Diagnostic
from incgraph.optimise.prover.originals import OriginalContents
from incgraph.optimise.prover.pool import CompilerPool, result_key
from incgraph.optimise.prover.results import CompileResult

# Raise it with any change to what a `CompileResult` means, so that older ones are not found.
_RESULT_VERSION = 6


class CompileQueue:
    """Starts compiles in `pool`, which must be open."""

    def __init__(self, project: Project, originals: OriginalContents, pool: CompilerPool) -> None:
        self._project = project
        self._originals = originals
        self._pool = pool
        self._overlays: dict[int, OverlayTree] = {}  # By thread. Building one is slow, so each keeps its own.

    def start(self, version: UnitVersion, mode: CompileMode) -> Future[CompileResult]:
        key = self._key(version, mode)
        return self._pool.start(key, lambda: self._result(key, version, mode))

    def _key(self, version: UnitVersion, mode: CompileMode) -> str:
        unit, files, replaced = version
        contents = [
            (
                path,
                hashlib.sha256(replaced[path]).digest() if path in replaced else self._originals.digest(path),
            )
            for path in sorted(files)
        ]
        # A sanitiser stores paths with their lengths, so the length of the overlay's path shows in the code.
        setting = (_RESULT_VERSION, mode.name, self._project.root, len(self._pool.scratch))
        return result_key(unit, setting, relevant_arguments(unit), contents)

    # The methods below run in the pool's threads.

    def _result(self, key: str, version: UnitVersion, mode: CompileMode) -> CompileResult:
        try:
            fields = self._pool.cached(key, version.files, lambda: [*self._compile(version, mode)])
        except UnusableOutput as error:
            return CompileResult.failed(Diagnostic("", 0, str(error), []))
        return CompileResult.from_json(fields)

    def _compile(self, version: UnitVersion, mode: CompileMode) -> CompileResult:
        thread = threading.get_ident()
        if thread not in self._overlays:
            self._overlays[thread] = OverlayTree(tempfile.mkdtemp(dir=self._pool.scratch) + "/top")
        overlay = self._overlays[thread]
        try:
            return OverlayCompile(version, self._project, self._originals, overlay, self._pool.run).run(mode)
        except OSError:
            # A full disk may have left half a file there, which the next compile would take for its input.
            del self._overlays[thread]
            raise
