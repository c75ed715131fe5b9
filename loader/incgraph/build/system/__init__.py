"""What a build system knows beyond the compile commands: its links, generators and tests.

`read_build_folder` is the entrance. It gives a `BuildPlan` and the `TestCommand`s, in the terms of `model`,
with every path spelled by a `Locator`. Behind it, each module reads one source, and none runs a program:

- `ninja`: the steps of any build that ninja runs, which `manifest` parses;
- `file_api`: the targets of a CMake build for another generator;
- `meson`: Meson's targets and tests;
- `ctest`: CTest's tests, from scripts that `cmake_script` parses.

`read_manifests` also gives the parsed ninja files as they are, for finding the deps log that belongs to them.
`read_links` gives the inputs of each link in their order, which a `BuildPlan` does not keep.
`generations` says which runs of a tool made a build folder and its compile databases.
"""

from incgraph.build.system.cmake_script import commands as script_commands
from incgraph.build.system.folder import read_build_folder
from incgraph.build.system.generation import generations
from incgraph.build.system.links import Link, LinkInput, Links, read_links
from incgraph.build.system.manifest import Manifest
from incgraph.build.system.model import Binary, BuildPlan, CompiledObject, RecordedObject, TestCommand
from incgraph.build.system.ninja import read_manifests
from incgraph.build.system.paths import Locator

__all__ = [
    "Binary",
    "BuildPlan",
    "CompiledObject",
    "Link",
    "LinkInput",
    "Links",
    "Locator",
    "Manifest",
    "RecordedObject",
    "TestCommand",
    "generations",
    "read_build_folder",
    "read_links",
    "read_manifests",
    "script_commands",
]
