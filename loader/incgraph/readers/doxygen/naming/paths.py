"""Settles the path of every file, from the clues that were collected for its handle.

Most clues give only the *end* of a path. The page id `net_2util_8h` says `net/util.h`, and an `#include` line
may say just `util.h`. Only the file's own XML, page or graph gives the *full* path, `src/net/util.h`, and the
input may lack those.

Each handle starts with the best name among its own clues. Then an end is extended with what is known of other
handles, but only if exactly one path fits: a short path does little harm, whereas a wrong one would merge two
files and invent edges. Handles that finish with the same path are one file.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from incgraph import limits
from incgraph.facts import external_key, tidy_path
from incgraph.readers.doxygen.model import pagenames
from incgraph.readers.doxygen.model.pagenames import ends_with
from incgraph.readers.doxygen.naming.handles import FileClues
from incgraph.readers.doxygen.naming.siblings import KnownFolders

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


@dataclass
class FileKeys:
    """The key, as `incgraph.facts` defines it, of the file behind each handle."""

    keys: list[str | None]  # By handle. None for a file that nothing names.
    root: str | None  # The folder that was taken off absolute paths.
    partial: set[str]  # The keys that may be only the end of a path.


@dataclass(slots=True)
class _PathSoFar:
    """The best path that is known yet for one handle."""

    clues: FileClues
    path: str | None  # None for an external header, and for a file that nothing names.
    is_full: bool  # False if `path` may be only the end of the path.


def settle_paths(all_clues: Sequence[FileClues], root: Path | None) -> FileKeys:
    """The keys for `all_clues`, which are indexed by handle. `root` is the user's `--root`, if any."""
    files = []
    for clues in all_clues:
        path = _best_name(clues) if clues.external is None else None
        files.append(_PathSoFar(clues, path, _is_full_path(clues, path)))

    _complete_across_sites(files)
    folders = KnownFolders(_full_paths(files))
    _match_paths_with_pages(files, folders)
    _complete_cut_ids(files, folders)
    _keep_pages_apart(files)

    project_folder = _project_folder(_full_paths(files), root)
    keys = [_key(file, project_folder) for file in files]
    full = {key for key, file in zip(keys, files, strict=True) if file.is_full}
    with_path = {key for key, file in zip(keys, files, strict=True) if key and file.path}
    return FileKeys(keys, project_folder, partial=with_path - full)


def _full_paths(files: list[_PathSoFar]) -> list[str]:
    return [file.path for file in files if file.path and file.is_full]


def _best_name(clues: FileClues) -> str | None:
    """The longest name that one handle's own clues agree on, or None if they give no name."""
    decoded = clues.decoded
    if clues.stated:
        # With FULL_PATH_NAMES = NO a page may state a base name, while its id has folders.
        if decoded and "/" not in clues.stated and ends_with(decoded, clues.stated):
            return decoded
        return clues.stated

    best = _extend(decoded or "", clues.root_names, clues, trust_case=True)
    if not ("/" in best and best in clues.root_names):
        # A label is the spelling in an `#include`, which on Windows may be in the wrong case.
        best = _extend(best, clues.labels, clues, trust_case=False)
    return best or None


def _extend(known: str, names: set[str], clues: FileClues, *, trust_case: bool) -> str:
    """The longest of `names` that ends in `known`, provided that the others which do are ends of it.

    `util.h` with the names `net/util.h` and `src/net/util.h` becomes `src/net/util.h`. With `net/util.h` and
    `io/util.h` it stays as it is. If nothing is `known` and the names disagree, a base name is returned.
    """
    repairs = [name for name in names if known == clues.decoded and _repairs_id(clues, name)]
    fitting = repairs or [name for name in names if not known or ends_with(name.lower(), known.lower())]
    longest = max(sorted(fitting), key=len, default=known)
    case_is_right = trust_case or not known or bool(repairs) or ends_with(longest, known)
    if case_is_right and all(ends_with(longest, name) for name in fitting):
        return longest
    return known or posixpath.basename(longest)


def _repairs_id(clues: FileClues, name: str) -> bool:
    """Whether `name` fits the page id only because the id begins inside a folder's name or lacks bytes."""
    fits_plainly = ends_with(name.lower(), (clues.decoded or "").lower())
    return not fits_plainly and pagenames.stands_for(clues.page or "", name)


def _is_full_path(clues: FileClues, path: str | None) -> bool:
    if path is None:
        return False
    # With FULL_PATH_NAMES = NO a graph calls its root by the base name, so only a name with a folder counts.
    names_a_graph = "/" in path and path in clues.root_names
    return path == clues.stated or names_a_graph or bool(_ABSOLUTE.match(path))


def _complete_across_sites(files: list[_PathSoFar]) -> None:
    """Where several sites use one page id, extend the path in each by what the others know, if they agree."""
    by_id: dict[str, list[_PathSoFar]] = defaultdict(list)
    for file in files:
        page = file.clues.page
        if page and pagenames.short_number(page) is None:  # Each run numbers its short ids afresh.
            by_id[pagenames.decode(page) or page].append(file)

    for group in by_id.values():
        if len(group) == 1:
            continue
        paths = {file.path for file in group if file.path}
        full_paths = {file.path for file in group if file.is_full}
        for file in group:
            if file.is_full:
                continue
            fitting = [path for path in paths if _may_have_path(file, path)]
            fitting = [path for path in fitting if path != file.path] or fitting
            longest = max(fitting, key=len, default="")
            if fitting and all(ends_with(longest, path) for path in fitting):
                file.path = longest
                file.is_full = longest in full_paths


def _may_have_path(file: _PathSoFar, path: str) -> bool:
    if file.path is None or ends_with(path, file.path):
        return True
    return file.path == file.clues.decoded and pagenames.stands_for(file.clues.page or "", path)


def _match_paths_with_pages(files: list[_PathSoFar], folders: KnownFolders) -> None:
    """Join files that are known by a path alone with files that are known by a page id.

    A renamed map still says that its root is `src/net/util.h`, but no longer what that file's page id is.
    Other maps link to `net_2util_8h`. The two are one file if that id is the longest end of the path among
    all ids, and no other path claims it.
    """
    pages_by_end: dict[str, list[_PathSoFar]] = defaultdict(list)  # Those that lack a full path.
    page_paths_by_base_name: dict[str, set[str]] = defaultdict(set)
    full_page_paths = set()
    for file in files:
        if file.clues.page and file.path:
            page_paths_by_base_name[posixpath.basename(file.path)].add(file.path)
            if file.is_full:
                full_page_paths.add(file.path)
            elif file.path == file.clues.decoded:
                pages_by_end[_end_in_id(file.clues)].append(file)
            else:
                pages_by_end[file.path].append(file)

    claims: dict[str, set[str]] = defaultdict(set)  # For each end, the full paths that it may belong to.
    for file in files:
        if file.clues.page or not file.path or file.path in full_page_paths:
            continue
        other_files = {files[handle].path for handle in file.clues.distinct}
        if not file.is_full:  # Only a base name is known, which will do if just one page has it.
            matches = page_paths_by_base_name[file.path] - other_files
            if len(matches) == 1:
                file.path = matches.pop()
        elif end := _longest_end(file.path, pages_by_end, other_files, folders):
            claims[end].add(file.path)

    for end, paths in claims.items():
        # A file with a short id is known only by its labels, which two files can share.
        ids = {file.clues.decoded or file.clues.page for file in pages_by_end[end]}
        if len(paths) == 1 and len(ids) == 1:
            (path,) = paths
            for file in pages_by_end[end]:
                file.path = path
                file.is_full = True


def _longest_end(
    path: str, ends: Container[str], other_files: Container[str | None], folders: KnownFolders
) -> str | None:
    """The longest of `ends` that surely stands for `path`, leaving out those known to be `other_files`.

    An end that begins inside a folder's name counts only if a sibling folder explains why it was cut there.
    """
    base_name_start = path.rfind("/") + 1
    for start in range(max(0, len(path) - limits.MAX_PATH_BYTES), base_name_start + 1):
        end = path[start:]
        if end not in ends or end in other_files:
            continue
        if start == 0 or path[start - 1] == "/" or folders.explains_cut(path, end):
            return end
        belongs_to_sibling = end[0] == "/" and folders.has_longer_sibling(path[:start])
        if not belongs_to_sibling:
            return None  # This end may be the file's, so no shorter one is sure to be.
    return None


def _complete_cut_ids(files: list[_PathSoFar], folders: KnownFolders) -> None:
    """Restore the first folder of a file that is known only by an id which begins inside that folder's name.

    The ids of all files with one base name lack the same start. One of them whose full path is known shows
    what that start is.
    """
    dropped_starts: dict[tuple[int | None, str], str] = {}  # By site and base name.
    for file in files:
        if file.is_full and file.path:
            end = _end_in_id(file.clues)
            if "/" in end and file.path.endswith(end):
                dropped_starts[file.clues.site, posixpath.basename(file.path)] = file.path[: -len(end) - 1]
    for file in files:
        if file.path and file.path == file.clues.decoded and not file.is_full:
            start = dropped_starts.get((file.clues.site, posixpath.basename(file.path)))
            file.path = folders.complete(_end_in_id(file.clues), start) or file.path


def _keep_pages_apart(files: list[_PathSoFar]) -> None:
    """Two pages of one site are two files, even if all that is known of both is `util.h`.

    Each gets a made-up folder from its page id, as in `<a00062>/util.h`, so that their keys differ.
    """
    namesakes: dict[tuple[int | None, str], list[_PathSoFar]] = defaultdict(list)
    for file in files:
        if file.clues.page and file.path:
            namesakes[file.clues.site, file.path].append(file)
    for (_, path), group in namesakes.items():
        if len(group) == 1:
            continue
        for file in group:
            if file.is_full:
                continue
            page = file.clues.page or ""
            if not file.clues.decoded:  # Short and hashed ids differ at their ends.
                file.path = f"<{page[-8:]}>/{tidy_path(path)}"
            elif _end_in_id(file.clues).startswith("/"):
                file.path = f"<{page[:8]}>/{tidy_path(path)}"


def _end_in_id(clues: FileClues) -> str:
    """Like `clues.decoded`, but with the slash that an id may begin with."""
    return pagenames.known_end(clues.page or "") or ""


def _project_folder(paths: list[str], root: Path | None) -> str | None:
    """The folder to take off absolute paths, or None to leave the paths as they are.

    That is `root` if any path lies in it. Failing that, if all paths are absolute, it is their deepest common
    folder.
    """
    absolute = [path for path in paths if _ABSOLUTE.match(path)]
    if root is not None:
        for folder in (posixpath.normpath(root.absolute().as_posix()), root.resolve().as_posix()):
            if any(path.startswith(folder.rstrip("/") + "/") for path in absolute):
                return folder
    drives = {path[0] for path in absolute}
    if len(absolute) < len(paths) or len(drives) != 1:
        return None
    return posixpath.commonpath([posixpath.dirname(path) for path in absolute])


def _key(file: _PathSoFar, project_folder: str | None) -> str | None:
    if not file.path:
        return external_key(file.clues.external) if file.clues.external else None
    if project_folder is None or not _ABSOLUTE.match(file.path):
        return tidy_path(file.path)
    prefix = project_folder.rstrip("/") + "/"
    if file.path.startswith(prefix):
        return file.path.removeprefix(prefix)
    return external_key(file.path)
