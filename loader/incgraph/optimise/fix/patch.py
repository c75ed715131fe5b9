"""Writes a patched tree out: as a patch for `git apply`, or into the files themselves."""

import difflib
import os
import shutil
import tempfile
from pathlib import Path

from incgraph.errors import readable
from incgraph.optimise.fix.build import PatchedTree
from incgraph.optimise.fix.source.edited_file import split_lines
from incgraph.vcs.top_level import git_top_level

# Git writes these bytes of a path as octal escapes: control characters, the quote and the backslash.
_ESCAPED_BYTES = frozenset([*range(32), 127, *b'"\\'])


def base_folder(root: str) -> str:
    """Returns the folder at which a patch's paths start. In a repository, git takes them from its top."""
    return git_top_level(root) or root


def save(tree: PatchedTree, patch_file: Path) -> None:
    with readable(patch_file):
        patch_file.write_bytes(_as_patch(tree))


def _as_patch(tree: PatchedTree) -> bytes:
    base = base_folder(tree.build.project.root)
    lines = []
    for path, content in sorted(tree.contents.items()):
        before = split_lines(tree.build.originals.read(path))
        diff = list(difflib.diff_bytes(difflib.unified_diff, before, split_lines(content)))
        if hunks := diff[2:]:  # Without difflib's own two lines of file names.
            relative = os.path.relpath(path, base)
            old, new = _quoted(f"a/{relative}"), _quoted(f"b/{relative}")
            lines += [b"diff --git %b %b\n" % (old, new), b"--- %b\n" % old, b"+++ %b\n" % new, *hunks]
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
    """Replaces the edited files, unless a file on which the proof rests has changed since.

    Every new text is on disk before the first file is replaced, so a full disk changes none.
    """
    originals = tree.build.originals
    for number in tree.units_reading(tree.contents):
        originals.refuse_if_changed(tree.traces[number].files)
    staged = {}
    try:
        for path, content in tree.contents.items():
            originals.refuse_if_content_differs(path)
            with readable(path), tempfile.NamedTemporaryFile(dir=Path(path).parent, delete=False) as file:
                staged[path] = Path(file.name)
                file.write(content)
                shutil.copymode(path, file.name)
        for path, temporary in staged.items():
            temporary.replace(path)
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
