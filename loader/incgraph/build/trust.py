"""Decides whether a compile command is safe to run when the user has not asked for that in person.

A checkout's `incgraph.toml` can turn on `exact`, and its compile database can name any program. Anybody may
have written both. So on the word of a settings file a command runs only if all of this holds:

- its program is a known compiler, is on the PATH, and lies outside the project;
- it sets no environment variable that could choose another program or library;
- it has no option that loads code, such as a plugin.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise

from incgraph.build.compiler.system_folders import MACHINES_COMPILERS
from incgraph.build.flags.dialects import dialect_of
from incgraph.build.flags.pass_through import unwrapped
from incgraph.build.units import TranslationUnit
from incgraph.files.disk import child, is_within, parent
from incgraph.vcs.top_level import git_top_level

# Too many variables choose a program or a library (LD_PRELOAD, COMPILER_PATH, CCACHE_PREFIX) to list them.
_HARMLESS_VARIABLE = re.compile(
    r"CPATH|(?:C|CPLUS|OBJC|OBJCPLUS)_INCLUDE_PATH|INCLUDE|LANG|LANGUAGE|LC_[A-Z]+|TZ|PWD|TERM|GCC_COLORS"
    r"|SOURCE_DATE_EPOCH|ZERO_AR_DATE|[A-Z]+_DEPLOYMENT_TARGET|CCACHE_(?:BASEDIR|SLOPPINESS|CPP2|DISABLE)"
)
# GCC reads `--plugin` as `-fplugin`, and takes the start of a long option for the whole.
_LOADS_CODE = re.compile(
    r"""--?(?:(?![IDUWlLo])[\w-]*plugin|load|wrapper|specs|config|ccc-|cc1|[a-z][\w-]*-tool\b|(?:cuda|rocm|hip|ptxas)-path
          |f?module-mapper(?!=[\w./][^|:<]*$))
      |--(?:sp(?:ec?)?|pre(?:f(?:ix?)?)?)(?:=|$)|-B|/B[12x]|[-/]analyze:plugin|@(?!rpath|\w+_path)""",
    re.X,
)
_INSIDE_PROJECT = "lies inside the project"
_MOST_LINKS = 40  # As many as the kernel follows.
_DEEPEST_WRAPPING = 3  # `/clang:-Wp,-load` is wrapped twice.


def refusal(unit: TranslationUnit, root: str) -> str | None:
    """Why `unit` must not be run for the project at `root`, or None if it may."""
    return next((cause for _, cause in refusals([unit], root)), None)


def refusals(units: Iterable[TranslationUnit], root: str) -> Iterator[tuple[TranslationUnit, str]]:
    """Every reason against every unit of a build. The disk is asked about each compiler only once."""
    objection_to, checkout_of = cache(_objection_to_program), cache(git_top_level)
    for unit in units:
        for name, value in unit.environment:
            if value and not _HARMLESS_VARIABLE.fullmatch(name) and value != os.environ.get(name):
                yield unit, f"its command sets {name}, which can choose what runs"

        compiler = unit.arguments[0]
        untrusted = tuple(filter(None, (root, checkout_of(root), checkout_of(parent(unit.source)))))
        path_variable = dict(unit.environment).get("PATH", os.environ.get("PATH", os.defpath))
        if objection := objection_to(compiler, unit.directory, path_variable, untrusted):
            yield unit, f"its compiler {compiler} {objection}"

        for argument in _arguments_that_load_code(unit.arguments):
            yield unit, f"its flag {argument} can load code"


def projects_own_compiler(root: str) -> str | None:
    """A compiler that `--system` might run, if the PATH leads into the project at `root` for it."""
    untrusted = tuple(filter(None, (root, git_top_level(root))))
    for program in filter(None, map(shutil.which, MACHINES_COMPILERS)):
        if _objection_to_program(os.path.abspath(program), "/", "", untrusted) == _INSIDE_PROJECT:
            return program
    return None


def _arguments_that_load_code(arguments: list[str]) -> Iterator[str]:
    if not any(map(_loads_code, arguments[1:])):  # The usual case, decided quickly.
        return
    for before, argument in pairwise(arguments):
        is_for_linker = before == "-Xlinker" and argument.startswith(("-B", "-plugin"))  # Nothing is linked.
        if _loads_code(argument) and not is_for_linker:
            yield argument


@lru_cache(maxsize=1 << 14)
def _loads_code(argument: str) -> bool:
    parts = [argument]
    for _ in range(_DEEPEST_WRAPPING):
        parts = [inner for part in parts for _, inner in unwrapped([part])]
    return any(map(_LOADS_CODE.match, parts))


def _objection_to_program(
    program: str, directory: str, path_variable: str, untrusted: tuple[str, ...]
) -> str | None:
    """What speaks against running `program` in `directory`, as the end of a sentence, or None.

    Neither the program nor any link on the way to it may lie in one of the `untrusted` folders.
    """
    path_entries = path_variable.split(os.pathsep)
    names = [program] if "/" in program else [os.path.join(entry, program) for entry in path_entries]
    # The command runs in `directory`, so that is where a relative entry of the PATH leads from.
    found = next(filter(_is_program, (os.path.join(directory, name) for name in names)), None)
    if not found:
        return "is not on the PATH"
    found = _in_real_folder(found)

    target = found
    for _ in range(_MOST_LINKS):
        if any(is_within(target, folder) for folder in untrusted):
            return _INSIDE_PROJECT
        if not os.path.islink(target):
            break
        target = _in_real_folder(os.path.join(parent(target), os.readlink(target)))

    name = os.path.basename(found)
    on_path = [_in_real_folder(os.path.join(entry, name)) for entry in path_entries if os.path.isabs(entry)]
    if found not in on_path and found not in map(os.path.realpath, on_path):
        return "is not on the PATH"
    if not (dialect_of(found) or dialect_of(target)):
        return "is not a compiler that incgraph knows"
    return None


def _is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def _in_real_folder(path: str) -> str:
    """Resolves the links among the folders of `path`, but not its last name."""
    return child(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
