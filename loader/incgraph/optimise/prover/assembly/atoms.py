"""Splits a compiler's assembly into atoms: one for each function or object, as a linker would see them.

It reads the GNU assembler's syntax as GCC and Clang write it for ELF, Mach-O and COFF, on any processor.
Instructions are not interpreted. Only labels and the directives in the tables below mean something here, and
any other line is kept as it stands.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from incgraph.optimise.prover.assembly.sections import SECTION_SWITCHES, Section, SectionState

_SYMBOL = r'"(?:[^"\\\n]|\\.)*+"|[A-Za-z_.\x80-\xff][\w.$\x80-\xff]*+'
# A symbol that is not a mnemonic, which follows a line end; nor a register or the kind of a relocation.
_OPERAND = re.compile(rf"(?<![\n%@\w.])({_SYMBOL})")
_BLANKS = " \t\r"  # Python's own idea of white space includes bytes that can end a name in UTF-8.

_LABEL = re.compile(rf"({_SYMBOL}):(.*)")
# These define a symbol without a label: as an alias, or as a block of zeros.
_DEFINITION = re.compile(
    rf"(?P<how>\.(?:set|equ|weakref|l?comm|tbss)\s+|\.zerofill\s+\w+,\w+,)(?P<name>{_SYMBOL})\s*,(?P<value>.*)"
)
_ASSIGNMENT = re.compile(rf"(?P<name>{_SYMBOL})(?P<how> = )(?P<value>.*)")
_DEFINED_SYMBOLS = Section(".bss")  # Such a symbol is in no section, and as ordinary as one in this.
_EXPORTS = frozenset({".globl", ".global", ".weak", ".weak_definition", ".weak_def_can_be_hidden"})
_ATTRIBUTES = _EXPORTS | {
    ".hidden", ".protected", ".internal", ".local", ".private_extern", ".weak_reference",
    ".alt_entry", ".cold", ".variant_pcs", ".variant_cc",
}  # fmt: skip
_ATTRIBUTES_WITH_VALUE = frozenset({".type", ".size"})
_ALIGNMENTS = frozenset({".align", ".p2align", ".balign", ".prefalign"})
# These choose an instruction set or a syntax: at the top for the whole file, and later for what follows.
_MODES = frozenset({
    ".arch", ".arch_extension", ".cpu", ".fpu", ".machine", ".option", ".syntax", ".att_syntax",
    ".intel_syntax", ".arm", ".thumb", ".thumb_func", ".code", ".code16", ".code32", ".code64",
})  # fmt: skip
_FILE_DIRECTIVES = frozenset({
    ".subsections_via_symbols", ".build_version", ".macosx_version_min", ".ios_version_min",
    ".tvos_version_min", ".watchos_version_min", ".linker_option", ".no_dead_strip", ".symver", ".ident",
    ".cfi_sections", ".eabi_attribute", ".gnu_attribute", ".attribute", ".abiversion", ".cg_profile",
})  # fmt: skip
# These enclose a function's frame description, for the unwinder.
_FRAME_STARTS = frozenset({".cfi_startproc", ".fnstart", ".seh_proc"})
_FRAME_ENDS = frozenset({".cfi_endproc", ".fnend", ".seh_endproc"})
# GCC puts these labels between functions. Any other label there begins a function, or a table of one.
_BETWEEN_FUNCTIONS = re.compile(r"\.L(?:FE|HOT[BE]|COLDE)\d")
# GCC marks the start of a function's cold part before it is known whether there is one.
_COLD_START = re.compile(r"\.LCOLDB\d+(:?)$", re.M)
_CONSTANT = re.compile(r"\.?[Ll](?:C\d+|CPI\d+_\d+|JTI\d+_\d+)")  # A literal, or a jump table.
_PRIVATE_OBJECT = re.compile(r"\.?[Ll][._]")  # As in `L_.str`.
# The only lines that are dropped: comments, positions for the debugger, and COFF's `.def` to `.endef`, which
# repeat what `.globl` and the section say.
_INCIDENTAL = re.compile(r"#.*|\.(?:file|loc)\s[^;]*|(?:\.def\s+[^;]+;\s*|\.(?:scl|type)\s+\d+;\s*|\.endef)+")
_INLINE_ASSEMBLY = "#APP"
_SEVERAL_STATEMENTS = re.compile(r'(?:[^";]|"(?:[^"\\]|\\.)*+")*+;')
# The directives that are known to have no effect outside their own function or object.
_LOCAL_DIRECTIVE = re.compile(
    r"\.(?:cfi_\w+|seh_\w+|fnstart|fnend|cantunwind|save|setfp|pad|(?:p2|b|pref)?align|is|size"
    r"|[248]?byte|short|value|long|quad|[hx]?word|[su]leb128|string|ascii|asciz|base64|zero|space)(?:\s|$)"
)


@dataclass(eq=False)
class Atom:
    """A function or an object: the lines that lead up to its label, and those from there to its end."""

    section: Section
    labels: list[str] = field(default_factory=list)  # Its own, then those inside it. Stray lines have none.
    lines: list[str] = field(default_factory=list)  # A label stands on a line of its own, with its colon.
    is_whole_function: bool = False  # A directive has marked its end, and no other symbol is declared in it.

    @property
    def name(self) -> str:
        return self.labels[0] if self.labels else ""

    @property
    def is_only_labels(self) -> bool:
        return len(self.lines) == len(self.labels)

    @property
    def is_self_contained(self) -> bool:
        """Whether it is known to affect nothing but the code that refers to it."""
        return all(map(_has_only_local_effect, self.lines))


class AtomSplitter:
    """Gives each line of an assembly file to its atom, or to the file as a whole.

    A label begins an atom only where a function or an object is known to begin. Any other label lies inside
    the atom before it, since code may run on into it and a table may be read past it.

    Between two functions, a line that is known to lead up to the next goes to that one. Any other line there
    becomes an atom of its own, since it would otherwise be dropped with a neighbour that nothing uses.

    The results are the public attributes.
    """

    def __init__(self, text: str) -> None:
        is_mach_o = "__TEXT," in text and ".subsections_via_symbols" in text
        self.private_prefixes = ("L", "l") if is_mach_o else (".L",)  # Of labels that the compiler made up.
        self.atoms: list[Atom] = []
        self.atom_of: dict[str, Atom] = {}  # By label.
        self.file_directives = Atom(Section(""))
        self.attributes: defaultdict[str, set[str]] = defaultdict(set)  # By symbol: `.weak`, `.hidden`...
        self.exported: set[str] = set()
        self._is_elf = bool(re.search(r"^\s*\.size\s", text, re.M))  # Only ELF declares types and sizes.
        self._sizes: list[tuple[str, str]] = []
        self._sections = SectionState()
        self._seen_sections: set[Section] = set()
        self._current: dict[Section, Atom] = {}
        self._in_function: set[Section] = set()  # The sections in which a function has begun and not ended.
        self._in_frame: set[Section] = set()
        self._waiting: list[str] = []  # The lines that belong to whatever follows them.
        self._function_announced = False  # A directive has said that a function follows.
        self._split(_COLD_START.sub(lambda found: "" if found[1] else ".LCOLDB", text))

    @property
    def _section(self) -> Section:
        return self._sections.current

    def _split(self, text: str) -> None:
        for line in text.split("\n"):
            line = line.strip(_BLANKS)
            while ":" in line and (label := _LABEL.match(line)):
                self._label(label[1])
                line = label[2].strip(_BLANKS)
            if line == _INLINE_ASSEMBLY and self._section in self._in_function:
                self._append(line)
            elif line and not _INCIDENTAL.fullmatch(line):
                self._statement(line)
        self._leave_section()
        for name, line in self._sizes:  # GCC gives an object's size before its label, and Clang after.
            self.atom_of.get(name, self.file_directives).lines.append(line)

    def _label(self, name: str) -> None:
        if name in self.atom_of:  # Conditional assembly may choose between the two.
            self.file_directives.lines.append(f".redefined {name}")
        if self._section not in self._in_function and _BETWEEN_FUNCTIONS.match(name):
            self.atom_of[name] = self._add_atom(self._section, [name], [f"{name}:"])
            return
        if self._begins_atom(name):
            self._current[self._section] = self._add_atom(self._section, [], [])
            if self._section.is_code:
                self._in_function.add(self._section)
                self._function_announced = False
        self._append(f"{name}:")
        self.atom_of[name] = self._current[self._section]
        self.atom_of[name].labels.append(name)

    def _begins_atom(self, name: str) -> bool:
        is_private = name.startswith(self.private_prefixes)
        if self._section in self._in_function:
            end_will_be_marked = self._is_elf or self._section in self._in_frame
            return not (is_private or end_will_be_marked)
        if self._section.is_code or self._section not in self._current or _CONSTANT.fullmatch(name):
            return True
        if self._is_elf:
            return any(attribute.startswith(".type") for attribute in self.attributes.get(name, ()))
        return not is_private or bool(_PRIVATE_OBJECT.match(name))

    def _statement(self, line: str) -> None:
        """Reads a directive or an instruction. Its first word is called the opcode in both cases."""
        opcode = line.split(None, 1)[0]
        operands = line.removeprefix(opcode).strip(_BLANKS)
        at_the_top = not (self.atoms or self._waiting)
        if _has_several_statements(line):
            self._append(line)
        elif opcode in _FILE_DIRECTIVES or (opcode in _MODES and at_the_top):
            self.file_directives.lines.append(line)
        elif opcode in _ALIGNMENTS or opcode in _MODES:
            self._waiting.append(line)
        elif opcode in _ATTRIBUTES_WITH_VALUE or (opcode in _ATTRIBUTES and "," not in operands):
            self._attribute(opcode, operands)
        elif opcode in SECTION_SWITCHES:
            self._switch_section(opcode, operands)
        elif definition := self._definition(line):
            self._define(definition["how"].strip(), definition["name"], definition["value"])
        else:
            self._content(opcode, line)

    def _definition(self, line: str) -> re.Match[str] | None:
        """Matches a definition, unless its meaning depends on where it stands."""
        found = _DEFINITION.match(line) or (_ASSIGNMENT.match(line) if " = " in line else None)
        if not found or found["name"] in self.atom_of or "." in _OPERAND.findall(line):
            return None
        return found

    def _define(self, how: str, name: str, value: str) -> None:
        self.atom_of[name] = self._add_atom(_DEFINED_SYMBOLS, [name], [f"{name}:", f".is {how} {value}"])
        if how == ".comm" and ".local" not in self.attributes[name]:
            self.exported.add(name)

    def _attribute(self, opcode: str, operands: str) -> None:
        name, _, value = (part.strip(_BLANKS) for part in operands.partition(","))
        if opcode == ".size":
            here = f" in {self._section.name}" if value.startswith(".-") else ""
            self._sizes.append((name, f".size {name},{value}{here}"))
            in_frameless_function = self._section in self._in_function - self._in_frame
            if in_frameless_function and self.atom_of.get(name) is self._current[self._section]:
                self._end_function()
            return
        self.attributes[name].add(opcode + value)
        if opcode in _EXPORTS:
            self.exported.add(name)
        # Clang puts a sanitiser's data for a function between this line and the label.
        if opcode == ".type" and value[1:] == "function":
            self._function_announced = True

    def _content(self, opcode: str, line: str) -> None:
        if opcode in _FRAME_STARTS:  # GCC starts the frame of a function's cold part before its label.
            self._in_frame.add(self._section)
            self._function_announced = True
        before_its_label = self._function_announced and self._section not in self._in_function
        if before_its_label and self._section.is_code:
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
            atom = self._current.pop(self._section)
            atom.is_whole_function = self.attributes.keys().isdisjoint(atom.labels[1:])

    def _switch_section(self, opcode: str, operands: str) -> None:
        self._leave_section()
        self._sections.switch(opcode, operands)
        # Even an empty section can tell the linker something, as `.note.GNU-stack` does.
        if self._section not in self._seen_sections and not self._section.is_ordinary:
            self._add_atom(self._section, [], [])
        self._seen_sections.add(self._section)

    def _leave_section(self) -> None:
        """Ends an object, but not a function. Padding after either means nothing in an ordinary section."""
        waiting, self._waiting = self._waiting, []
        self._function_announced = False
        in_function = self._section in self._in_function
        for line in waiting:
            if in_function or line.split()[0] not in _ALIGNMENTS or not self._section.is_ordinary:
                self._append(line)
        if not in_function:
            self._current.pop(self._section, None)

    def _add_atom(self, section: Section, labels: list[str], lines: list[str]) -> Atom:
        atom = Atom(section, labels, lines)
        self.atoms.append(atom)
        return atom


def split_at_operands(lines: list[str]) -> list[str]:
    """Returns the text of `lines`, split so that the odd positions hold the symbols that it refers to."""
    return _OPERAND.split("\n" + "\n".join(lines))


def _has_several_statements(line: str) -> bool:
    return ";" in line and bool(_SEVERAL_STATEMENTS.match(line))


def _has_only_local_effect(line: str) -> bool:
    if line == _INLINE_ASSEMBLY or _has_several_statements(line):
        return False
    if line.startswith("."):
        return bool(_LABEL.fullmatch(line) or _LOCAL_DIRECTIVE.match(line))
    return "=" not in line  # An instruction or a label, and not an assignment.
