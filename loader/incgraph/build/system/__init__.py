"""What a build system knows beyond the compile commands: targets, tests and generators."""

from incgraph.build.system.folder import read_build_folder
from incgraph.build.system.manifest import Manifest
from incgraph.build.system.model import Binary, BuildPlan, CompiledObject, RecordedObject, TestCommand
from incgraph.build.system.ninja import read_manifests
from incgraph.build.system.paths import Locator

__all__ = [
    "Binary",
    "BuildPlan",
    "CompiledObject",
    "Locator",
    "Manifest",
    "RecordedObject",
    "TestCommand",
    "read_build_folder",
    "read_manifests",
]
