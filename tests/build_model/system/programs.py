"""Runs the build systems' own programs."""

import os
import subprocess

import pytest

DATABASE = "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
newest_only = pytest.mark.parametrize("build_tools", ["newest"], indirect=True)


def run(folder, *command):
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, env=os.environ | {"CCACHE_DISABLE": "1"}
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
