"""Keeps a mistyped output path, as in `fix --patch src/a.c`, from destroying a file of the project."""

import os
from pathlib import Path

from incgraph.errors import FileError
from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.files.output import check_writable, has_signature
from incgraph.reports.files import FileIndex
from incgraph.reports.report import ReportContext
from incgraph.workspace import staleness


def check_output(context: ReportContext, path: Path, signature: str = "") -> None:
    """Raises a `FileError` unless the command may write `path`.

    It may not replace a file of the graph, one that the load read, or any other source or header. A file with
    the command's `signature` at its very start is an earlier output, and may be replaced even so.
    """
    check_writable(path)
    if not path.is_file() or (signature and has_signature(path, signature)):
        return
    graph = context.snapshot.info.name
    if FileIndex(context, [str(path)]).on_disk(path):
        cause = f'it is a file of the graph "{graph}"'
    elif _is_one_of(path, staleness.files_read(context.snapshot.info)):
        cause = f'the graph "{graph}" was loaded from it'
    elif path.resolve().suffix.lower() in CODE_SUFFIXES and path.stat().st_size:
        cause = "it is a source or a header"
    else:
        return
    raise FileError(path, f"{cause}, so it was not overwritten\nChoose another name for the output.")


def check_own_output(context: ReportContext, path: Path, signature: str) -> None:
    """The same for a file that people may write themselves. It must be new, empty or an earlier output."""
    if path.is_file() and path.stat().st_size and not has_signature(path, signature):
        raise FileError(path, "exists, and incgraph did not write it\nDelete it, or choose another name.")
    check_output(context, path, signature)


def _is_one_of(path: Path, files: list[str]) -> bool:
    """Whether `path` is one of the files, by any name or link."""
    status = path.stat()
    return any(os.path.samestat(status, Path(file).stat()) for file in files if Path(file).exists())
