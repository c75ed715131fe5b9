"""The translation unit: one source, and the command that compiles it."""

from typing import NamedTuple

from incgraph.build.flags import GNU, located
from incgraph.build.flags.dialects import DIALECTS, program_name
from incgraph.build.flags.parser import IncludeFlags
from incgraph.files.project import suffix

PCH_SUFFIXES = (".gch", ".pch")
"""For `all.h`, GCC and Clang look for a precompiled header whose name has one of these added."""
_C_SUFFIXES = (".c", ".h", ".s", ".sx")


class TranslationUnit(NamedTuple):
    """One run of the compiler on one source. A source that is compiled twice has two units."""

    path: str  # The absolute path of the source as the command names it, which may be a link.
    source: str  # The real path of the source.
    directory: str  # Where the compiler runs.
    arguments: list[str]  # The compiler and its arguments: no launchers, no response files, one source.
    flags: IncludeFlags  # What the arguments say about includes.
    output: str  # The absolute path of the object file.
    msvc: bool  # The arguments are in the style of Microsoft's cl.
    any_case: bool  # File names match in any case and with either slash, as on Windows.
    environment: tuple[tuple[str, str], ...] = ()  # The variables that the command sets.
    number: int = 0  # Its index among the units of a load.
    dialect: str = "gnu"  # A name in `flags.dialects.DIALECTS`, or "unknown" if no compiler can be made out.
    precompiled: str | None = None  # The real path of the header that it gets in precompiled form.

    @property
    def can_be_asked(self) -> bool:
        """Whether its compiler preprocesses, and reports on that, as GCC and Clang do."""
        return self.dialect in ("gnu", "clang-cl")

    @property
    def is_preprocessed(self) -> bool:
        """Compilers preprocess assembly in a `.S` file, but not in a `.s` file."""
        return not self.path.endswith(".s")


def with_source(unit: TranslationUnit, source: str) -> TranslationUnit:
    """The unit that the same command makes of another source, which is given by its real path.

    The language stays, since the flags are meant for it, even if the new suffix is that of another.
    """
    if source == unit.source:
        return unit
    moved = unit._replace(path=source, source=source, arguments=[*unit.arguments])
    options = []
    if language(moved) != language(unit):
        options = [f"/T{'C' if language(unit) == 'c' else 'P'}"] if unit.msvc else ["-x", language(unit)]
        settings = {**unit.flags.settings, "language": language(unit)}
        moved = moved._replace(flags=unit.flags._replace(settings=settings))
    for meaning, _, _, end in located(unit.arguments, DIALECTS.get(unit.dialect, GNU), unit.path):
        if meaning == "input":
            moved.arguments[end - 1] = source
    moved.arguments[1:1] = options
    return moved


def language(unit: TranslationUnit) -> str:
    """As `-x` would name it: `c`, `c++`, `objective-c`, `objective-c++`, or another that `-x` gave."""
    if given := unit.flags.settings.get("language"):
        return given.removesuffix("-header")
    ending = suffix(unit.source)
    if ending == ".mm" or unit.source.endswith(".M"):
        return "objective-c++"
    if ending == ".m":
        return "objective-c"
    has_cpp_driver = "++" in program_name(unit.arguments[0]) or "--driver-mode=g++" in unit.arguments
    if has_cpp_driver or unit.source.endswith((".C", ".H")) or ending not in _C_SUFFIXES:
        return "c++"
    return "c"
