"""Finds the sources that the base has but does not compile, from what the build files say.

Only today's compile commands are known, and configuring the base would run its code. But if a branch adds an
old file to the build, it usually writes the file's name into a build file. So a source counts as new if a
changed build file of the head names it, and the base's build files have no name or wildcard that fits it.

The reverse is not inferred. A name that is gone may have become a variable, and to take its source for
deleted would hide growth. All paths here are absolute.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from incgraph.build.compiler import Overlay
from incgraph.changes.versions import RangeOverlays, content, exists, is_named_like_a_source
from incgraph.files.disk import ancestry, child, parent

_COMMENT = re.compile(r"#.*")
_VARIABLE = re.compile(r"\$[{(]\w+[})]")
_NAME = re.compile(r"[\w./*+-]+")


def added_to_the_build(
    sources: Iterable[str],
    build_files: Collection[str],
    overlays: RangeOverlays,
    old_names: Mapping[str, str],
) -> set[str]:
    """Those of `sources` that both ends have, and that the changed `build_files` list only in the head."""
    if not overlays.lacking_in_base.isdisjoint(build_files):
        return set()
    in_head = [pattern for file in build_files for pattern in _source_patterns(overlays.head, file)]
    in_base = [pattern for file in build_files for pattern in _source_patterns(overlays.base, file)]
    new_names = [pattern for pattern in set(in_head) - set(in_base) if "*" not in _stem(pattern)]
    new_stems = set(map(_stem, new_names))

    added = set()
    for source in sources:
        old_name = old_names.get(source, source)
        if _stem(source) in new_stems and _fits(source, new_names) and exists(overlays.base, old_name):
            # The head may only have given flags to a source that a build file near it lists at both ends.
            nearby = _namesakes_above(old_name, build_files)
            near_in_base = [pattern for file in nearby for pattern in _source_patterns(overlays.base, file)]
            if not _fits(old_name, in_base + near_in_base):
                added.add(source)
    return added


def _source_patterns(overlay: Overlay, build_file: str) -> Iterator[str]:
    """A wildcard pattern for each source that a build file names. A variable may stand for anything."""
    text = _COMMENT.sub("", os.fsdecode(content(overlay, build_file) or b""))
    for name in _NAME.findall(_VARIABLE.sub("*", text)):
        if name.endswith(".o") and not name.endswith("*.o"):  # A makefile may name only the object.
            yield f"*/{_stem(name)}.*"
        elif is_named_like_a_source(name):
            beside = os.path.normpath(os.path.join(parent(build_file), name))
            is_beside = exists(overlay, beside) or ("*" in name and not name.startswith("*/"))
            yield beside if is_beside else "*/" + name.rpartition("../")[2].removeprefix("*/")


def _namesakes_above(source: str, build_files: Iterable[str]) -> set[str]:
    """The paths that build files of these names would have in the source's folder and in those above it."""
    names = set(map(os.path.basename, build_files))
    return {child(folder, name) for folder in ancestry(parent(source)) for name in names}


def _fits(path: str, patterns: Iterable[str]) -> bool:
    return any(path == pattern or fnmatchcase(path, pattern) for pattern in patterns)


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]
