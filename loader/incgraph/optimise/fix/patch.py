"""Writes a draft out: as a patch for `git apply`, or into the files themselves."""

import difflib
import os
import shutil
import tempfile
from pathlib import Path

from incgraph.errors import readable
from incgraph.optimise.fix.build import PatchedTree
from incgraph.optimise.fix.source.edited_file import split_lines
from incgraph.vcs.top_level import git_top_level


def base_folder(root: str) -> str:
    """What a patch's paths start from. Within a repository, git takes them from its top."""
    return git_top_level(root) or root


def as_patch(patched: PatchedTree) -> bytes:
    base, lines = base_folder(patched.build.project.root), []
    for path, content in sorted(patched.contents.items()):
        old, new = (_quoted(f"{side}/{os.path.relpath(path, base)}") for side in "ab")
        before = split_lines(patched.build.originals.read(path))
        hunks = list(difflib.diff_bytes(difflib.unified_diff, before, split_lines(content)))[2:]
        if hunks:
            lines += [b"diff --git %b %b\n" % (old, new), b"--- %b\n" % old, b"+++ %b\n" % new, *hunks]
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = b"".join(
        b"%c" % byte if 32 <= byte != 127 and byte not in b'"\\' else b"\\%03o" % byte for byte in name
    )
    return name if escaped == name and b" " not in name else b'"%b"' % escaped


def save(patched: PatchedTree, target: Path) -> None:
    with readable(target):
        target.write_bytes(as_patch(patched))


def apply(patched: PatchedTree) -> None:
    """Every new text is on disk before the first file is replaced, so a full disk changes none."""
    originals = patched.build.originals
    originals.refuse_changed(
        path for at in patched.reading(patched.contents) for path in patched.traces[at].files
    )
    staged = {}
    try:
        for path, content in patched.contents.items():
            originals.refuse_other_content(path)
            with readable(path), tempfile.NamedTemporaryFile(dir=Path(path).parent, delete=False) as file:
                staged[path] = Path(file.name)
                file.write(content)
                shutil.copymode(path, file.name)
        for path, temporary in staged.items():
            temporary.replace(path)
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
