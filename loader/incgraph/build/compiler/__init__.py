"""Runs the build's compiler, and prepares the commands and the files for such a run.

- `runner` is the one way to start a compiler, and `failures` tells a failing machine from a compile error.
- `programs` finds a unit's compiler and its version, and `system_folders` its built-in include path.
- `command` rewrites a compile command so that it only preprocesses.
- `overlay` lets a compiler read edited files while the checkout stays as it is.
"""

from incgraph.build.compiler.command import (
    modules_flag,
    parsing_arguments,
    preprocessing_command,
    without_outputs,
)
from incgraph.build.compiler.failures import CompilerAbortedError
from incgraph.build.compiler.overlay import Overlay, OverlayTree
from incgraph.build.compiler.programs import program_of, runs_clang, version_of
from incgraph.build.compiler.runner import (
    CANNOT_RUN,
    CompileCancelled,
    CompilerRun,
    environment,
    first_diagnostic,
    run_compiler,
)
from incgraph.build.compiler.system_folders import FRAMEWORKS, listed_folders, own_folders

__all__ = [
    "CANNOT_RUN",
    "FRAMEWORKS",
    "CompileCancelled",
    "CompilerAbortedError",
    "CompilerRun",
    "Overlay",
    "OverlayTree",
    "environment",
    "first_diagnostic",
    "listed_folders",
    "modules_flag",
    "own_folders",
    "parsing_arguments",
    "preprocessing_command",
    "program_of",
    "run_compiler",
    "runs_clang",
    "version_of",
    "without_outputs",
]
