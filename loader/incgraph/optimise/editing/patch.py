"""Writes a patched tree out: as a patch for `git apply`, or into the files themselves."""

import difflib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from incgraph.errors import FileError
from incgraph.files.output import STANDARD_OUTPUT, is_stream, write_file, write_files
from incgraph.optimise.editing.build import PatchedTree
from incgraph.optimise.editing.source.edited_file import split_lines
from incgraph.prose import counted
from incgraph.reports.outputs import check_output
from incgraph.reports.report import ReportContext
from incgraph.vcs.top_level import git_top_level

# Git writes these bytes of a path as octal escapes: control characters, the quote and the backslash.
_ESCAPED_BYTES = frozenset([*range(32), 127, *b'"\\'])


def base_folder(root: str) -> str:
    """Returns the folder at which a patch's paths start. In a repository, git takes them from its top."""
    return git_top_level(root) or root


class PatchFile:
    """Where `--patch` goes: a file, a pipe, or for `-` standard output."""

    def __init__(self, context: ReportContext, path: Path) -> None:
        """A bad path is to show now, and not after an hour's work."""
        self.path = path
        if path != STANDARD_OUTPUT:
            check_output(context, path)
        self._is_stream = path == STANDARD_OUTPUT or is_stream(path)

    def checkpoint(self, tree: PatchedTree) -> None:
        """Saves what is proved so far, in case the run is killed. A stream can be written only once."""
        if tree.contents and not self._is_stream:
            write_file(self.path, _as_patch(tree))

    def finish(self, tree: PatchedTree) -> None:
        """Writes the final patch. An empty one does not replace that of an earlier run."""
        if self.path == STANDARD_OUTPUT:
            sys.stdout.buffer.write(_as_patch(tree))
            sys.stdout.buffer.flush()
        elif tree.contents or not self._has_content():
            write_file(self.path, _as_patch(tree))

    def warnings(self, tree: PatchedTree) -> list[str]:
        """After `finish`: that the file holds an earlier run's patch, if it does."""
        if tree.contents or not self._has_content():
            return []
        return [f"{self.path} was left as it is, since this run has nothing to write."]

    def _has_content(self) -> bool:
        return not self._is_stream and self.path.exists() and self.path.stat().st_size > 0


def _as_patch(tree: PatchedTree) -> bytes:
    base = base_folder(tree.build.project.root)
    lines = []
    for path, content in sorted(tree.contents.items()):
        before = split_lines(tree.build.originals.read(path))
        diff = list(difflib.diff_bytes(difflib.unified_diff, before, split_lines(content)))
        if hunks := diff[2:]:  # Without difflib's own two lines of file names.
            relative = os.path.relpath(path, base)
            old, new = _quoted(f"a/{relative}"), _quoted(f"b/{relative}")
            origin = [b"--- %b\n" % old] if before else [b"new file mode 100644\n", b"--- /dev/null\n"]
            lines += [b"diff --git %b %b\n" % (old, new), *origin, b"+++ %b\n" % new, *hunks]
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )


def _quoted(path: str) -> bytes:
    """Returns the path as git reads it in a patch."""
    name = os.fsencode(path)
    if _ESCAPED_BYTES.isdisjoint(name) and b" " not in name:
        return name
    return b'"%b"' % b"".join(b"\\%03o" % byte if byte in _ESCAPED_BYTES else b"%c" % byte for byte in name)


def apply(tree: PatchedTree) -> None:
    """Replaces all the edited files or none. It refuses if a file on which the proof rests has changed."""
    originals = tree.build.originals
    for number in tree.units_reading(tree.contents):
        originals.refuse_if_changed(tree.traces[number].files)
    for path in tree.contents:
        originals.refuse_if_content_differs(path)
    try:
        write_files({Path(path): content for path, content in tree.contents.items()})
    except FileError as error:
        advice = "No file was edited. The proofs are cached, so a second run is quick."
        raise FileError(error.path, f"{error.cause}\n{advice}") from error


def notes(tree: PatchedTree, patch_file: PatchFile | None, applied: bool) -> Iterator[str]:
    """Yields what was written of a tree that has edits, and how to use it."""
    files = counted(len(tree.contents), "file")
    if applied:
        yield f"Edited {files}. Load again before the next question."
    if patch_file:
        name = "the patch" if patch_file.path == STANDARD_OUTPUT else patch_file.path
        base = base_folder(tree.build.project.root)
        where = "" if Path.cwd() == Path(base) else f" in {base}"
        how_to_apply = "" if applied else f": `git apply` it{where}"
        yield f"Wrote {name}, which edits {files}{how_to_apply}."
    elif not applied:
        yield f"Nothing was written. --patch FILE or --apply gives the edits to {files}."
