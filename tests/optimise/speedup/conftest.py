"""A small CMake project for each test, whose sources can all share a group."""

import pytest

from cmake_project import START, CMakeProject

PARTS = "abcd"
FILES = {f"{name}.cpp": f'#include "shared.h"\nint {name}() {{ return base + 1; }}\n' for name in PARTS} | {
    "shared.h": "#pragma once\n#include <stdio.h>\nenum { base = 10 };\n",
    "main.cpp": '#include "shared.h"\nint a(), b(), c();\nint main() { printf("%d", a() + b() + c()); }\n',
    "CMakeLists.txt": START + "add_executable(app a.cpp b.cpp c.cpp d.cpp main.cpp)\n",
}


class Sample(CMakeProject):
    def __init__(self, project):
        super().__init__(project.folder / "my sample", FILES, "-GNinja")
        self._project = project

    def append(self, lines):
        """Adds lines to CMakeLists.txt."""
        with (self.root / "CMakeLists.txt").open("a") as script:
            script.write(lines + "\n")

    def reload(self):
        return self.load(self._project.database, self._project.name)

    def speedup(self, **options):
        """Loads the build, and writes a plan."""
        return self.reload().speedup(**{"write": self.plan, "cores": 1, "use": "unity"} | options)


@pytest.fixture
def sample(project, own_cache):
    return Sample(project)
