"""Writes the files that a user asked for. Every command does that here, and so in the same way.

A file is replaced whole: the new content goes into a temporary file beside it, which gets the old file's
owner, mode and extended attributes, and is then renamed over it. A full disk or a crash thus loses nothing.
A symbolic link is followed, and stays a link.

Where a rename would change what the file is, the content is written into the file itself. That is so for a
pipe or a device, for a file with several hard links, and for one whose owner or folder allows no copy.
"""

import codecs
import os
import shutil
import stat
import uuid
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from incgraph import cleanup
from incgraph.errors import FileError, readable

STANDARD_OUTPUT = Path("-")
_STANDARD_STREAMS = (Path("/dev/stdout"), Path("/dev/stderr"))  # Either may be redirected to a file.
_ANY_WRITE_PERMISSION = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def check_writable(path: Path) -> None:
    """Raises a `FileError` if `path` cannot be written. A slow command calls it before its work."""
    if path == STANDARD_OUTPUT:
        raise FileError(path, "this output cannot go to standard output\nGive the name of a file.")
    with readable(path):
        try:
            status = path.stat()
        except FileNotFoundError:
            folder = path.resolve().parent
            if not folder.is_dir():
                raise FileError(folder if path.is_symlink() else path.parent, "no such folder") from None
            if not os.access(folder, os.W_OK | os.X_OK):
                raise FileError(path, "its folder is read-only") from None
            return
    if stat.S_ISDIR(status.st_mode):
        raise FileError(path, "it is a folder")
    # The system would let root write any file, so the mode is tested as well.
    if not status.st_mode & _ANY_WRITE_PERMISSION or not os.access(path, os.W_OK):
        raise FileError(path, "it is read-only")


def has_signature(path: Path, signature: str) -> bool:
    """Whether the file begins with this text, by which a command knows its own earlier output."""
    with readable(path), path.open("rb") as file:
        start = file.read(len(codecs.BOM_UTF8 + signature.encode()))
    return start.decode("utf-8-sig", "replace").startswith(signature)


def is_stream(path: Path) -> bool:
    """Whether a second write would add to the first, as with a pipe, a device or this process's own log."""
    if not path.exists():
        return False
    return not path.is_file() or path.resolve() in map(Path.resolve, _STANDARD_STREAMS)


def write_file(path: Path, content: bytes) -> None:
    """Writes a file or a stream, or raises a `FileError` that names it."""
    check_writable(path)
    if not is_stream(path):
        write_files({path: content})
        return
    with readable(path), path.open("ab") as stream:
        stream.write(content)


def write_files(contents: Mapping[Path, bytes]) -> None:
    """Writes all of these regular files, or none.

    Every new content is on disk before the first file changes. From then on a signal has to wait, and a
    failure puts back the files that have changed already.
    """
    for path in contents:
        check_writable(path)
    with ExitStack() as temporaries:
        replacements = [_Replacement(path, content, temporaries) for path, content in contents.items()]
        with cleanup.uninterrupted(), ExitStack() as undoing:
            for replacement in replacements:
                undoing.callback(replacement.undo)
                replacement.commit()
            undoing.pop_all()


class _Replacement:
    """The new content of one file, made ready to take the place of the old."""

    def __init__(self, path: Path, content: bytes, temporaries: ExitStack) -> None:
        self._path = path  # As the user wrote it, for messages.
        self._content = content
        with readable(path):
            self._target = path.resolve()
            self._old_content = self._target.read_bytes() if self._target.exists() else None
            self._temporary = self._write_temporary(temporaries)

    def _write_temporary(self, temporaries: ExitStack) -> Path | None:
        """Returns the file to rename over the target, or None if the target must be written in place."""
        old = None if self._old_content is None else self._target.stat()
        if old and old.st_nlink > 1:
            return None
        temporary = self._target.with_name(f".incgraph-{uuid.uuid4().hex}")
        temporaries.enter_context(cleanup.owned(lambda: temporary, partial(Path.unlink, missing_ok=True)))
        try:
            temporary.touch(0o600 if old else 0o666, exist_ok=False)
            temporary.write_bytes(self._content)
            if old:
                os.chown(temporary, old.st_uid, old.st_gid)
                shutil.copystat(self._target, temporary)
                os.utime(temporary)  # The old time came along, and would keep the build from seeing the edit.
        except PermissionError:
            return None
        return temporary

    def commit(self) -> None:
        with readable(self._path):
            if self._temporary:
                self._temporary.replace(self._target)
            else:
                _overwrite(self._target, self._content)

    def undo(self) -> None:
        with suppress(OSError):  # The failure that led here is the one to report.
            if self._old_content is None:
                self._target.unlink()
            elif self._target.read_bytes() != self._old_content:
                _overwrite(self._target, self._old_content)


def _overwrite(path: Path, content: bytes) -> None:
    """The file is shortened last, so that on a full disk it still has the room for its old content."""
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
