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
_SETTINGS = "the directives for the whole file"
_SHARING = "which functions share a static object"

_NAME = r'"(?:[^"\\\n]|\\.)*+"|[A-Za-z_.\x80-\xff][\w.$\x80-\xff]*+'
# Not a mnemonic, which follows a line end; nor a register or the kind of a relocation.
_OPERAND = re.compile(rf"(?<![\n%@\w.])({_NAME})")
_LABEL = re.compile(rf"({_NAME}):(.*)")
_ALIAS = re.compile(rf"(?:\.(?:set|equ|weakref|l?comm|tbss)\s+|\.zerofill\s+\w+,\w+,)({_NAME})\s*,(.*)")
_ASSIGNMENT = re.compile(rf"({_NAME}) = (.*)")
_EXPORTS = frozenset({".globl", ".global", ".weak", ".weak_definition", ".weak_def_can_be_hidden"})
_ATTRIBUTES = _EXPORTS | {
    ".hidden", ".protected", ".internal", ".local", ".type", ".private_extern", ".weak_reference",
    ".alt_entry", ".cold", ".variant_pcs", ".variant_cc",
}  # fmt: skip
_ALIGNMENTS = frozenset({".align", ".p2align", ".balign", ".prefalign"})
# These choose an instruction set or a syntax: at the top for the whole file, and later for what follows.
_MODES = frozenset({
    ".arch", ".arch_extension", ".cpu", ".fpu", ".machine", ".option", ".syntax", ".att_syntax",
    ".intel_syntax", ".arm", ".thumb", ".thumb_func", ".code", ".code16", ".code32", ".code64",
})  # fmt: skip
_FOR_THE_FILE = frozenset({
    ".subsections_via_symbols", ".build_version", ".macosx_version_min", ".ios_version_min",
    ".tvos_version_min", ".watchos_version_min", ".linker_option", ".no_dead_strip", ".symver",
    ".cfi_sections", ".eabi_attribute", ".gnu_attribute", ".attribute", ".abiversion", ".cg_profile",
})  # fmt: skip
# These enclose a function, for the unwinder.
_FRAME_STARTS = frozenset({".cfi_startproc", ".fnstart", ".seh_proc"})
_FRAME_ENDS = frozenset({".cfi_endproc", ".fnend", ".seh_endproc"})
# GCC puts these labels between functions. Any other label there begins a function, or a table of one.
_BOUNDARY = re.compile(r"\.L(?:FE|HOT[BE]|COLDE)\d")
# COFF's `.def` to `.endef` repeat what `.globl` and the section say.
_IGNORED = frozenset({".file", ".ident", ".loc", ".addrsig", ".addrsig_sym", ".def", ".scl", ".endef"})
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


class _Cutter:
    """Gives each line of the text to its atom, or to the file as a whole.

    A line belongs to the last label of its section, until a function ends. Between two functions, a line that
    is known to lead up to the next goes to that one. Any other stays apart and is always compared, since it
    would be lost together with a neighbour that nothing uses.
    """

    def __init__(self, private: tuple[str, ...]) -> None:
        self.atoms: list[_Atom] = []
        self.settings = _Atom("", [])
        self.attributes: defaultdict[str, set[str]] = defaultdict(set)
        self.exported: set[str] = set()
        self._private = private
        self._section = self._previous = ".text"
        self._pushed: list[tuple[str, str]] = []
        self._current: dict[str, _Atom] = {}  # By section.
        self._in_function: set[str] = set()  # The sections in which a function has begun and not ended.
        self._in_frame: set[str] = set()
        self._waiting: list[str] = []  # The lines that belong to whatever follows them.
        self._announced = False  # A directive has said that a function follows.

    def cut(self, text: str) -> None:
        for line in map(str.strip, text.split("\n")):
            if ":" in line and (label := _LABEL.match(line)):
                self._label(label[1])
                line = label[2].strip()
            if line and line[0] != "#":
                self._statement(line)
        self._leave_section()

    def _label(self, name: str) -> None:
        if name.startswith(self._private) and self._section in self._in_function:
            self._current[self._section].labels.append(name)
            self._append(f"{name}:")
            return
        self._current[self._section] = self._add(self._section, [name], self._waiting)
        self._waiting = []
        if _CODE.match(self._section) and not _BOUNDARY.match(name):
            self._in_function.add(self._section)
            self._announced = False

    def _statement(self, line: str) -> None:
        word, *rest = line.split(None, 1)
        if word in _IGNORED:
            return
        at_the_top = not (self.atoms or self._waiting)
        if word in _FOR_THE_FILE or (word in _MODES and at_the_top):
            self.settings.lines.append(line)
        elif word in _ALIGNMENTS or word in _MODES:
            self._waiting.append(line)
        elif word in _ATTRIBUTES:
            self._attribute(word, "".join(rest))
        elif word in _SWITCHES:
            self._switch(word, rest)
        elif word == ".size":
            self._size("".join(rest).partition(",")[0])
        elif alias := _ALIAS.match(line) or (" = " in line and _ASSIGNMENT.match(line)):
            self._add(".data" if "comm" in word else ".text", [alias[1]], [f".is {alias[2]}"])
            if word == ".comm" and ".local" not in self.attributes[alias[1]]:
                self.exported.add(alias[1])
        else:
            self._content(word, line)

    def _attribute(self, word: str, operands: str) -> None:
        name, _, kind = map(str.strip, operands.partition(","))
        self.attributes[name].add(word + kind)
        if word in _EXPORTS:
            self.exported.add(name)
        # Clang puts a sanitiser's data for a function between this line and the label.
        if word == ".type" and kind[1:] == "function":
            self._announced = True

    def _size(self, name: str) -> None:
        """Ends a function that has no frame."""
        if (
            self._section in self._in_function - self._in_frame
            and self._current[self._section].labels[0] == name
        ):
            self._end_function()

    def _content(self, word: str, line: str) -> None:
        if word in _FRAME_STARTS:  # GCC starts the frame of a function's cold part before its label.
            self._in_frame.add(self._section)
            self._announced = True
        if self._announced and self._section not in self._in_function and _CODE.match(self._section):
            self._waiting.append(line)
        else:
            self._append(line)
        if word in _FRAME_ENDS:
            self._end_function()

    def _append(self, line: str) -> None:
        if self._section not in self._current:
            self._current[self._section] = self._add(self._section, [], [])
        self._current[self._section].lines += [*self._waiting, line]
        self._waiting = []

    def _end_function(self) -> None:
        self._in_frame.discard(self._section)
        self._announced = False
        if self._section in self._in_function:
            self._in_function.remove(self._section)
            del self._current[self._section]

    def _switch(self, word: str, rest: list[str]) -> None:
        self._leave_section()
        if word == ".pushsection":
            self._pushed.append((self._section, self._previous))
        if word == ".popsection" and self._pushed:
            self._section, self._previous = self._pushed.pop()
        else:
            following = self._previous if word == ".previous" else _section(word, rest)
            self._section, self._previous = following, self._section

    def _leave_section(self) -> None:
        """Nothing follows the waiting lines. An alignment then means nothing, and the others are kept."""
        waiting, self._waiting = self._waiting, []
        self._announced = False
        for line in waiting:
            if line.split()[0] not in _ALIGNMENTS:
                self._append(line)

    def _add(self, section: str, labels: list[str], lines: list[str]) -> _Atom:
        self.atoms.append(_Atom(section, labels, lines))
        return self.atoms[-1]


class Assembly:
    def __init__(self, text: str) -> None:
        mach_o = "__TEXT," in text and ".subsections_via_symbols" in text
        self._private = ("L", "l") if mach_o else (".L",)
        cutter = _Cutter(self._private)
        # GCC marks the start of a function's cold part before it is known whether there is one.
        cutter.cut(re.sub(r"\.LCOLDB\d+(:?)", lambda found: "" if found[1] else ".LCOLDB", text))
        self._atoms, self._settings = cutter.atoms, cutter.settings
        self._attributes, self._exported = cutter.attributes, cutter.exported
        self._used: set[str] = set()
        for atom in [*self._atoms, self._settings]:
            atom.parts = _OPERAND.split("\n" + "\n".join(atom.lines))
            self._used.update(atom.parts[1::2])
        self._homes = {label: atom for atom in self._atoms for label in atom.labels}
        for atom in self._atoms:
            self._number_labels(atom)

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
        if not local_functions:
            roots[_SETTINGS].append(self._settings)
        unnamed = []
        for atom in self._atoms:
            name = atom.labels[0] if atom.labels else ""
            if not _ORDINARY.match(atom.section):
                roots[STARTUP if _STARTUP.match(atom.section) else f"the section {atom.section}"].append(atom)
            if name in self._exported:
                roots[name].append(atom)
            elif not _ORDINARY.match(atom.section):
                continue
            elif name.startswith(self._private):
                if name not in self._used and _CODE.match(atom.section) and _has_content(atom):
                    unnamed.append(self._digest([atom], {}, []))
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


def _has_content(atom: _Atom) -> bool:
    return any(line.split()[0] not in _ALIGNMENTS for line in atom.lines)


def _section(word: str, rest: list[str]) -> str:
    if not rest or word in (".text", ".data", ".bss"):
        return word
    fields = [part.strip(' "') for part in rest[0].split(",")]
    return ",".join(fields[:2]) if fields[0] in ("__TEXT", "__DATA") else fields[0]


def _hashed(text: list[str]) -> str:
    return hashlib.sha256("\0".join(text).encode("latin-1")).hexdigest()[:24]
