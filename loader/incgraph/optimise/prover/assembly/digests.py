"""Reduces a compiler's assembly to one digest for each thing that the linker can see.

A change that does not matter to the program still renumbers labels and reorders functions, so the text cannot
be compared as it is. It is read as a graph instead: the nodes are atoms (functions and objects), and an edge
is an operand that names another atom. The digest of an exported symbol covers every local atom that it
reaches, with each local name replaced by the order in which a breadth-first walk meets it. For example,

    f: lea .LC7, %rdi        .LC7: .string "hello"

is hashed as `lea <1.0>, %rdi` and then `.string "hello"`, whatever number the compiler gave `.LC7`. Two files
with the same digests hold the same graph, but for local atoms that nothing reaches.
"""

import hashlib
import re
from collections import defaultdict

from incgraph.optimise.prover.assembly.atoms import CODE_SECTION, SYMBOL, Atom, AtomSplitter

# The keys of the digests that belong to no symbol. Users see them, in the reason why two units differ.
_STATIC_INITIALISERS = "the static initialisers"
_UNREFERENCED_DATA = "data that nothing names"
_FILE_DIRECTIVES = "the directives for the whole file"
_SHARED_OBJECTS = "which functions share a static object"

# A symbol that is not a mnemonic, which follows a line end; nor a register or the kind of a relocation.
_OPERAND = re.compile(rf"(?<![\n%@\w.])({SYMBOL})")
# The linker gives no meaning to the order within these, nor to what nothing refers to.
_ORDINARY_SECTION = re.compile(
    r"\.(?:text|[ls]?(?:data|bss|rodata)|tbss|tdata|gcc_except_table)"
    r"|__(?:TEXT|DATA),__(?:text|StaticInit|cstring|const|literal|gcc_except_tab|data|bss|common)"
)
_INITIALISER_SECTION = re.compile(r"\.(?:init_array|ctors)|__DATA,__mod_init_func")
# Names from namespace std, operators new and delete, the compiler's support library, and mem* and str*.
_RUNTIME_SYMBOL = re.compile(
    r"_?(?:_Z(?:T[VIS])?N?K?S[tabsiod]|_Z(?:n[wa]|d[la])|__[a-z]|_Unwind|mem|str)|\W"
)
_NUMBERED_CLONE = re.compile(r"\.\d+$")  # As in `f.part.0`.
_IOSTREAM_MARKER = "_ZSt21ios_base_library_initv"  # What <iostream> leaves behind from GCC 13 on.


class _Sharing:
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
        return _hashed([str(self._visits)])


class Assembly:
    """The assembly of one translation unit, as a graph of atoms."""

    def __init__(self, text: str) -> None:
        self._file = AtomSplitter(text)
        atoms = self._file.atoms
        # Each atom's text, split so that the odd positions hold the symbols that it refers to.
        self._parts = {atom: _split_at_operands(atom.lines) for atom in [*atoms, self._file.file_directives]}
        self._referenced = {name for parts in self._parts.values() for name in parts[1::2]}
        self._atom_of = {label: atom for atom in atoms for label in atom.labels}
        for atom in atoms:
            if len(atom.labels) > 1:
                self._anonymise_inner_labels(atom)

    def _anonymise_inner_labels(self, atom: Atom) -> None:
        """Leaves only the position of each label inside a function, and drops those that nothing jumps to."""
        is_referenced = {f"{label}:": label in self._referenced for label in atom.labels[1:]}
        lines = []
        for line in atom.lines:
            if line not in is_referenced:
                lines.append(line)
            elif is_referenced[line]:
                lines.append(":")
        self._parts[atom] = _split_at_operands(lines)
        atom.labels[1:] = [label for label in atom.labels[1:] if label in self._referenced]

    def digests(self, *, local_functions: bool = False) -> dict[str, str]:
        """Returns a digest for each exported symbol, and for a few things that have no name.

        A static function that nothing calls has no part in the program, and is left out. `local_functions`
        is for comparing functions one by one: static functions are then listed too, and the digests that
        describe the whole file are not.
        """
        roots = self._roots(local_functions)
        sharing = _Sharing()
        digests = {name: self._digest(roots[name], sharing) for name in sorted(roots)}
        # Declaring a symbol is enough to make the linker fetch it from a library.
        only_declared = self._file.exported - self._atom_of.keys() - self._referenced - {_IOSTREAM_MARKER}
        digests |= dict.fromkeys(only_declared, "wanted")
        if not local_functions:
            unreferenced = filter(self._is_unreferenced_data, self._file.atoms)
            digests[_UNREFERENCED_DATA] = _hashed(
                sorted(self._digest([atom], _Sharing()) for atom in unreferenced)
            )
            digests[_SHARED_OBJECTS] = sharing.digest()
        return digests

    def _roots(self, local_functions: bool) -> dict[str, list[Atom]]:
        """Returns the atoms from which each digest starts."""
        roots: defaultdict[str, list[Atom]] = defaultdict(list)
        if not local_functions:
            roots[_FILE_DIRECTIVES].append(self._file.file_directives)
        for atom in self._file.atoms:
            is_ordinary = _ORDINARY_SECTION.match(atom.section)
            if _INITIALISER_SECTION.match(atom.section):
                roots[_STATIC_INITIALISERS].append(atom)
            elif not is_ordinary:
                roots[f"the section {atom.section}"].append(atom)
            if atom.name in self._file.exported or (local_functions and self._is_static_function(atom)):
                roots[atom.name].append(atom)
        return roots

    def _is_static_function(self, atom: Atom) -> bool:
        """Whether a local atom is a function that the programmer wrote, and not one that the compiler did."""
        if not atom.name or not CODE_SECTION.match(atom.section):
            return False
        return not atom.name.startswith(self._file.private_prefixes) and not _NUMBERED_CLONE.search(atom.name)

    def _is_unreferenced_data(self, atom: Atom) -> bool:
        """Whether no root reaches the atom, although something may depend on it, such as inline assembly."""
        if atom.name in self._file.exported or atom.name in self._referenced:
            return False
        if not _ORDINARY_SECTION.match(atom.section):
            return False  # Its section is a root.
        is_code = bool(CODE_SECTION.match(atom.section))
        if atom.name.startswith(self._file.private_prefixes):
            return is_code and atom.has_content
        is_unused_function = is_code and bool(atom.name)
        return not is_unused_function

    def _digest(self, roots: list[Atom], sharing: _Sharing) -> str:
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
                    canonical_names[name] = name + "".join(self._attributes(name))
                    continue
                if target not in position:
                    position[target] = len(queue)
                    queue.append(target)
                    sharing.visit(target)
                canonical_names[name] = f"<{position[target]}.{target.labels.index(name)}>"
            parts[1::2] = map(canonical_names.__getitem__, parts[1::2])
            # A constant lies in a section named after whichever function came first.
            section = ".rodata" if atom.section.startswith(".rodata.") else atom.section
            text += [section, *self._attributes(atom.name), "".join(parts)]
        return _hashed(text)

    def _attributes(self, name: str) -> list[str]:
        return sorted(self._file.attributes.get(name, ()))

    def initialisers_call_other_units(self) -> bool:
        """Whether a static initialiser refers, transitively, to a symbol of another unit."""
        queue = [atom for atom in self._file.atoms if _INITIALISER_SECTION.match(atom.section)]
        seen = set(queue)
        for atom in queue:
            for name in set(self._parts[atom][1::2]):
                target = self._atom_of.get(name)
                if target is None and not _RUNTIME_SYMBOL.match(name):
                    return True
                if target and target not in seen:
                    seen.add(target)
                    queue.append(target)
        return False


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


def _split_at_operands(lines: list[str]) -> list[str]:
    return _OPERAND.split("\n" + "\n".join(lines))


def _hashed(text: list[str]) -> str:
    return hashlib.sha256("\0".join(text).encode("latin-1")).hexdigest()[:24]
