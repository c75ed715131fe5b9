"""Splits a compiler's assembly into atoms: one for each function or object, as a linker would see them.

It reads the GNU assembler's syntax as GCC and Clang write it for ELF, Mach-O and COFF, on any processor.
Instructions are not interpreted. Only labels and the directives in the tables below mean something here.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

SYMBOL = r'"(?:[^"\\\n]|\\.)*+"|[A-Za-z_.\x80-\xff][\w.$\x80-\xff]*+'
CODE_SECTION = re.compile(r"\.text|__TEXT,__(?:text|StaticInit)")

_LABEL = re.compile(rf"({SYMBOL}):(.*)")
# These define a symbol without a label: as an alias, or as a block of zeros.
_DEFINITION = re.compile(rf"(?:\.(?:set|equ|weakref|l?comm|tbss)\s+|\.zerofill\s+\w+,\w+,)({SYMBOL})\s*,(.*)")
_ASSIGNMENT = re.compile(rf"({SYMBOL}) = (.*)")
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
_FILE_DIRECTIVES = frozenset({
    ".subsections_via_symbols", ".build_version", ".macosx_version_min", ".ios_version_min",
    ".tvos_version_min", ".watchos_version_min", ".linker_option", ".no_dead_strip", ".symver",
    ".cfi_sections", ".eabi_attribute", ".gnu_attribute", ".attribute", ".abiversion", ".cg_profile",
})  # fmt: skip
# These enclose a function's frame description, for the unwinder.
_FRAME_STARTS = frozenset({".cfi_startproc", ".fnstart", ".seh_proc"})
_FRAME_ENDS = frozenset({".cfi_endproc", ".fnend", ".seh_endproc"})
# GCC puts these labels between functions. Any other label there begins a function, or a table of one.
_BETWEEN_FUNCTIONS = re.compile(r"\.L(?:FE|HOT[BE]|COLDE)\d")
# GCC marks the start of a function's cold part before it is known whether there is one.
_COLD_START = re.compile(r"\.LCOLDB\d+(:?)")
# COFF's `.def` to `.endef` repeat what `.globl` and the section say.
_IGNORED = frozenset({".file", ".ident", ".loc", ".addrsig", ".addrsig_sym", ".def", ".scl", ".endef"})
_SECTION_SWITCHES = frozenset(
    {".text", ".data", ".bss", ".section", ".pushsection", ".popsection", ".previous"}
)


@dataclass(eq=False)
class Atom:
    """A function or an object: the lines from its label to its end."""

    section: str
    labels: list[str]  # Its own label, then those inside it. Lines that no label owns have none.
    lines: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.labels[0] if self.labels else ""

    @property
    def has_content(self) -> bool:
        return not all(map(_is_alignment, self.lines))


class AtomSplitter:
    """Gives each line of an assembly file to its atom, or to the file as a whole.

    A line belongs to the last label of its section, until a function ends. Between two functions, a line that
    is known to lead up to the next goes to that one. Any other line there becomes an atom of its own, since
    it would otherwise be dropped together with a neighbour that nothing uses.

    The results are the public attributes.
    """

    def __init__(self, text: str) -> None:
        is_mach_o = "__TEXT," in text and ".subsections_via_symbols" in text
        self.private_prefixes = ("L", "l") if is_mach_o else (".L",)  # Of labels that the compiler made up.
        self.atoms: list[Atom] = []
        self.file_directives = Atom("", [])
        self.attributes: defaultdict[str, set[str]] = defaultdict(set)  # By symbol: `.weak`, `.hidden`...
        self.exported: set[str] = set()
        self._section = self._previous_section = ".text"
        self._section_stack: list[tuple[str, str]] = []
        self._current: dict[str, Atom] = {}  # By section.
        self._in_function: set[str] = set()  # The sections in which a function has begun and not ended.
        self._in_frame: set[str] = set()
        self._waiting: list[str] = []  # The lines that belong to whatever follows them.
        self._function_announced = False  # A directive has said that a function follows.
        self._split(_COLD_START.sub(lambda found: "" if found[1] else ".LCOLDB", text))

    def _split(self, text: str) -> None:
        for line in map(str.strip, text.split("\n")):
            if ":" in line and (label := _LABEL.match(line)):
                self._label(label[1])
                line = label[2].strip()
            if line and line[0] != "#":
                self._statement(line)
        self._leave_section()

    def _label(self, name: str) -> None:
        if name.startswith(self.private_prefixes) and self._section in self._in_function:
            self._current[self._section].labels.append(name)
            self._append(f"{name}:")
            return
        self._current[self._section] = self._add_atom(self._section, [name], self._waiting)
        self._waiting = []
        if CODE_SECTION.match(self._section) and not _BETWEEN_FUNCTIONS.match(name):
            self._in_function.add(self._section)
            self._function_announced = False

    def _statement(self, line: str) -> None:
        """Reads a directive or an instruction. Its first word is called the opcode in both cases."""
        opcode, *rest = line.split(None, 1)
        if opcode in _IGNORED:
            return
        operands = "".join(rest)
        at_the_top = not (self.atoms or self._waiting)
        if opcode in _FILE_DIRECTIVES or (opcode in _MODES and at_the_top):
            self.file_directives.lines.append(line)
        elif opcode in _ALIGNMENTS or opcode in _MODES:
            self._waiting.append(line)
        elif opcode in _ATTRIBUTES:
            self._attribute(opcode, operands)
        elif opcode in _SECTION_SWITCHES:
            self._switch_section(opcode, operands)
        elif opcode == ".size":
            self._size(operands.partition(",")[0])
        elif definition := _DEFINITION.match(line):
            self._define(opcode, name=definition[1], value=definition[2])
        elif " = " in line and (assignment := _ASSIGNMENT.match(line)):
            self._define(opcode, name=assignment[1], value=assignment[2])
        else:
            self._content(opcode, line)

    def _define(self, opcode: str, name: str, value: str) -> None:
        self._add_atom(".data" if "comm" in opcode else ".text", [name], [f".is {value}"])
        if opcode == ".comm" and ".local" not in self.attributes[name]:
            self.exported.add(name)

    def _attribute(self, opcode: str, operands: str) -> None:
        name, _, kind = map(str.strip, operands.partition(","))
        self.attributes[name].add(opcode + kind)
        if opcode in _EXPORTS:
            self.exported.add(name)
        # Clang puts a sanitiser's data for a function between this line and the label.
        if opcode == ".type" and kind[1:] == "function":
            self._function_announced = True

    def _size(self, name: str) -> None:
        """Ends a function that has no frame description."""
        in_frameless_function = self._section in self._in_function - self._in_frame
        if in_frameless_function and self._current[self._section].name == name:
            self._end_function()

    def _content(self, opcode: str, line: str) -> None:
        if opcode in _FRAME_STARTS:  # GCC starts the frame of a function's cold part before its label.
            self._in_frame.add(self._section)
            self._function_announced = True
        before_its_label = self._function_announced and self._section not in self._in_function
        if before_its_label and CODE_SECTION.match(self._section):
            self._waiting.append(line)
        else:
            self._append(line)
        if opcode in _FRAME_ENDS:
            self._end_function()

    def _append(self, line: str) -> None:
        if self._section not in self._current:
            self._current[self._section] = self._add_atom(self._section, [], [])
        self._current[self._section].lines += [*self._waiting, line]
        self._waiting = []

    def _end_function(self) -> None:
        self._in_frame.discard(self._section)
        self._function_announced = False
        if self._section in self._in_function:
            self._in_function.remove(self._section)
            del self._current[self._section]

    def _switch_section(self, opcode: str, operands: str) -> None:
        self._leave_section()
        if opcode == ".pushsection":
            self._section_stack.append((self._section, self._previous_section))
        if opcode == ".popsection" and self._section_stack:
            self._section, self._previous_section = self._section_stack.pop()
        elif opcode == ".previous":
            self._section, self._previous_section = self._previous_section, self._section
        else:
            self._section, self._previous_section = _section_name(opcode, operands), self._section

    def _leave_section(self) -> None:
        """Nothing follows the waiting lines. An alignment then means nothing, and the others are kept."""
        waiting, self._waiting = self._waiting, []
        self._function_announced = False
        for line in waiting:
            if not _is_alignment(line):
                self._append(line)

    def _add_atom(self, section: str, labels: list[str], lines: list[str]) -> Atom:
        atom = Atom(section, labels, lines)
        self.atoms.append(atom)
        return atom


def _is_alignment(line: str) -> bool:
    return line.split()[0] in _ALIGNMENTS


def _section_name(opcode: str, operands: str) -> str:
    if not operands or opcode in (".text", ".data", ".bss"):
        return opcode
    fields = [part.strip(' "') for part in operands.split(",")]
    if fields[0] in ("__TEXT", "__DATA"):  # Mach-O names a segment and then a section.
        return ",".join(fields[:2])
    return fields[0]
