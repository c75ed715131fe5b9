"""Ties a deps log to its ninja files. With `builddir`, the two lie in different folders."""

import os
from collections.abc import Sequence

from incgraph.build.path_map import PathMap
from incgraph.build.system import Manifest, read_manifests
from incgraph.files.disk import Disk, ancestry, child, parent
from incgraph.readers.kinds import DEPS_LOG


def log_of_build(disk: Disk, folder: str) -> str | None:
    """The deps log of the build whose ninja files lie in `folder`."""
    if DEPS_LOG in disk.listing(folder).files:
        return child(folder, DEPS_LOG)
    homes = (_state_folder(disk, folder, each, PathMap()) for each in read_manifests(disk, folder))
    return next((child(home, DEPS_LOG) for home in homes if DEPS_LOG in disk.listing(home).files), None)


def build_of_log(
    disk: Disk, log: str, likely: Sequence[str], path_map: PathMap
) -> tuple[str, set[str] | None]:
    """The folder in which ninja ran, and the outputs that it still builds, if its files can be read."""
    for folder in dict.fromkeys([*ancestry(parent(log)), *likely]):
        own = [
            each
            for each in read_manifests(disk, folder)
            if _state_folder(disk, folder, each, path_map) == parent(log)
        ]
        if own:
            outputs = (name for manifest in own for edge in manifest.edges for name in edge.outputs)
            return folder, {os.path.normpath(name.replace("\\", "/")) for name in outputs}
    return parent(log), None


def _state_folder(disk: Disk, folder: str, manifest: Manifest, path_map: PathMap) -> str:
    return disk.folder(folder, path_map.path(manifest.variables.get("builddir", ""), folder)) or folder
