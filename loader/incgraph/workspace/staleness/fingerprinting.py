"""Makes the stamp of a load, from what its readers consulted."""

import hashlib
import json
import os
import sys
import time
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from incgraph.caches import cache_home
from incgraph.files.disk import Listing, child, parent
from incgraph.files.input_tracker import Consulted
from incgraph.graph.model import IncludeGraph
from incgraph.readers.kinds import DATABASE, kind_of_file
from incgraph.readers.options import InputKind
from incgraph.vcs.top_level import enclosing_checkouts
from incgraph.workspace.checkout import CODE_ENDINGS
from incgraph.workspace.load_options import LoadOptions
from incgraph.workspace.staleness import stat_cache
from incgraph.workspace.staleness.fingerprint import (
    ABSENT,
    UNSEEN,
    Fingerprint,
    digest_of,
    identity,
    status_of,
)
from incgraph.workspace.staleness.watched import WatchedEntries, name_of

# What compilers and their drivers read.
_VARIABLES = (
    *("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "OBJC_INCLUDE_PATH", "OBJCPLUS_INCLUDE_PATH"),
    *("INCLUDE", "EXTERNAL_INCLUDE", "CL", "_CL_", "SDKROOT", "DEVELOPER_DIR", "MACOSX_DEPLOYMENT_TARGET"),
    *("GCC_EXEC_PREFIX", "COMPILER_PATH", "CCC_OVERRIDE_OPTIONS", "CC", "CXX", "PATH"),
)


def take_fingerprint(
    graph: IncludeGraph,
    recipe: LoadOptions,
    consulted: Consulted,
    started: int,
    summary: dict[str, Any],
) -> tuple[Fingerprint, list[int]]:
    """The stamp, and the signatures for its memo. `started` is when the reading began, in nanoseconds."""
    scope = _scope(graph, recipe, consulted)
    # A name that is not UTF-8 is escaped in the graph. The readers have noted its true form.
    own = [file for file in graph.files if scope.root and not file.external and "\\" not in file.path]
    was_read = {child(scope.root or "", file.path): file.bytes is not None for file in own}
    cache = child(os.path.realpath(cache_home()), "")
    paths = {path for path in consulted.files if not path.startswith(cache)} | was_read.keys()
    # By the names that were given, so that a link which is turned to another build shows.
    paths |= {child(path, DATABASE) if os.path.isdir(path) else path for path in recipe.paths}
    logs = sorted(path for path in paths if scope.is_log(path) and path not in was_read)
    files = [*sorted(paths.difference(logs)), *logs]

    sizes, digests, signatures = [], [], []
    for path in files:
        size, digest, signature = _of_file(path, started, was_read.get(path, False))
        sizes.append(size)
        digests.append(digest)
        signatures.append(signature)

    folders, now = {}, time.time_ns()
    searched = consulted.folders | {*map(parent, was_read), *filter(os.path.isdir, scope.inputs)}
    routes = {route for name in consulted.names for route in _routes(name)}
    for folder, status, listing in _searched(sorted(searched), routes):
        entries = scope.entries(folder, listing, paths)
        if status and stat_cache.changed_since(status, started):
            entries = {entry for entry in entries if not _arrived(child(folder, name_of(entry)), started)}
            signatures.append(stat_cache.UNKNOWN)
        else:
            signatures.append(stat_cache.settled(status, now))
        folders[folder] = sorted(entries)

    programs = {path: identity(path) for path in sorted(consulted.programs)}
    binding = len(files) - len(logs)
    stamp = Fingerprint(
        files, sizes, digests, binding, folders, asdict(scope), programs, environment_digest(recipe), summary
    )
    return stamp, signatures


def _of_file(path: str, started: int, was_read: bool) -> tuple[int, str, int]:
    """Its size, digest and signature. If it changed during the load, what the readers saw is not known."""
    now, status = time.time_ns(), status_of(path)
    digest = digest_of(path, status)
    if status is None:
        home = status_of(parent(path)) if path.endswith(CODE_ENDINGS) else None
        unseen = was_read or (home is not None and stat_cache.changed_since(home, started))
    else:
        unseen = digest != ABSENT and stat_cache.changed_since(status, started)
    if unseen:
        return -1, UNSEEN, stat_cache.UNKNOWN
    return status.st_size if status and digest != ABSENT else -1, digest, stat_cache.settled(status, now)


def environment_digest(recipe: LoadOptions) -> str:
    """A digest of what a load depends on beside its files: its options, the environment, and incgraph."""
    places = [*recipe.paths, *recipe.include_dirs, *filter(None, [recipe.root])]
    options = asdict(replace(recipe, paths=[*map(os.path.normpath, recipe.paths)]))
    # A folder's date moves when a compiler is installed there.
    tools = os.get_exec_path() if recipe.exact or recipe.ask_compiler or recipe.system else []
    package = Path(__file__).parents[1]
    code = sorted(str(path) for path in package.rglob("*") if path.suffix in (".py", ".so"))
    parts = [
        options,
        [*map(os.path.realpath, places)],
        # The checkouts around the inputs choose the root.
        [list(enclosing_checkouts(os.path.realpath(path))) for path in recipe.paths],
        [os.environ.get(name) for name in _VARIABLES if tools or name != "PATH"],
        [*map(identity, [*tools, *code])],
        sys.version,
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _scope(graph: IncludeGraph, recipe: LoadOptions, consulted: Consulted) -> WatchedEntries:
    inputs = [os.path.realpath(path) for path in recipe.paths]
    documents = consulted.documents
    # The sources behind Doxygen's output are not watched: no load would mend a change to them.
    root = graph.root if consulted.names or not documents else None
    spellings = consulted.names | {file.path for file in graph.files if root and file.external}
    names = {_steps(name)[-1] for name in spellings}
    names |= {file.path.rpartition("/")[2].lower() for file in graph.files if root and not file.source}
    recorded = any(problem.problem == "records-only" for problem in graph.problems)
    return WatchedEntries(
        root=root,
        inputs=inputs,
        exclude=recipe.exclude,
        names=sorted(names),
        routes=sorted({step for name in spellings if name[:1] != "/" for step in _steps(name)[:-1]}),
        tree=recipe.kind == InputKind.SOURCES or not all(map(_is_build, inputs)),
        records=recorded or len(inputs) > 1,
        databases=any(path.endswith("/" + DATABASE) for path in consulted.files)
        and not all(map(_is_build, inputs)),
        documents=documents,
    )


def _is_build(path: str) -> bool:
    return os.path.isfile(child(path, DATABASE)) or kind_of_file(path) is InputKind.COMPILE_COMMANDS


def _steps(name: str) -> list[str]:
    return name.lower().replace("\\", "/").split("/")


def _routes(name: str) -> Iterable[str]:
    """`/a` and `/a/b` for `a/b/c.h`."""
    steps = [step for step in _steps(name)[:-1] if step not in (".", "..")] if name[:1] != "/" else []
    return ("/" + "/".join(steps[:end]) for end in range(1, len(steps) + 1))


def _searched(folders: list[str], routes: set[str]) -> Iterable[tuple[str, os.stat_result | None, Listing]]:
    """`folders`, and those below that the searched names lead into: a compiler notes no tries."""
    listings: dict[str, Listing] = {}
    pending = [(folder, "") for folder in folders]
    while pending:
        folder, route = pending.pop()
        if folder not in listings:
            status = status_of(folder)  # First, so that a change during the listing shows later.
            listings[folder] = Listing(folder)
            yield folder, status, listings[folder]
        for name in sorted(listings[folder].folders):
            if (longer := f"{route}/{name.lower()}") in routes:
                pending.append((os.path.realpath(child(folder, name)), longer))


def _arrived(path: str, started: int) -> bool:
    try:
        return stat_cache.changed_since(os.lstat(path), started)
    except OSError:
        return True
