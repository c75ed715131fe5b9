"""What is compiled for the proof of a group, and what comes of it."""

from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple, Self

from incgraph.build.units import TranslationUnit
from incgraph.optimise.prover.assembly.objects import ObjectContents
from incgraph.optimise.prover.diagnostics import Diagnostic


@dataclass(frozen=True, eq=False)
class Source:
    """A translation unit of the plain build."""

    unit: TranslationUnit
    files: frozenset[str]  # The real paths of all that it opens.


class ForcedHeader(NamedTuple):
    """A precompiled header that is read before the first source. As in CMake, it is a system header."""

    includes: tuple[str, ...]  # Each as `<vector>`, or as an absolute path in quotes.


class Group(NamedTuple):
    """Sources with the same flags, for one run of the compiler. A source by itself is a group of one."""

    sources: tuple[Source, ...]
    header: ForcedHeader | None = None


class Level(Enum):
    """Which flags a compile has."""

    UNOPTIMISED = 1  # For comparing code.
    OPTIMISED = 2  # As the build optimises, which decides the warnings and the symbols. No debug information.
    TIMED = 3  # All the build's flags, to an object file. It gives nothing but the time and the memory.


class Mismatch(NamedTuple):
    """One way in which a group is not the sum of its sources. A source goes by its index in the group."""

    reason: str
    victim: int | None = None  # The source that is changed, if one can be named.
    culprit: int | None = None  # The source that changes it.


class Compiled(NamedTuple):
    """What one compile showed."""

    errors: list[Mismatch]
    seconds: float  # Of CPU time.
    peak_bytes: int
    header_seconds: float = 0.0  # What it took to precompile the header.
    warnings: frozenset[tuple[str, int, str]] = frozenset()  # Path, line and message.
    texts: frozenset[tuple[str, str]] = frozenset()  # A path and a digest for each reading of a project file.
    pragma: str = ""  # A pragma of the project's that changes how the code after it is optimised.
    contents: ObjectContents | None = None  # None after an error, and for `Level.TIMED`.
    unforeseen: tuple[tuple[str, str], ...] = ()  # Files that it read and no source does, with their digests.
    header_files: frozenset[str] = frozenset()  # The project's files that are in the precompiled header.

    @property
    def object(self) -> ObjectContents:
        """The contents, of a compile that is known to have them."""
        assert self.contents
        return self.contents

    def as_json(self) -> list[Any]:
        fields = self._asdict() | {
            "warnings": sorted(self.warnings),
            "texts": sorted(self.texts),
            "header_files": sorted(self.header_files),
            "contents": self.contents and self.contents.as_json(),
        }
        return [*fields.values()]

    @classmethod
    def from_json(cls, fields: list[Any]) -> Self:
        stored = dict(zip(cls._fields, fields, strict=True))
        stored |= {
            "errors": [Mismatch(*error) for error in stored["errors"]],
            "warnings": frozenset(map(tuple, stored["warnings"])),
            "texts": frozenset(map(tuple, stored["texts"])),
            "contents": stored["contents"] and ObjectContents.from_json(stored["contents"]),
            "unforeseen": tuple(map(tuple, stored["unforeseen"])),
            "header_files": frozenset(stored["header_files"]),
        }
        return cls(**stored)


def warning_key(warning: Diagnostic) -> tuple[str, int, str]:
    return warning.path, warning.line, warning.message
