"""Reduces a compiler's assembly to a digest for each thing that the linker can see.

An include that does not matter still renumbers labels and reorders functions. So the text is cut into
*atoms*, a function or an object each, and a name that is local to the file gives way to the order in which
it is reached. Two files with the same digests hold the same graph of atoms.
"""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, field

STARTUP = "the static initialisers"
_UNNAMED = "data that nothing names"
_SHARING = "which functions share a static object"

_NAME = r'"(?:[^"\\\n]|\\.)*+"|[A-Za-z_.\x80-\xff][\w.$\x80-\xff]*+'
# Not a mnemonic, which follows a line end; nor a register or the kind of a relocation.
_OPERAND = re.compile(rf"(?<![\n%@\w.])({_NAME})")
_LABEL = re.compile(rf"({_NAME}):(.*)")
_ALIAS = re.compile(rf"(?:\.(?:set|equ|weakref|l?comm|tbss)\s+|\.zerofill\s+\w+,\w+,)({_NAME})\s*,(.*)")
_ASSIGNMENT = re.compile(rf"({_NAME}) = (.*)")
_EXPORTS = frozenset({".globl", ".global", ".weak", ".weak_definition", ".weak_def_can_be_hidden"})
_ATTRIBUTES = _EXPORTS | {".hidden", ".protected", ".internal", ".local", ".type", ".private_extern"}
_ALIGNMENTS = frozenset({".align", ".p2align", ".balign"})
_IGNORED = frozenset({".file", ".ident", ".loc", ".size", ".addrsig", ".addrsig_sym"})
_SWITCHES = frozenset({".text", ".data", ".bss", ".section", ".pushsection", ".popsection", ".previous"})
_CODE = re.compile(r"\.text|__TEXT,__(?:text|StaticInit)")
# The linker gives no meaning to the order within these, nor to what nothing refers to.
_ORDINARY = re.compile(
    r"\.(?:text|[ls]?(?:data|bss|rodata)|tbss|tdata|gcc_except_table)"
    r"|__(?:TEXT|DATA),__(?:text|StaticInit|cstring|const|literal|gcc_except_tab|data|bss|common)"
)
_STARTUP = re.compile(r"\.(?:init_array|ctors)|__DATA,__mod_init_func")
_RUNTIME = re.compile(r"_?(?:_Z(?:T[VIS])?N?K?S[tabsiod]|_Z(?:n[wa]|d[la])|__[a-z]|_Unwind|mem|str)|\W")
_STREAMS = "_ZSt21ios_base_library_initv"  # What <iostream> leaves behind from GCC 13 on.


@dataclass(eq=False)
class _Atom:
    section: str
    labels: list[str]
    lines: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)  # Text and operands, in turn.


class Assembly:
    def __init__(self, text: str) -> None:
        mach_o = "__TEXT," in text and ".subsections_via_symbols" in text
        self._private = ("L", "l") if mach_o else (".L",)
        self._atoms: list[_Atom] = []
        self._attributes: defaultdict[str, set[str]] = defaultdict(set)
        self._exported: set[str] = set()
        # GCC marks the start of a function's cold part before it is known whether there is one.
        self._cut(re.sub(r"\.LCOLDB\d+(:?)", lambda found: "" if found[1] else ".LCOLDB", text))
        self._used: set[str] = set()
        for atom in self._atoms:
            atom.parts = _OPERAND.split("\n" + "\n".join(atom.lines))
            self._used.update(atom.parts[1::2])
        self._homes = {label: atom for atom in self._atoms for label in atom.labels}
        for atom in self._atoms:
            self._number_labels(atom)

    def _cut(self, text: str) -> None:
        section, previous, stack = ".text", ".text", list[tuple[str, str]]()
        current: dict[str, _Atom] = {}
        waiting: list[str] = []  # An alignment belongs to what follows it.
        for line in map(str.strip, text.split("\n")):
            if ":" in line and (label := _LABEL.match(line)):
                name, line = label[1], label[2].strip()
                if section in current and name.startswith(self._private) and _CODE.match(section):
                    current[section].labels.append(name)
                    current[section].lines += [*waiting, f"{name}:"]
                else:
                    current[section] = self._add(section, [name], waiting)
                waiting = []
            if not line or line[0] == "#":
                continue
            word, *rest = line.split(None, 1)
            if word in _IGNORED:
                continue
            if word in _ALIGNMENTS:
                waiting.append(line)
            elif word in _ATTRIBUTES:
                name, _, kind = "".join(rest).partition(",")
                self._attributes[name.strip()].add(word + kind.strip())
                if word in _EXPORTS:
                    self._exported.add(name.strip())
            elif word in _SWITCHES:
                waiting = []
                if word == ".pushsection":
                    stack.append((section, previous))
                if word == ".popsection" and stack:
                    section, previous = stack.pop()
                else:
                    section, previous = previous if word == ".previous" else _section(word, rest), section
            elif alias := _ALIAS.match(line) or (" = " in line and _ASSIGNMENT.match(line)):
                self._add(".data" if "comm" in word else ".text", [alias[1]], [f".is {alias[2]}"])
                if word == ".comm" and ".local" not in self._attributes[alias[1]]:
                    self._exported.add(alias[1])
            else:
                if section not in current:
                    current[section] = self._add(section, [], [])
                current[section].lines += [*waiting, line]
                waiting = []

    def _add(self, section: str, labels: list[str], lines: list[str]) -> _Atom:
        self._atoms.append(_Atom(section, labels, lines))
        return self._atoms[-1]

    def _number_labels(self, atom: _Atom) -> None:
        """A label inside a function is known by its place. One that nothing jumps to says nothing."""
        if len(atom.labels) > 1:
            inner = {f"{label}:": label in self._used for label in atom.labels[1:]}
            lines = (":" if line in inner else line for line in atom.lines if inner.get(line, True))
            atom.parts = _OPERAND.split("\n" + "\n".join(lines))
            atom.labels[1:] = [label for label in atom.labels[1:] if label in self._used]

    def digests(self, *, local_functions: bool = False) -> dict[str, str]:
        """By exported name, or by a phrase for what has none. A static function that nothing calls has no
        part in the program, and is left out unless `local_functions` is set."""
        roots: defaultdict[str, list[_Atom]] = defaultdict(list)
        unnamed = []
        for atom in self._atoms:
            name = atom.labels[0] if atom.labels else ""
            if not _ORDINARY.match(atom.section):
                roots[STARTUP if _STARTUP.match(atom.section) else f"the section {atom.section}"].append(atom)
            if name in self._exported:
                roots[name].append(atom)
            elif name.startswith(self._private) or not _ORDINARY.match(atom.section):
                continue
            elif name and _CODE.match(atom.section):
                if local_functions and not re.search(r"\.\d+$", name):
                    roots[name].append(atom)
            elif name not in self._used:
                unnamed.append(self._digest([atom], {}, []))
        shared: dict[_Atom, int] = {}
        order: list[int] = []
        digests = {name: self._digest(roots[name], shared, order) for name in sorted(roots)}
        # Naming a symbol is enough to make the linker fetch it.
        digests |= dict.fromkeys(self._exported - self._homes.keys() - self._used - {_STREAMS}, "wanted")
        if not local_functions:
            digests |= {_UNNAMED: _hashed(sorted(unnamed)), _SHARING: _hashed([str(order)])}
        return digests

    def _digest(self, roots: list[_Atom], shared: dict[_Atom, int], order: list[int]) -> str:
        reached = {atom: number for number, atom in enumerate(roots)}
        queue, text = list(roots), []
        for atom in queue:
            names = {}
            for name in dict.fromkeys(atom.parts[1::2]):
                home = self._homes.get(name)
                if home is None or name in self._exported:
                    names[name] = name + "".join(sorted(self._attributes.get(name, ())))
                    continue
                if home not in reached:
                    reached[home] = len(queue)
                    queue.append(home)
                    order.append(shared.setdefault(home, len(shared)))
                names[name] = f"<{reached[home]}.{home.labels.index(name)}>"
            parts = atom.parts.copy()
            parts[1::2] = map(names.__getitem__, parts[1::2])
            own = self._attributes.get(atom.labels[0], ()) if atom.labels else ()
            # A constant lies in a section named after whichever function came first.
            section = re.sub(r"^(\.rodata)\..*", r"\1", atom.section)
            text += [section, *sorted(own), "".join(parts)]
        return _hashed(text)

    def starts_other_code(self) -> bool:
        """Whether a static initialiser can reach into another unit of the program."""
        queue = [atom for atom in self._atoms if _STARTUP.match(atom.section)]
        seen = set(queue)
        for atom in queue:
            for name in set(atom.parts[1::2]):
                home = self._homes.get(name)
                if home is None and not _RUNTIME.match(name):
                    return True
                if home and home not in seen:
                    seen.add(home)
                    queue.append(home)
        return False


def first_difference(before: dict[str, str], after: dict[str, str], *, common: bool = False) -> str | None:
    """What differs, by the name that tells most. With `common`, only among what both have."""
    names = before.keys() & after.keys() if common else before.keys() | after.keys()
    return min(
        (name for name in names if before.get(name) != after.get(name)),
        key=lambda name: (name == _SHARING, name != STARTUP, name not in before or name not in after, name),
        default=None,
    )


def _section(word: str, rest: list[str]) -> str:
    if not rest or word in (".text", ".data", ".bss"):
        return word
    fields = [part.strip(' "') for part in rest[0].split(",")]
    return ",".join(fields[:2]) if fields[0] in ("__TEXT", "__DATA") else fields[0]


def _hashed(text: list[str]) -> str:
    return hashlib.sha256("\0".join(text).encode("latin-1")).hexdigest()[:24]
