"""Whether a command may run when only a settings file, which anybody may have written, asks for it."""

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

# Too many variables choose a program or a library (LD_PRELOAD, COMPILER_PATH, CCACHE_PREFIX) to list those.
_HARMLESS = re.compile(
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
_INSIDE = "lies inside the project"
_LINKS = 40  # As many as the kernel follows.


def refusal(unit: TranslationUnit, root: str) -> str | None:
    """Why `unit` must not be run for the project at `root`, or None if it may."""
    return next((cause for _, cause in refusals([unit], root)), None)


def refusals(units: Iterable[TranslationUnit], root: str) -> Iterator[tuple[TranslationUnit, str]]:
    """The same for a whole build, which asks the disk about each compiler once."""
    of_program, checkout = cache(_of_program), cache(git_top_level)
    for unit in units:
        homes = tuple(filter(None, (root, checkout(root), checkout(parent(unit.source)))))
        path = dict(unit.environment).get("PATH", os.environ.get("PATH", os.defpath))
        for name, value in unit.environment:
            if value and not _HARMLESS.fullmatch(name) and value != os.environ.get(name):
                yield unit, f"its command sets {name}, which can choose what runs"
        if cause := of_program(unit.arguments[0], unit.directory, path, homes):
            yield unit, f"its compiler {unit.arguments[0]} {cause}"
        for before, word in pairwise(unit.arguments) if any(map(_loads_code, unit.arguments[1:])) else ():
            if _loads_code(word) and not (before == "-Xlinker" and word.startswith(("-B", "-plugin"))):
                yield unit, f"its flag {word} can load code"


def projects_own_compiler(root: str) -> str | None:
    """One that `--system` might ask, if the PATH leads into the project for it."""
    homes = tuple(filter(None, (root, git_top_level(root))))
    for program in filter(None, map(shutil.which, MACHINES_COMPILERS)):
        if _of_program(os.path.abspath(program), "/", "", homes) == _INSIDE:
            return program
    return None


@lru_cache(maxsize=1 << 14)
def _loads_code(word: str) -> bool:
    parts = [word]
    for _ in range(3):  # As in `/clang:-Wp,-load`.
        parts = [inner for part in parts for _, inner in unwrapped([part])]
    return any(map(_LOADS_CODE.match, parts))


def _of_program(program: str, directory: str, path: str, homes: tuple[str, ...]) -> str | None:
    entries = path.split(os.pathsep)
    # The command runs in `directory`, so that is where a relative entry of the PATH leads from.
    tried = [program] if "/" in program else [os.path.join(entry, program) for entry in entries]
    found = next((at for name in tried if _is_program(at := os.path.join(directory, name))), None)
    if not found:
        return "is not on the PATH"
    found = hop = _in_real_folder(found)
    for _ in range(_LINKS):
        if any(is_within(hop, home) for home in homes):
            return _INSIDE
        if not os.path.islink(hop):
            break
        hop = _in_real_folder(os.path.join(parent(hop), os.readlink(hop)))
    name = os.path.basename(found)
    listed = [_in_real_folder(os.path.join(entry, name)) for entry in entries if os.path.isabs(entry)]
    if found not in listed and found not in map(os.path.realpath, listed):
        return "is not on the PATH"
    return None if dialect_of(found) or dialect_of(hop) else "is not a compiler that incgraph knows"


def _is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def _in_real_folder(path: str) -> str:
    return child(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
