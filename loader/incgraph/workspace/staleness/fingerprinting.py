"""Makes the fingerprint of a load from what its readers consulted.

The files are hashed after they were read, so one may have been edited in between. Anything that changed since
the reading began is therefore recorded in a way that never matches, and the graph is stale from the start.
"""

import hashlib
import json
import os
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from incgraph.caches import cache_home
from incgraph.files.disk import Listing, child, parent
from incgraph.files.input_tracker import Consulted
from incgraph.graph.model import IncludeGraph
from incgraph.readers.kinds import DATABASE, kind_of_file
from incgraph.readers.options import InputKind
from incgraph.vcs.top_level import enclosing_checkouts
from incgraph.workspace.checkout import CODE_ENDINGS
from incgraph.workspace.load_options import LoadOptions
from incgraph.workspace.staleness import compilers
from incgraph.workspace.staleness.build_files import record_generations
from incgraph.workspace.staleness.fingerprint import (
    ABSENT,
    UNKNOWN_SIZE,
    UNSEEN,
    Fingerprint,
    digest_of,
    identity,
    status_of,
)
from incgraph.workspace.staleness.stat_cache import UNKNOWN, changed_since, trusted_signature
from incgraph.workspace.staleness.watched import WatchedEntries, name_of

# The environment variables that compilers and their drivers read.
_COMPILER_VARIABLES = (
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH", "OBJCPLUS_INCLUDE_PATH"),
    *("INCLUDE", "EXTERNAL_INCLUDE", "CL", "_CL_", "SDKROOT", "DEVELOPER_DIR", "MACOSX_DEPLOYMENT_TARGET"),
    *("GCC_EXEC_PREFIX", "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS", "CC", "CXX"),
)


class _FileState(NamedTuple):
    size: int
    digest: str
    signature: int


class _FolderState(NamedTuple):
    entries: list[str]
    signature: int


def take_fingerprint(
    graph: IncludeGraph,
    options: LoadOptions,
    consulted: Consulted,
    started_ns: int,
    summary: dict[str, Any],
    earlier: Fingerprint | None,
) -> tuple[Fingerprint, list[int]]:
    """The fingerprint, and the signatures for its stat cache.

    `started_ns` is when the reading began. `earlier` is the fingerprint of the graph that is being replaced.
    """
    watched = _watched_entries(graph, options, consulted)
    project_files = _project_files(graph, watched.root)
    paths = _consulted_files(options, consulted) | project_files.keys()
    logs = sorted(path for path in paths if watched.is_log(path) and path not in project_files)
    deciding = sorted(paths.difference(logs))
    files = [_file_state(path, started_ns, project_files.get(path, False)) for path in [*deciding, *logs]]

    searched = consulted.folders | {parent(path) for path in project_files}
    searched |= {path for path in watched.inputs if os.path.isdir(path)}
    folders = {}
    now_ns = time.time_ns()
    for folder, status, listing in _searched_folders(searched, consulted.names):
        entries = watched.entries(folder, listing, paths)
        if status and changed_since(status, started_ns):
            # An entry that came during the load is left out, so that a comparison finds it new.
            older = [entry for entry in entries if not _is_newer(child(folder, name_of(entry)), started_ns)]
            folders[folder] = _FolderState(sorted(older), UNKNOWN)
        else:
            folders[folder] = _FolderState(sorted(entries), trusted_signature(status, now_ns))

    fingerprint = Fingerprint(
        files=[*deciding, *logs],
        sizes=[file.size for file in files],
        digests=[file.digest for file in files],
        binding=len(deciding),
        folders={folder: state.entries for folder, state in folders.items()},
        scope=asdict(watched),
        programs=compilers.identities(consulted.programs),
        setting=environment_digest(options),
        summary=summary,
        generations=[each._asdict() for each in record_generations(consulted.generations, earlier)],
    )
    signatures = [file.signature for file in files] + [state.signature for state in folders.values()]
    return fingerprint, signatures


def environment_digest(options: LoadOptions) -> str:
    """A digest of what a load depends on beside its files: its options, the environment, and incgraph."""
    given_paths = [*options.paths, *options.include_dirs]
    if options.root:
        given_paths.append(options.root)
    variables = list(_COMPILER_VARIABLES)
    program_folders = []
    if options.exact or options.ask_compiler or options.system:
        variables.append("PATH")
        program_folders = os.get_exec_path()  # A folder's date moves when a compiler is installed in it.
    package = Path(__file__).parents[2]  # All of incgraph.
    own_code = sorted(str(path) for path in package.rglob("*") if path.suffix in (".py", ".so"))
    parts = [
        asdict(replace(options, paths=[os.path.normpath(path) for path in options.paths])),
        [os.path.realpath(path) for path in given_paths],
        # The checkouts around the inputs decide the root.
        [list(enclosing_checkouts(os.path.realpath(path))) for path in options.paths],
        [os.environ.get(name) for name in variables],
        [identity(path) for path in [*program_folders, *own_code]],
        sys.version,
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _project_files(graph: IncludeGraph, root: str | None) -> dict[str, bool]:
    """The absolute paths of the graph's own files, each with whether the load has read its content."""
    if not root:
        return {}
    # A backslash marks a name that is not UTF-8 and was escaped. The input tracker has its true form.
    own = (file for file in graph.files if not file.external and "\\" not in file.path)
    return {child(root, file.path): file.bytes is not None for file in own}


def _consulted_files(options: LoadOptions, consulted: Consulted) -> set[str]:
    """The files that the readers consulted, except those in incgraph's own cache, and the inputs."""
    cache_prefix = child(os.path.realpath(cache_home()), "")
    paths = {path for path in consulted.files if not path.startswith(cache_prefix)}
    # The inputs go by the names that were given, so that it shows if a link is pointed at another build.
    return paths | {child(path, DATABASE) if os.path.isdir(path) else path for path in options.paths}


def _file_state(path: str, started_ns: int, was_read: bool) -> _FileState:
    now_ns = time.time_ns()
    status = status_of(path)
    digest = digest_of(path, status)
    if status is None:
        changed_during_load = was_read or _may_have_been_deleted(path, started_ns)
    else:
        changed_during_load = digest != ABSENT and changed_since(status, started_ns)
    if changed_during_load:
        return _FileState(UNKNOWN_SIZE, UNSEEN, UNKNOWN)
    size = status.st_size if status and digest != ABSENT else UNKNOWN_SIZE
    return _FileState(size, digest, trusted_signature(status, now_ns))


def _may_have_been_deleted(path: str, started_ns: int) -> bool:
    """Whether this missing file is C or C++ code, and its folder has changed during the load."""
    if not path.endswith(CODE_ENDINGS):
        return False
    folder_status = status_of(parent(path))
    return folder_status is not None and changed_since(folder_status, started_ns)


def _is_newer(path: str, started_ns: int) -> bool:
    try:
        return changed_since(os.lstat(path), started_ns)
    except OSError:
        return True


def _watched_entries(graph: IncludeGraph, options: LoadOptions, consulted: Consulted) -> WatchedEntries:
    inputs = [os.path.realpath(path) for path in options.paths]
    # The sources behind Doxygen's output are not watched, since no reload would take in a change to them.
    only_doxygen = consulted.documents and not consulted.names
    root = None if only_doxygen else graph.root

    spellings = set(consulted.names)
    header_names = set()
    if root:
        spellings |= {file.path for file in graph.files if file.external}
        header_names = {file.path.rpartition("/")[2].lower() for file in graph.files if not file.source}
    file_names = {_components(spelling)[-1] for spelling in spellings}
    relative = (spelling for spelling in spellings if not spelling.startswith("/"))
    folder_names = {name for spelling in relative for name in _components(spelling)[:-1]}

    only_builds = all(_is_build(path) for path in inputs)
    only_records = any(problem.problem == "records-only" for problem in graph.problems)
    read_a_database = any(path.endswith("/" + DATABASE) for path in consulted.files)
    return WatchedEntries(
        root=root,
        inputs=inputs,
        exclude=options.exclude,
        names=sorted(file_names | header_names),
        routes=sorted(folder_names),
        tree=options.kind == InputKind.SOURCES or not only_builds,
        records=only_records or len(inputs) > 1,
        databases=read_a_database and not only_builds,
        documents=consulted.documents,
    )


def _is_build(path: str) -> bool:
    """Whether this input is a compile database, or a folder with one at its top."""
    return os.path.isfile(child(path, DATABASE)) or kind_of_file(path) is InputKind.COMPILE_COMMANDS


def _components(spelling: str) -> list[str]:
    """The parts of an included name, in lower case, since some compilers and file systems ignore case."""
    return spelling.lower().replace("\\", "/").split("/")


def _searched_folders(
    folders: set[str], spellings: set[str]
) -> Iterator[tuple[str, os.stat_result | None, Listing]]:
    """Lists `folders`, and those below them that a search for one of the included names would enter.

    A compiler does not report the places that it tried in vain. Yet with `inc` on the include path and a line
    `#include <conf/limits.h>`, a new `inc/conf/limits.h` may hide the header that was found. So `inc/conf`
    is watched too.
    """
    prefixes = {prefix for spelling in spellings for prefix in _folder_prefixes(spelling)}
    listings: dict[str, Listing] = {}
    pending = [(folder, "") for folder in sorted(folders)]
    while pending:
        folder, prefix = pending.pop()
        if folder not in listings:
            status = status_of(folder)  # Before the listing, so that a change during it shows later.
            listings[folder] = Listing(folder)
            yield folder, status, listings[folder]
        for name in sorted(listings[folder].folders):
            longer_prefix = f"{prefix}/{name.lower()}"
            if longer_prefix in prefixes:
                pending.append((os.path.realpath(child(folder, name)), longer_prefix))


def _folder_prefixes(spelling: str) -> list[str]:
    """For `a/b/c.h` they are `/a` and `/a/b`. An absolute name is not searched for, and has none."""
    if spelling.startswith("/"):
        return []
    names = [name for name in _components(spelling)[:-1] if name not in (".", "..")]
    return ["/" + "/".join(names[:end]) for end in range(1, len(names) + 1)]
