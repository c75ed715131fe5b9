"""Finds the names that a file uses and that it would lose along with some headers."""

from collections.abc import Iterator
from typing import NamedTuple

from incgraph.optimise.editing.build import PatchedTree
from incgraph.optimise.editing.source import standard, uses
from incgraph.optimise.editing.source.outline import Outline
from incgraph.optimise.editing.source.structure import DeclaredName, NameKind
from incgraph.optimise.fix.planning.headers import HeaderChooser

_TYPES = (NameKind.CLASS, NameKind.FORWARD)
_NOT_TYPES = (NameKind.MACRO, NameKind.FUNCTION, NameKind.OTHER)
# A file that gives up a heavier standard header includes these itself, even if another header brings them.
_LIGHT_HEADERS = frozenset({"utility", "cstddef", "cstdint", "type_traits"})


class NeededName(NamedTuple):
    """A name that a repair must give back to a file."""

    name: str  # With `std::` if it is the standard library's.
    declarer: str  # The file that declares it.
    declarable: DeclaredName | None = None  # Its declaration, if a forward declaration would do.


class LostIncludes:
    """What one file loses with a cut.

    `lost` are the files that `path` no longer includes transitively, and `kept` the others that it does.
    """

    def __init__(
        self, tree: PatchedTree, path: str, lost: set[str], kept: set[str], *, in_header: bool
    ) -> None:
        self._tree = tree
        self._path = path
        self._lost = lost
        self._kept = kept
        self._in_header = in_header
        self._file = tree.outline(path)
        # `<name>` stands for a standard header that a repair adds and that no unit has opened.
        self._remaining = [tree.outline(other) for other in kept if not other.startswith("<")]

    def declared_names(self) -> Iterator[NeededName]:
        """Yields the names that the file uses and that only lost files declare, apart from those of `std`."""
        for declarer in sorted(self._lost):
            declared = self._tree.outline(declarer).declared
            for name in sorted(declared.keys() & self._file.identifiers):
                if need := self._need_for(name, declarer, declared[name]):
                    yield need

    def _need_for(self, name: str, declarer: str, declarations: list[DeclaredName]) -> NeededName | None:
        file = self._file
        in_project = self._tree.build.project.holds(declarer)
        is_also_typedef = any(each.kind is NameKind.OTHER for each in declarations)
        for declared in sorted(declarations, key=lambda each: each.kind.value):
            positions = uses.of_declaration(file, name, declared, in_project=in_project)
            if not positions:
                continue
            if declared.kind in _TYPES:
                # `struct x` is one thing in C, and a typedef of the same name another.
                always_tagged = all(file.tokens[at - 1] in ("struct", "union") for at in positions)
                if is_also_typedef and not always_tagged:
                    continue
                was_incomplete = declared.kind is NameKind.FORWARD
                if was_incomplete or uses.may_be_incomplete(file, positions, in_header=self._in_header):
                    if _is_declared_in([file, *self._remaining], name, declared, _TYPES):
                        continue
                    return NeededName(name, declarer, declared if in_project and declared.forward else None)
            if self._is_lost(name, declared, in_project):
                return NeededName(name, declarer)
        return None

    def _is_lost(self, name: str, declared: DeclaredName, in_project: bool) -> bool:
        """Whether nothing that remains can stand in for the declaration."""
        file, remaining = self._file, self._remaining
        if declared.kind is NameKind.MEMBER:
            # The class is unknown, so any other mention of the name may be the member that is meant.
            is_only_accessed = all(file.tokens[at - 1] in uses.MEMBER_ACCESS for at in file.positions[name])
            return in_project and is_only_accessed and not any(name in each.identifiers for each in remaining)
        if declared.kind is NameKind.FUNCTION and in_project:
            return True  # Another of the same name is an overload, which would be chosen in silence.
        if declared.kind is NameKind.MACRO:  # The file's own definition is only its fallback.
            stand_ins = (NameKind.MACRO,) if in_project else _NOT_TYPES
            return not _is_declared_in(remaining, name, declared, stand_ins)
        stand_ins = (NameKind.CLASS,) if declared.kind is NameKind.CLASS else _NOT_TYPES
        return not _is_declared_in([file, *remaining], name, declared, stand_ins)

    def standard_names(self, headers: HeaderChooser, *, narrowing: bool) -> Iterator[NeededName]:
        """Yields the names of `std` that the file uses and loses.

        `narrowing` says that the cut line is in this very file, and includes a system header.
        """
        file, kept = self._file, self._kept
        kept_library = [each for each in self._remaining if each.is_standard_library]
        lost_library = [each for each in map(self._tree.outline, self._lost) if each.is_standard_library]
        if not lost_library:
            return
        for name in sorted(standard.HEADER_OF.keys() & file.identifiers):
            header = standard.HEADER_OF[name]
            if headers.has_standard_header(kept, header):
                continue
            positions = uses.of_standard_name(file, name)
            if not positions:
                continue
            if _iosfwd_is_enough(file, name, positions):
                header = "iosfwd"
                # When narrowing, the file is to include <iosfwd> itself, and not to rely on another header.
                available = kept & self._tree.graph.includes[self._path].keys() if narrowing else kept
                is_needed = not headers.has_standard_header(available, header)
            elif headers.has_standard_header(self._lost, header):
                is_needed = True
            elif any(name in each.identifiers for each in lost_library):  # It came from an internal header.
                is_still_there = any(name in each.identifiers for each in kept_library)
                is_needed = not is_still_there or (narrowing and header in _LIGHT_HEADERS)
            else:
                is_needed = False
            if is_needed:
                yield NeededName(f"std::{name}", headers.standard_header(header))


def name_that_requires(file: Outline, spelling: str) -> str | None:
    """Returns a name for which `file` must keep that standard header, whatever else happens to bring it."""
    if not spelling.startswith("<"):
        return None
    header = standard.CXX_NAME_OF.get(spelling[1:-1], spelling[1:-1])
    for name in sorted(standard.HEADER_OF.keys() & file.identifiers):
        if standard.HEADER_OF[name] != header:
            continue
        positions = uses.of_standard_name(file, name)
        if positions and not _iosfwd_is_enough(file, name, positions):
            return f"std::{name}"
        if name.endswith("_t"):  # Such as `size_t`, which is mostly written without `std::`.
            return name
    return None


def _iosfwd_is_enough(file: Outline, name: str, positions: list[int]) -> bool:
    return name in standard.STREAM_TYPES and uses.may_be_incomplete(file, positions, in_header=False)


def _is_declared_in(
    files: list[Outline], name: str, declared: DeclaredName, kinds: tuple[NameKind, ...]
) -> bool:
    """Whether one of `files` declares `name` in the same namespace, as one of `kinds`."""
    return any(
        each.kind in kinds and each.namespaces == declared.namespaces
        for file in files
        if name in file.identifiers  # This spares parsing the file.
        for each in file.declared.get(name, ())
    )
