"""Runs a unit's real preprocessor as if the files of an overlay were on disk.

The compiler runs in an `OverlayTree`: a copy of the file system that is made of links, in which only the
overlay's files differ. A link, a `..` or an absolute include can lead out of that tree and back to the disk's
version of a file. Which paths do so is known only after a run. So the output of each run is searched for such
*leaks*, the folders that they pass through are opened in the tree, and the unit is run again.

A result is returned only from a run that had no leak. A leak that cannot be closed is an error.
"""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from incgraph.build.compiler import (
    FRAMEWORKS,
    Overlay,
    OverlayTree,
    listed_folders,
    preprocessing_command,
    program_of,
    run_compiler,
    runs_clang,
)
from incgraph.errors import InputError
from incgraph.files.disk import Disk, is_within, parent
from incgraph.preprocess.fallback.output import names_by_file
from incgraph.preprocess.includes import Job

# `__has_include` and `#embed` look for a file, and leave no line in the output.
_PROBE = re.compile(rb'(?:__has_(?:include|include_next|embed)\s*\(|#[ \t]*embed)\s*[<"]([^>"\n\0]+)')


class OverlayRunner:
    """Preprocesses any number of units under one overlay, one at a time."""

    def __init__(self, overlay: Overlay, scratch: str) -> None:
        self._disk = Disk(overlay)
        self._tree = OverlayTree(f"{scratch}/top")
        # The files that differ in the tree: the overlay's, and those whose absolute includes were redirected.
        self._replaced = {
            path: None if content is None else self._tree.redirected(content)
            for path, content in overlay.items()
        }
        self._tree.show(self._replaced)
        self._probed_names: dict[str, list[str]] = {}  # By the real path of each file inspected so far.

    def preprocess(self, job: Job, extra: Sequence[str], depfile: str) -> subprocess.CompletedProcess[bytes]:
        """Runs the compiler. Its output, and `depfile` if it writes that, name real paths, not the tree's.

        The arguments in `extra` are added as they are, and do not point into the tree.
        """
        unit, tree = job.unit, self._tree
        tree.enter_for(unit)
        tree.enter(job.given)
        arguments = tree.arguments(unit.arguments[1:], clang=runs_clang(unit), msvc=unit.msvc)
        unit_in_tree = unit._replace(arguments=[program_of(unit), *arguments])
        command = preprocessing_command(unit_in_tree, [tree.top + folder for folder in job.given], extra)
        directory = tree.top + unit.directory
        while True:
            run = run_compiler(command, directory, tuple(tree.environment(unit).items()))
            if not self._close_leaks(run, directory, unit.flags.forced):
                break
        depfile_path = Path(depfile)
        if depfile_path.exists():
            depfile_path.write_bytes(self._with_real_paths(depfile_path.read_bytes()))
        stdout, stderr = self._with_real_paths(run.stdout), self._with_real_paths(run.stderr)
        return subprocess.CompletedProcess(unit.arguments, run.returncode, stdout, stderr)

    def _close_leaks(
        self, run: subprocess.CompletedProcess[bytes], directory: str, forced: Sequence[str]
    ) -> bool:
        """Mends the tree where `run` may have left it. False if nothing was amiss, so the run is valid."""
        top = self._tree.top
        names_by_includer = {
            os.path.join(directory, path): names for path, names in names_by_file(run.stdout).items()
        }
        replaced_before = len(self._replaced)
        for path, names in names_by_includer.items():
            if is_within(path, top):
                real = os.path.realpath(path.removeprefix(top))
                self._inspect(real)
                names.update(self._probed_names[real])
        quoted, angled = listed_folders(os.fsdecode(run.stderr), directory)
        leaks = self._leaks(_tried_paths(names_by_includer, [*quoted, *angled], forced))
        has_new_folders = self._tree.enter(parent(path.removeprefix(top)) for path in leaks)
        if len(self._replaced) > replaced_before:
            self._tree.show(self._replaced)
            return True
        if leaks and not has_new_folders:
            raise InputError(f"the compiler cannot be made to read another version of {min(leaks)}")
        return has_new_folders

    def _inspect(self, path: str) -> None:
        """Notes the names that a file probes for, and redirects its absolute includes into the tree."""
        if path in self._probed_names:
            return
        content = self._disk.read(path) if self._disk.is_file(path) else b""
        self._probed_names[path] = [os.fsdecode(name) for name in _PROBE.findall(content)]
        redirected = self._tree.redirected(content)
        if redirected != content:
            self._replaced[path] = redirected

    def _leaks(self, tried: set[str]) -> list[str]:
        """Those of the `tried` paths that lead to the disk's version of a replaced file."""
        # Resolving a path is slow, so those that cannot lead to a replaced file are ruled out first.
        file_names = {os.path.basename(path) for path in self._replaced}
        suspects = (path for path in tried if os.path.basename(path) in file_names or os.path.islink(path))
        return [path for path in suspects if os.path.realpath(path) in self._replaced]

    def _with_real_paths(self, text: bytes) -> bytes:
        """Takes the tree's top off each path in `text`. A depfile writes it with its spaces escaped."""
        top = os.fsencode(self._tree.top)
        text = text.replace(top, b"").replace(top.replace(b" ", b"\\ "), b"")
        # If the end of the top is still there, the compiler has escaped its start in some other way.
        if b"/".join(top.split(b"/")[-2:]) in text:
            raise InputError(f"the compiler respells {self._tree.top}; set TMPDIR to a plain path")
        return text


def _tried_paths(
    names_by_includer: dict[str, set[str]], include_path: list[str], forced: Sequence[str]
) -> set[str]:
    """Every path that the compiler may have tried: each name beside its includer, and in each folder."""
    tried = set(names_by_includer)
    for includer, names in names_by_includer.items():
        tried.update(os.path.join(parent(includer), name) for name in names)
    # An absolute name in the command already points into the tree.
    searched = {name for name in forced if not os.path.isabs(name)}.union(*names_by_includer.values())
    for folder in include_path:
        if not folder.startswith(FRAMEWORKS):
            tried.update(os.path.join(folder, name) for name in searched)
    return tried
