"""Tells a unit that uses modules from one whose command merely allows them.

A compiled module holds a copy of the headers that no edit reaches, so the code of a unit that uses one proves
nothing. But from policy 3.28 on, CMake gives the flags for modules to every C++20 unit, whatever it imports.
"""

import os
import re

from incgraph.build.compiler import runs_clang
from incgraph.build.units import TranslationUnit
from incgraph.errors import InputError
from incgraph.files.text import read_text
from incgraph.preprocess.syntax import without_raw_strings

USES_MODULES = "it uses modules, which hold compiled copies of the headers"

_MODULES_FLAG = re.compile(
    r"-f(?:modules(?:-ts)?$|cxx-modules|module-(?:file|mapper|output)|prebuilt-module)"
)
# Clang's header modules, and a compiled module that is given without a name, take the place of includes.
_CLANG_REPLACES_INCLUDES = re.compile(r"-f(?:modules|cxx-modules|module-file=[^=]*)$")
_MAPPER = "-fmodule-mapper="
_MAPPER_FILE = re.compile(r"[\w./][^:?]*")  # The other forms name a program, a socket or a pipe.
_HEADER_UNIT = re.compile(r"^\s*['\"]?\.?/", re.M)  # In a mapper's file, a header goes by its path.
# A module or import declaration, as it stands in preprocessed text.
_DIRECTIVE = re.compile(
    rb'\n[ \t]*+(?:export\s++)?(?:__preprocessed_)?(?:import|module)\b[ \t]*+(?:[\w<";]|:(?!:))'
)


def may_replace_includes(unit: TranslationUnit) -> bool:
    """Whether the compiler may take a compiled module for an `#include`, which the text would not show."""
    if not _are_allowed(unit):
        return False
    if runs_clang(unit):
        return any(map(_CLANG_REPLACES_INCLUDES.match, unit.arguments))
    # The proof runs with GCC's default mapper, which must find nothing either.
    if "CXX_MODULE_MAPPER" in os.environ | dict(unit.environment):
        return True
    if os.path.exists(os.path.join(unit.directory, "gcm.cache")):
        return True
    mappers = [flag.removeprefix(_MAPPER) for flag in unit.arguments if flag.startswith(_MAPPER)]
    return any(_may_name_headers(mapper, unit.directory) for mapper in mappers)


def are_used(unit: TranslationUnit, preprocessed: bytes) -> bool:
    """Whether the unit imports a module or belongs to one."""
    return _are_allowed(unit) and bool(_DIRECTIVE.search(without_raw_strings(preprocessed)))


def _are_allowed(unit: TranslationUnit) -> bool:
    return any(map(_MODULES_FLAG.match, unit.arguments))


def _may_name_headers(mapper: str, directory: str) -> bool:
    """Whether GCC's module mapper may map a header to a compiled header unit."""
    if not _MAPPER_FILE.fullmatch(mapper):
        return True
    path = os.path.join(directory, mapper)
    if not os.path.exists(path):
        return False  # CMake writes it during the build.
    try:
        return bool(_HEADER_UNIT.search(read_text(path)))
    except InputError:
        return True
