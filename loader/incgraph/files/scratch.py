"""Temporary folders that are removed even if a signal ends the process."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from incgraph.cleanup import owned
from incgraph.errors import MachineError

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
FREE_SPACE_ADVICE = "Free some space, or set TMPDIR to a folder on another disk, and try again."


@contextmanager
def scratch_folder() -> Iterator[str]:
    """The real path of a new, empty folder.

    Within the block, a full disk or a failure to use a file of the folder becomes a `MachineError`.
    """
    with owned(_create, _remove) as folder:
        try:
            yield folder
        except OSError as error:
            paths = [path for path in (error.filename, error.filename2) if str(path).startswith(folder)]
            if error.errno not in _DISK_FULL and not paths:
                raise
            path = paths[0] if paths else error.filename or folder
            raise MachineError(f"cannot write {path}: {error.strerror}\n{FREE_SPACE_ADVICE}") from error


def _create() -> str:
    try:
        return os.path.realpath(tempfile.mkdtemp(prefix="incgraph-"))
    except OSError as error:
        raise MachineError(f"cannot make a scratch folder: {error.strerror}\n{FREE_SPACE_ADVICE}") from error


def _remove(folder: str) -> None:
    # After a signal, other threads may still be adding files. Under a new name the folder is safe from them.
    with suppress(OSError):
        os.rename(folder, folder + "-removed")
        folder += "-removed"
    shutil.rmtree(folder, ignore_errors=True)
