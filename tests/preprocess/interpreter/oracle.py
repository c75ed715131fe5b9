"""What each unit reads: by our facts, and by its compiler's `-M`."""

import shlex
import subprocess
from collections import defaultdict

from incgraph.facts import EXTERNAL, Compilation, Opened

MARKERS = {"yes.h": "", "no.h": ""}


def choice(condition, before=""):
    """A source that includes yes.h or no.h."""
    return MARKERS | {"m.c": f'{before}\n#if {condition}\n#include "yes.h"\n#else\n#include "no.h"\n#endif\n'}


def ours(loaded):
    """For each unit in order, the project's files that it opens."""
    numbers = sorted({fact.number for fact in loaded.facts if isinstance(fact, Compilation)})
    opened = defaultdict(int)
    for fact in loaded.facts:
        if isinstance(fact, Opened) and not fact.key.startswith(EXTERNAL):
            opened[fact.key] |= fact.units
    return [{key for key, units in opened.items() if units >> number & 1} for number in numbers]


def compilers(root, command):
    """The project's files that the compiler lists, or None if it fails."""
    if (paths := listed_by_compiler(root, command)) is None:
        return None
    return {str(path.relative_to(root)) for path in paths if path.is_relative_to(root)}


def listed_by_compiler(root, command):
    """Real paths, or None if it fails. With a plain -M, GCC would not expand macros outside directives."""
    words = [word for word in shlex.split(command) if word != "-c"]
    done = subprocess.run(
        [*words, "-w", "-E", "-MD", "-MF", "/dev/stdout", "-o", "/dev/null"],
        cwd=root,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        return None
    names = done.stdout.replace("\\\n", " ").split()[1:]
    return {(root / name).resolve() for name in names}
