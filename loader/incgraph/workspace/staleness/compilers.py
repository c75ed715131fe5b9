"""Tells whether a compiler's name still leads to the program that a load ran.

It does not if the program was replaced, if a link on the way was turned, or if another program of that name
now comes first on the PATH.
"""

import os
import shutil
from collections.abc import Iterable, Mapping

from incgraph.workspace.staleness.fingerprint import ABSENT, identity

# These can be installed under a compiler's name, and then run the next program of that name on the PATH.
_STAND_INS = ("ccache", "sccache", "distcc", "icecc")


def identities(names: Iterable[str]) -> dict[str, str]:
    """The `identity` of each compiler, by its absolute path and by any name that is looked up on the PATH."""
    programs = set(names)
    programs.update(filter(None, map(shutil.which, list(programs))))
    programs.update(filter(None, map(_behind_stand_in, list(programs))))
    return {program: _identity_of(program) for program in sorted(programs)}


def swapped(recorded: Mapping[str, str]) -> list[str]:
    """The compilers whose `identities` are no longer the recorded ones."""
    changed = []
    for program, then in recorded.items():
        now = _identity_of(program)
        # A question may come from a shell that lacks the toolchain's PATH. The entry with the program's
        # absolute path tells whether it is really gone.
        is_off_the_path = now == ABSENT and not os.path.isabs(program)
        if now != then and not is_off_the_path:
            changed.append(program)
    return changed


def _identity_of(program: str) -> str:
    path = shutil.which(program)
    return identity(path) if path else ABSENT


def _behind_stand_in(program: str) -> str | None:
    """The compiler that runs in the end, if `program` is a link such as /usr/lib/ccache/gcc."""
    if not _is_stand_in(program):
        return None
    namesakes = (shutil.which(os.path.basename(program), path=folder) for folder in os.get_exec_path())
    return next((path for path in namesakes if path and not _is_stand_in(path)), None)


def _is_stand_in(path: str) -> bool:
    return os.path.basename(os.path.realpath(path)) in _STAND_INS
