"""Describes one unit's assembly as its object file would appear to the linker, and to the program's start.

Everything here adds up: a unity group that changes nothing has the definitions of all its sources, the sum of
their static variables, and their start-up steps one after the other.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, Self

from incgraph.closure import closure
from incgraph.optimise.prover.assembly import startup
from incgraph.optimise.prover.assembly.atoms import Atom, split_at_operands
from incgraph.optimise.prover.assembly.digests import IOSTREAM_MARKER, Assembly, Sharing, hashed
from incgraph.optimise.prover.assembly.references import STREAMS_INITIALISER, symbols_named
from incgraph.optimise.prover.assembly.traces import trace, without_labels

_WEAK = frozenset({".weak", ".weak_definition", ".weak_def_can_be_hidden", ".weak_reference"})
_NOT_VISIBLE = frozenset({".hidden", ".internal", ".protected"})
_RUNS_THE_INITIALISERS = re.compile(r"_?_GLOBAL__sub_I_(?!\d{5}_)")  # With digits, it is for a priority.
_MADE_BY_COMPILER = re.compile(r"_GLOBAL__|^\.?L|\.\d+$")
_ALIAS = re.compile(r"\.is (?:\.set|\.equ|\.weakref|=) ")
_EXCEPTION_TABLE = re.compile(r"\.gcc_except_table|__TEXT,__gcc_except_tab")
# GCC puts an inline function's table into that function's group only until it has written an ordinary one.
_TABLE_IN_GROUP = re.compile(r"(\.section\s+\.gcc_except_table)[.,].*")
_SHORT_HASH = 8


class Code(NamedTuple):
    """What a function or an object consists of, with all the static ones that it reaches."""

    digest: str
    # The rest is only for Clang's C++. See `is_like`.
    main_path: str = ""
    unwinding: str = ""  # Short hashes of the operations that only an exception reaches, apart by spaces.

    def is_like(self, other: "Code") -> bool:
        """Whether the two are the same, but for clean-ups after calls that cannot throw.

        Once Clang has compiled a function that cannot throw, it writes no clean-up for later calls of it. So
        the clean-ups depend on what else the unit defines, and the stack frame depends on them.
        """
        if self.digest == other.digest:
            return True
        if not self.main_path or self.main_path != other.main_path:
            return False
        mine, theirs = set(self.unwinding.split()), set(other.unwinding.split())
        return mine <= theirs or theirs <= mine


class Step(NamedTuple):
    """A part of the static initialisers, or an entry of another section in which the order matters."""

    section: str
    code: Code
    runs_once: bool = False  # Every unit that needs it has this step, and only the first one counts.


STARTS_STREAMS = Step(".init_array", Code("the initialiser of <iostream>"), runs_once=True)


class ObjectContents(NamedTuple):
    """What one unit gives to a program, and what it asks for."""

    defined: dict[str, Code]  # By exported symbol.
    weak: frozenset[str]  # Those of them that may be defined in several objects.
    wanted: frozenset[str]  # The symbols for which it makes the linker search.
    has_common_symbols: bool
    local_names: frozenset[str]  # Of its static functions and objects.
    variables: list[str]  # The static objects that it uses and may change.
    steps: list[Step]
    entries: list[str]  # The names behind the steps that a programmer wrote. These survive optimisation.
    rest: frozenset[str]  # Its directives for the whole file, and digests of what else a tool may find.
    declared: dict[str, str]  # How it declares the symbols that it uses and lacks, as `.weak` or `.hidden`.

    def as_json(self) -> list[Any]:
        return [sorted(field) if isinstance(field, frozenset) else field for field in self]

    @classmethod
    def from_json(cls, fields: list[Any]) -> Self:
        """Many units name the same templates, so each long name is kept in memory only once."""
        defined, weak, wanted, has_common, local_names, variables, steps, entries, rest, declared = fields
        return cls(
            {sys.intern(name): Code(*map(sys.intern, code)) for name, code in defined.items()},
            frozenset(map(sys.intern, weak)),
            frozenset(map(sys.intern, wanted)),
            has_common,
            frozenset(local_names),
            variables,
            [Step(section, Code(*code), runs_once) for section, code, runs_once in steps],
            entries,
            frozenset(rest),
            declared,
        )


class ObjectReader(Assembly):
    """Reads `ObjectContents`. With `outlines` it also fills in what `Code.is_like` needs."""

    def __init__(self, text: str, *, outlines: bool) -> None:
        super().__init__(_TABLE_IN_GROUP.sub(r"\1", text))
        self._outlines = outlines
        self._code_of = cache(self._read_code)
        self._trace_of = cache(self._read_trace)

    def contents(self) -> ObjectContents:
        file = self._file
        exported = sorted(file.exported & self._atom_of.keys())
        in_order = [atom for atom in file.atoms if _order_matters(atom)]
        used = self._reached([*(self._atom_of[name] for name in exported), *in_order])
        statics = [atom for atom in file.atoms if atom.name and file.exported.isdisjoint(atom.labels)]
        named = {name for atom in file.atoms for name in symbols_named(atom, file)}
        common = {name for name in exported if self._atom_of[name].lines[-1].startswith(".is .comm")}
        return ObjectContents(
            defined={name: self._code_of(self._atom_of[name]) for name in exported},
            weak=frozenset(name for name in exported if self._is_weak(name) or name in common),
            wanted=frozenset(name for name in named - self._atom_of.keys() if not self._is_weak(name)),
            has_common_symbols=bool(common),
            local_names=frozenset(
                atom.name for atom in statics if not atom.name.startswith(file.private_prefixes)
            ),
            variables=sorted(atom.name for atom in statics if atom in used and _is_variable(atom)),
            steps=[step for atom in in_order for step in self._steps(atom)],
            entries=[entry for atom in in_order for entry in self._entries(atom)],
            rest=frozenset(self._rest(used)),
            declared={name: how for name in named - self._atom_of.keys() if (how := self._binding(name))},
        )

    def _global_reference(self, name: str) -> str:
        """By its name alone, since the attributes that a unit knows depend on whether it defines it."""
        return name

    def _is_weak(self, name: str) -> bool:
        return not _WEAK.isdisjoint(self._attributes(name))

    def _binding(self, name: str) -> str:
        return " ".join(each for each in self._attributes(name) if each in _WEAK | _NOT_VISIBLE)

    def _is_local(self, name: str) -> bool:
        return name in self._atom_of and name not in self._file.exported

    def _rest(self, used: set[Atom]) -> Iterator[str]:
        yield from self._file.file_directives.lines
        for atom in self._file.atoms:
            if atom.is_only_labels:
                if not atom.labels and not atom.section.is_comdat:  # Even an empty section may say something.
                    yield f".section {atom.section.name}"
            elif atom not in used and not atom.is_self_contained:
                yield self._code_of(atom).digest
        # Assembly that a person wrote may declare a symbol that nothing names, to have it linked.
        for name in self._file.attributes.keys() - self._atom_of.keys() - self._referenced:
            if name != IOSTREAM_MARKER:
                yield f".globl {name}"

    def _entries(self, atom: Atom) -> Iterator[str]:
        names = symbols_named(atom, self._file) if atom.section.holds_initialisers else atom.labels[:1]
        for name in names:
            if not _MADE_BY_COMPILER.search(name) and not atom.section.is_comdat:
                yield f"{atom.section.name} {name}"

    def _steps(self, atom: Atom) -> Iterator[Step]:
        section = atom.section
        if not section.holds_initialisers and atom.labels:
            yield Step(section.name, self._code_of(atom), section.is_comdat)
            return
        # Entries with no label between them are one atom, so each line is taken for itself.
        for line in atom.lines:
            names = split_at_operands([line])[1::2]
            if section.holds_initialisers and names and _RUNS_THE_INITIALISERS.match(names[0]):
                yield from self._initialisers(section.name, self._atom_of[names[0]])
            elif "align" not in line.split()[0]:
                yield self._step(section.name, [line], section.is_comdat)

    def _initialisers(self, section: str, runner: Atom) -> Iterator[Step]:
        """Clang's `runner` calls a function for each variable, and GCC's calls one for all."""
        operations = without_labels(trace(runner.lines).main_path)
        called = [name for name in split_at_operands(operations)[1::2] if self._is_local(name)]
        if len(called) == 1 and startup.ALL_INITIALISERS.match(called[0]):
            for lines, is_guarded in startup.steps_of(self._atom_of[called[0]].lines):
                yield self._step(section, lines, is_guarded)
        else:
            for operation in operations:
                if not operation.startswith("endbr"):
                    yield self._step(section, [operation], runs_once=False)

    def _step(self, section: str, lines: list[str], runs_once: bool) -> Step:
        parts = split_at_operands(lines)
        local = [self._atom_of[name] for name in parts[1::2] if self._is_local(name)]
        in_its_code = [name for atom in local if atom.section.is_code for name in self._parts[atom][1::2]]
        if STREAMS_INITIALISER in (*parts[1::2], *in_its_code):
            return STARTS_STREAMS
        parts[1::2] = ["<>" if self._is_local(name) else name for name in parts[1::2]]
        text = "".join(parts)
        codes = [self._code_of(atom) for atom in local]
        digest = hashed([text, *(code.digest for code in codes)])
        if not self._outlines:
            return Step(section, Code(digest), runs_once)
        main_path = hashed([text, *(code.main_path for code in codes)])
        unwinding = " ".join(code.unwinding for code in codes)
        return Step(section, Code(digest, main_path, unwinding), runs_once)

    def _read_code(self, atom: Atom) -> Code:
        digest = self._digest([atom], Sharing())
        return Code(digest, *self._outline(atom)) if self._outlines else Code(digest)

    def _outline(self, root: Atom) -> tuple[str, str]:
        """Like a digest, but of the traces, and with the unwinding code of all the functions set apart."""
        position = {root: 0}
        queue = [root]
        text = []
        for atom in queue:
            parts = self._trace_of(atom)[0].copy()
            for index in range(1, len(parts), 2):
                if self._is_local(name := parts[index]):
                    target = self._atom_of[name]
                    if target not in position:
                        position[target] = len(queue)
                        queue.append(target)
                    parts[index] = f"<{position[target]}>"
            text += ["".join(parts), *atom.section, *self._attributes(atom.name)]
        unwinding: set[str] = set()
        for atom in closure([root], self._statics_named_by):
            on_main_path, only_unwinding = self._trace_of(atom)
            unwinding |= only_unwinding
            if atom not in position and not _EXCEPTION_TABLE.match(atom.section.name):
                unwinding.add(self._short_hash(on_main_path))
        return hashed(text), " ".join(sorted(unwinding))

    def _statics_named_by(self, atom: Atom) -> list[Atom]:
        return [self._atom_of[name] for name in set(self._parts[atom][1::2]) if self._is_local(name)]

    def _read_trace(self, atom: Atom) -> tuple[list[str], set[str]]:
        """The atom's main path, split at its operands, and the short hashes of its unwinding code."""
        if _EXCEPTION_TABLE.match(atom.section.name):  # It names the types that are caught.
            types = [name for name in self._parts[atom][1::2] if "_ZTI" in name]
            return [""], {self._short_hash(["", name, ""]) for name in types}
        if not atom.section.is_code:
            return self._parts[atom], set()
        main_path, unwinding = map(without_labels, trace(atom.lines))
        hashes = {self._short_hash(split_at_operands([operation])) for operation in set(unwinding)}
        return split_at_operands(main_path), hashes

    def _short_hash(self, parts: list[str]) -> str:
        text = [("<>" if index % 2 and self._is_local(part) else part) for index, part in enumerate(parts)]
        return hashed(text)[:_SHORT_HASH]


def _order_matters(atom: Atom) -> bool:
    return not (atom.section.is_ordinary or atom.section.is_thread_local or atom.is_only_labels)


def _is_variable(atom: Atom) -> bool:
    is_alias = bool(_ALIAS.match(atom.lines[-1]))
    return atom.section.is_writable and not is_alias and atom.name != STREAMS_INITIALISER
