"""Follows the section directives of an assembly file, and knows which sections hold nothing special."""

import re
from typing import NamedTuple

SECTION_SWITCHES = frozenset(
    {".text", ".data", ".bss", ".section", ".pushsection", ".popsection", ".previous"}
)

_CODE = re.compile(r"\.text|__TEXT,__(?:text|StaticInit)")
_STANDARD_NAME = re.compile(
    r"\.text(?:\.(?:unlikely|startup|hot|exit))?|\.[lst]?(?:data|bss)|\.data\.rel(?:\.ro)?(?:\.local)?"
    r"|\.[ls]?rodata(?:\.str\d+\.\d+|\.cst\d+)?|\.gcc_except_table"
    r"|__(?:TEXT|DATA),__(?:text|StaticInit|cstring|const|literal\d+|gcc_except_tab|data|bss|common)"
)
_STANDARD_FLAGS = frozenset("awxlGMST")  # Not `R`, for one, which makes the linker keep a section.
# GCC names a section of constants after whichever inline function used them first.
_FUNCTION_IN_NAME = re.compile(r"(?<=^\.rodata)\..+(?=\.(?:str\d+\.\d+|cst\d+)$)")
_WRITABLE = re.compile(r"\.[lst]?(?:data|bss)|__DATA,")
_RELOCATED_CONSTANTS = re.compile(r"\.data\.rel\.ro|\.fini_array|\.dtors|__DATA,__const")
_INITIALISERS = re.compile(r"\.(?:init_array|ctors)|__DATA,__mod_init_func")


class Section(NamedTuple):
    """A section as it was declared. Those of two COMDAT groups differ, even if they have one name."""

    name: str
    attributes: str = ""  # All that follows the name: flags, type, entry size and group.

    @property
    def is_code(self) -> bool:
        return bool(_CODE.match(self.name)) or "x" in self._flags

    @property
    def holds_initialisers(self) -> bool:
        return bool(_INITIALISERS.match(self.name))

    @property
    def is_thread_local(self) -> bool:
        return self.name.startswith((".tdata", ".tbss", "__DATA,__thread"))

    @property
    def is_writable(self) -> bool:
        """Whether the program itself may change what it holds, once it is loaded."""
        if _RELOCATED_CONSTANTS.match(self.name) or self.holds_initialisers:
            return False
        return "w" in self._flags or bool(_WRITABLE.match(self.name))

    @property
    def is_comdat(self) -> bool:
        """Whether the linker keeps only the first of the objects' copies."""
        return "G" in self._flags

    @property
    def is_ordinary(self) -> bool:
        """Whether it is known that neither the order within it matters, nor what nothing names."""
        if not self._flags <= _STANDARD_FLAGS or "no_dead_strip" in self.attributes:
            return False
        if self.is_comdat:  # A group's section has its symbol after the standard name.
            return bool(_STANDARD_NAME.match(self.name))
        return bool(_STANDARD_NAME.fullmatch(self.name))

    @property
    def _flags(self) -> set[str]:
        return set(self.attributes.split('"')[1]) if self.attributes.startswith('"') else set()


class SectionState:
    """The section that the assembler is in, and those to which it can return."""

    def __init__(self) -> None:
        self.current = self._previous = Section(".text")
        self._stack: list[tuple[Section, Section]] = []
        self._declared: dict[str, Section] = {}

    def switch(self, opcode: str, operands: str) -> None:
        """Carries out one of `SECTION_SWITCHES`."""
        if opcode == ".pushsection":
            self._stack.append((self.current, self._previous))
        if opcode == ".popsection" and self._stack:
            self.current, self._previous = self._stack.pop()
        elif opcode == ".previous":
            self.current, self._previous = self._previous, self.current
        elif opcode in (".section", ".pushsection"):
            self.current, self._previous = self._named(operands), self.current
        else:
            self.current, self._previous = Section(f"{opcode} {operands}".strip()), self.current

    def _named(self, operands: str) -> Section:
        fields = [part.strip() for part in operands.split(",")]
        name_fields = 2 if fields[0] in ("__TEXT", "__DATA") else 1  # Mach-O names a segment first.
        name = ",".join(fields[:name_fields]).strip('"')
        section = Section(_FUNCTION_IN_NAME.sub("", name), ",".join(fields[name_fields:]))
        first = self._declared.setdefault(name, section)
        return section if section.attributes else first  # GCC gives the attributes only the first time.
