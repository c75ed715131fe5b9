"""Preprocesses a unit as if the files of an overlay were on disk.

The compiler runs in an `OverlayTree`. Which folders must be open is known only after a run: a link, a `..`
or an absolute include can lead out of the mirror, to the file on disk. So the output of each run is searched
for such *leaks*, they are closed, and the unit is run again. A leak that cannot be closed is an error.
"""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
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

# These look for a file, and leave no line in the output.
_PROBE = re.compile(rb'(?:__has_(?:include|include_next|embed)\s*\(|#[ \t]*embed)\s*[<"]([^>"\n\0]+)')


class Overlaid:
    """Serves any number of units, one at a time. What it returns names real paths, not the mirror's."""

    def __init__(self, overlay: Overlay, scratch: str) -> None:
        self._disk = Disk(overlay)
        self._mirror = OverlayTree(f"{scratch}/top")
        self._shown = {
            path: content and self._mirror.redirected(content) for path, content in overlay.items()
        }
        self._mirror.show(self._shown)
        self._probes: dict[str, list[str]] = {}  # For each file that was read, the names that it asks for.

    def preprocess(
        self, job: Job, extra: Sequence[str], depfile: str
    ) -> "subprocess.CompletedProcess[bytes]":
        """`extra` are arguments that stay as they are, and `depfile` is the one that they may ask for."""
        unit, mirror = job.unit, self._mirror
        mirror.enter_for(unit)
        mirror.enter(job.given)
        arguments = mirror.arguments(unit.arguments[1:], clang=runs_clang(unit), msvc=unit.msvc)
        moved = unit._replace(arguments=[program_of(unit), *arguments])
        command = preprocessing_command(moved, [mirror.top + folder for folder in job.given], extra)
        directory = mirror.top + unit.directory
        while True:
            done = run_compiler(command, directory, tuple(mirror.environment(unit).items()))
            if not self._close_leaks(done, directory, unit.flags.forced):
                break
        if (listed := Path(depfile)).exists():
            listed.write_bytes(self._without_top(listed.read_bytes()))
        return subprocess.CompletedProcess(
            unit.arguments, done.returncode, self._without_top(done.stdout), self._without_top(done.stderr)
        )

    def _close_leaks(
        self, done: "subprocess.CompletedProcess[bytes]", directory: str, forced: Sequence[str]
    ) -> bool:
        """False if the run had none, and so can be believed."""
        top = self._mirror.top
        names = {os.path.join(directory, path): each for path, each in names_by_file(done.stdout).items()}
        shown_before = len(self._shown)
        for path in names:
            if is_within(path, top):
                names[path].update(self._read(os.path.realpath(path.removeprefix(top))))
        quoted, angled = listed_folders(os.fsdecode(done.stderr), directory)
        leaks = list(self._leaks(names, [*quoted, *angled], forced))
        opened = self._mirror.enter(parent(path.removeprefix(top)) for path in leaks)
        if len(self._shown) > shown_before:
            self._mirror.show(self._shown)
            return True
        if leaks and not opened:
            raise InputError(f"the compiler cannot be made to read another version of {min(leaks)}")
        return opened

    def _read(self, path: str) -> list[str]:
        """The names that the file probes for. One with absolute includes joins the files to be shown."""
        if path not in self._probes:
            content = self._disk.read(path) if self._disk.is_file(path) else b""
            self._probes[path] = [os.fsdecode(name) for name in _PROBE.findall(content)]
            if (redirected := self._mirror.redirected(content)) != content:
                self._shown[path] = redirected
        return self._probes[path]

    def _leaks(self, names: dict[str, set[str]], folders: list[str], forced: Sequence[str]) -> Iterator[str]:
        """The paths that the compiler may have tried, and that lead to the disk's version of a file."""
        tried = set(names)
        for includer, included in names.items():
            tried.update(os.path.join(parent(includer), name) for name in included)
        # An absolute name in the command already points into the mirror.
        searched = {name for name in forced if not os.path.isabs(name)}.union(*names.values())
        for folder in folders:
            if not folder.startswith(FRAMEWORKS):
                tried.update(os.path.join(folder, name) for name in searched)
        # Resolving a path is slow, and few can lead to a file of the overlay.
        file_names = set(map(os.path.basename, self._shown))
        for path in tried:
            may_lead_there = os.path.basename(path) in file_names or os.path.islink(path)
            if may_lead_there and os.path.realpath(path) in self._shown:
                yield path

    def _without_top(self, text: bytes) -> bytes:
        top = os.fsencode(self._mirror.top)
        text = text.replace(top, b"").replace(top.replace(b" ", b"\\ "), b"")
        if b"/".join(top.split(b"/")[-2:]) in text:
            raise InputError(f"the compiler respells {self._mirror.top}; set TMPDIR to a plain path")
        return text
