"""Runs a compiler, and rewrites its commands."""

from incgraph.build.compiler.command import modules_flag, preprocessing_command, without_outputs
from incgraph.build.compiler.overlay import Overlay, OverlayTree
from incgraph.build.compiler.runner import (
    CANNOT_RUN,
    first_diagnostic,
    identity,
    program_of,
    run_compiler,
    runs_clang,
)
from incgraph.build.compiler.system_folders import FRAMEWORKS, environment, listed_folders, own_folders

__all__ = [
    "CANNOT_RUN",
    "FRAMEWORKS",
    "Overlay",
    "OverlayTree",
    "environment",
    "first_diagnostic",
    "identity",
    "listed_folders",
    "modules_flag",
    "own_folders",
    "preprocessing_command",
    "program_of",
    "run_compiler",
    "runs_clang",
    "without_outputs",
]
