"""Finds the deps log that belongs to a folder of ninja files, and the ninja files that belong to a log.

The two usually lie together, but the variable `builddir` moves the log into another folder.
"""

import os
from collections.abc import Sequence

from incgraph.build.path_map import PathMap
from incgraph.build.system import Manifest, read_manifests
from incgraph.files.disk import Disk, ancestry, child, parent
from incgraph.readers.kinds import DEPS_LOG


def log_of_build(disk: Disk, folder: str) -> str | None:
    """The deps log of the build whose ninja files lie in `folder`, or None if there is none."""
    if DEPS_LOG in disk.listing(folder).files:
        return child(folder, DEPS_LOG)
    for manifest in read_manifests(disk, folder):
        log_folder = _log_folder(disk, folder, manifest, PathMap())
        if DEPS_LOG in disk.listing(log_folder).files:
            return child(log_folder, DEPS_LOG)
    return None


def build_of_log(
    disk: Disk, log: str, likely: Sequence[str], path_map: PathMap
) -> tuple[str, set[str] | None]:
    """The folder in which ninja ran to write `log`, and the outputs that it still builds.

    The ninja files are looked for above the log, and in the `likely` folders. If none are found, this returns
    the log's own folder and None.
    """
    for folder in dict.fromkeys([*ancestry(parent(log)), *likely]):
        own = [
            manifest
            for manifest in read_manifests(disk, folder)
            if _log_folder(disk, folder, manifest, path_map) == parent(log)
        ]
        if own:
            outputs = (name for manifest in own for edge in manifest.edges for name in edge.outputs)
            return folder, {os.path.normpath(name.replace("\\", "/")) for name in outputs}
    return parent(log), None


def _log_folder(disk: Disk, folder: str, manifest: Manifest, path_map: PathMap) -> str:
    """Where ninja keeps its logs when it runs `manifest` in `folder`."""
    return disk.folder(folder, path_map.path(manifest.variables.get("builddir", ""), folder)) or folder
