"""Reduces a compiler's assembly to one digest for each thing that the linker can see.

A change that does not matter to the program still renumbers labels and reorders functions, so the text cannot
be compared as it is. It is read as a graph instead: the nodes are atoms (functions and objects), and an edge
is an operand that names another atom. The digest of an exported symbol covers every local atom that it
reaches, with each local name replaced by the order in which a breadth-first walk meets it. For example,

    f: lea .LC7, %rdi        .LC7: .string "hello"

is hashed as `lea <1.0>, %rdi` and then `.string "hello"`, whatever number the compiler gave `.LC7`.

What no symbol reaches counts too. The one exception is a static function that nothing calls, together with
the data that only it uses.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable

from incgraph.optimise.prover.assembly.atoms import Atom, AtomSplitter, split_at_operands

# The keys of the digests that belong to no symbol. Users see them, in the reason why two units differ.
_STATIC_INITIALISERS = "the static initialisers"
_UNREFERENCED_DATA = "data that nothing names"
_FILE_DIRECTIVES = "the directives for the whole file"
_SHARED_OBJECTS = "which functions share a static object"
_NEEDS_OF_UNUSED_CODE = "the symbols that an unused function makes the linker fetch"

_NUMBERED_CLONE = re.compile(r"\.\d+$")  # As in `f.part.0`.
# What <iostream> leaves behind from GCC 13 on. It makes the linker fetch the streams, as any use of one does.
IOSTREAM_MARKER = "_ZSt21ios_base_library_initv"


class Sharing:
    """Records which local atoms several symbols reach in common.

    Each digest numbers its local atoms afresh, so the digests alone cannot tell two functions that count in
    one static variable from two that have a variable each. Here an atom has one number for the whole file.
    """

    def __init__(self) -> None:
        self._numbers: dict[Atom, int] = {}
        self._visits: list[int] = []

    def visit(self, atom: Atom) -> None:
        self._visits.append(self._numbers.setdefault(atom, len(self._numbers)))

    def digest(self) -> str:
        return hashed([str(self._visits)])


class Assembly:
    """The assembly of one translation unit, as a graph of atoms."""

    def __init__(self, text: str) -> None:
        self._file = AtomSplitter(text)
        self._atom_of = self._file.atom_of
        atoms = [*self._file.atoms, self._file.file_directives]
        # Each atom's text, split so that the odd positions hold the symbols that it refers to.
        self._parts = {atom: _split(atom, atom.lines) for atom in atoms}
        self._referenced = self._named_by(atoms)
        self._kept_labels: dict[Atom, list[str]] = {}
        for atom in self._file.atoms:
            self._anonymise_labels(atom)

    def _anonymise_labels(self, atom: Atom) -> None:
        """Leaves only the position of each local label, and drops the inner ones that nothing refers to."""
        replacements = {}
        kept: list[str] = []
        for label in atom.labels:
            if label == atom.name or label in self._referenced or label in self._file.attributes:
                shown_name = label if label in self._file.exported else ""
                replacements[f"{label}:"] = f"{shown_name}:{len(kept)}"
                kept.append(label)
            else:
                replacements[f"{label}:"] = ""
        lines = [replacements.get(line, line) for line in atom.lines]
        self._parts[atom] = _split(atom, filter(None, lines))
        self._kept_labels[atom] = kept

    def digests(self, *, local_functions: bool = False) -> dict[str, str]:
        """Returns a digest for each exported symbol, and for a few things that have no name.

        `local_functions` is for comparing functions one by one: static functions are then listed too, and the
        digests that describe the whole file are not.
        """
        roots = self._roots(local_functions)
        sharing = Sharing()
        digests = {name: self._digest(roots[name], sharing) for name in sorted(roots)}
        # A mere declaration can make the linker fetch a symbol from a library, or hide it.
        for name in self._file.attributes.keys() - self._atom_of.keys() - {IOSTREAM_MARKER}:
            digests[name] = hashed(self._attributes(name))
        if not local_functions:
            digests[_SHARED_OBJECTS] = sharing.digest()
            digests |= self._digests_of_the_rest(self._reached(atom for of in roots.values() for atom in of))
        return digests

    def _digests_of_the_rest(self, used: set[Atom]) -> dict[str, str]:
        """Covers the atoms outside `used`. A tool or the runtime may find them without naming them."""
        rest = [atom for atom in self._file.atoms if atom not in used and not atom.is_only_labels]
        unused_code = self._reached(atom for atom in rest if atom.is_whole_function) - used
        kept = [atom for atom in rest if atom not in unused_code or not atom.is_self_contained]
        # An object file that is fetched from a library brings its static initialisers along.
        needs = self._named_by(unused_code) - self._named_by(used) - self._atom_of.keys()
        return {
            _UNREFERENCED_DATA: hashed(sorted(self._digest([atom], Sharing()) for atom in kept)),
            _NEEDS_OF_UNUSED_CODE: hashed(sorted(name for name in needs if name[0] not in '."')),
        }

    def _roots(self, local_functions: bool) -> dict[str, list[Atom]]:
        """Returns the atoms from which each digest starts."""
        roots: defaultdict[str, list[Atom]] = defaultdict(list)
        if not local_functions:
            roots[_FILE_DIRECTIVES].append(self._file.file_directives)
        for atom in self._file.atoms:
            if atom.section.holds_initialisers:
                roots[_STATIC_INITIALISERS].append(atom)
            elif not atom.section.is_ordinary:
                roots[f"the section {atom.section.name}"].append(atom)
            for label in self._file.exported.intersection(atom.labels):
                roots[label].append(atom)
            if local_functions and self._is_static_function(atom):
                roots[atom.name].append(atom)
        return roots

    def _is_static_function(self, atom: Atom) -> bool:
        """Whether a local atom is a function that the programmer wrote, and not one that the compiler did."""
        if not atom.name or atom.name in self._file.exported or not atom.section.is_code:
            return False
        return not atom.name.startswith(self._file.private_prefixes) and not _NUMBERED_CLONE.search(atom.name)

    def _named_by(self, atoms: Iterable[Atom]) -> set[str]:
        return {name for atom in atoms for name in self._parts[atom][1::2]}

    def _reached(self, roots: Iterable[Atom]) -> set[Atom]:
        reached: set[Atom] = set()
        new = set(roots)
        while new:
            reached |= new
            new = {self._atom_of[name] for name in self._named_by(new) if name in self._atom_of} - reached
        return reached

    def _digest(self, roots: list[Atom], sharing: Sharing) -> str:
        """Hashes `roots` and the local atoms that they reach, in breadth-first order."""
        position = {atom: number for number, atom in enumerate(roots)}
        queue = list(roots)
        text = []
        for atom in queue:
            parts = self._parts[atom].copy()
            canonical_names = {}
            for name in dict.fromkeys(parts[1::2]):
                target = self._atom_of.get(name)
                if target is None or name in self._file.exported:
                    canonical_names[name] = self._global_reference(name)
                    continue
                if target not in position:
                    position[target] = len(queue)
                    queue.append(target)
                    sharing.visit(target)
                canonical_names[name] = f"<{position[target]}.{self._kept_labels[target].index(name)}>"
            parts[1::2] = map(canonical_names.__getitem__, parts[1::2])
            text.append("".join(parts))
            text += [" ".join(self._attributes(label)) for label in self._kept_labels.get(atom, ())]
        return hashed(text)

    def _global_reference(self, name: str) -> str:
        """How a symbol of the linker's appears in the digest of the code that names it."""
        return name + "".join(self._attributes(name))

    def _attributes(self, name: str) -> list[str]:
        return sorted(self._file.attributes.get(name, ()))


def first_difference(
    before: dict[str, str], after: dict[str, str], *, only_common: bool = False
) -> str | None:
    """Returns the key of a digest that differs, or None. Of several, it picks the one that tells a user most.

    With `only_common`, a symbol that only one side has is no difference.
    """

    def vagueness(name: str) -> tuple[bool, bool, bool, str]:
        on_one_side = name not in before or name not in after
        return name == _SHARED_OBJECTS, name != _STATIC_INITIALISERS, on_one_side, name

    names = before.keys() & after.keys() if only_common else before.keys() | after.keys()
    return min((name for name in names if before.get(name) != after.get(name)), key=vagueness, default=None)


def _split(atom: Atom, lines: Iterable[str]) -> list[str]:
    """Splits an atom's text at its operands. The section comes first, since it can name a symbol as well."""
    name, attributes = atom.section
    return split_at_operands([name, attributes, *lines])


def hashed(text: list[str]) -> str:
    return hashlib.sha256("\0".join(text).encode("latin-1")).hexdigest()[:24]
