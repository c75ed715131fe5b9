"""Reads from a unit's assembly what its code can reach, for the rule about <iostream> in `streams`.

The assembly must be unoptimised. The initialisers then stand in the order in which they run, and no call has
become a jump. A function whose address is taken counts as called.
"""

import re
from collections.abc import Iterable
from functools import cache

from incgraph.optimise.prover.assembly.atoms import Atom, AtomSplitter, split_at_operands

# Two names that no symbol has.
UNGUARDED = "code that may run while the unit's own <iostream> is not in effect"
INDIRECT_CALL = "a call through a pointer"

STREAMS_INITIALISER = "_ZStL8__ioinit"
_STREAM = re.compile(r"_?_ZSt\dw?c(?:in|out|err|log)")
_RUN_AROUND_MAIN = re.compile(r"\.(?:preinit|init|fini|ctors|dtors)|__DATA,__mod_(?:init|term)_func")
_DEFAULT_PRIORITY = (".init_array", ".ctors")
# Calls are recognised only for x86, in AT&T's syntax. Elsewhere any function may call through a pointer.
_X86 = re.compile(r"%[re][sb]p\b")
_INDIRECT_CALL = re.compile(r"\bcall[lq]?\s+\*(?!.*@GOT)|indirect_thunk|retpoline")
_INSTRUCTION_PREFIX = re.compile(r"^(?:lock|rep\w*|notrack|data16)[\s;]+")
_NAMES_NO_SYMBOL = (".string", ".ascii", ".asciz", ".base64", ".size")


def symbols_named(atom: Atom, file: AtomSplitter) -> list[str]:
    """The symbols and labels that an atom's instructions and data name, in order."""
    lines = [line for line in atom.lines if not line.startswith(_NAMES_NO_SYMBOL) and line[-1] != ":"]
    operands = split_at_operands([_INSTRUCTION_PREFIX.sub("", line) for line in lines])[1::2]
    return [name for name in operands if not name.startswith(".") or name in file.atom_of]


def references(text: str) -> dict[str, list[str]]:
    """Returns, for each exported symbol and for `UNGUARDED`, the other global symbols that it names.

    Static functions and objects are looked through: what they name counts for whatever names them.
    """
    file = AtomSplitter(text)
    is_x86 = bool(_X86.search(text))

    @cache
    def named_by(atom: Atom) -> list[str]:
        names = symbols_named(atom, file)
        if atom.section.is_code and (not is_x86 or any(map(_INDIRECT_CALL.search, atom.lines))):
            names.append(INDIRECT_CALL)
        return names

    def reached(names: Iterable[str], until: str = "") -> set[str]:
        """Walks depth-first, which is the order in which the code runs."""
        seen: set[Atom] = set()
        found = set()
        stack = list(names)[::-1]
        while stack and stack[-1] != until:
            name = stack.pop()
            atom = file.atom_of.get(name)
            if atom is None or name in file.exported:
                found.add(name)
            elif atom not in seen:
                seen.add(atom)
                stack += reversed(named_by(atom))
        return found

    by_symbol = {name: reached(named_by(file.atom_of[name])) for name in file.exported & file.atom_of.keys()}
    unguarded = set()
    for atom in file.atoms:
        if _RUN_AROUND_MAIN.match(atom.section.name):
            # Only what follows the streams' initialiser in the same entry is sure to run after it. A function
            # with the `constructor` attribute has an entry of its own, as has an inline variable with Clang.
            until = STREAMS_INITIALISER if atom.section.name in _DEFAULT_PRIORITY else ""
            for entry in named_by(atom):
                unguarded |= reached([entry], until)
    if STREAMS_INITIALISER not in file.atom_of:  # A unit that declares a stream itself relies on the others.
        unguarded.update(name for names in by_symbol.values() for name in names if _STREAM.fullmatch(name))
    return {name: sorted(names) for name, names in (by_symbol | {UNGUARDED: unguarded}).items()}
