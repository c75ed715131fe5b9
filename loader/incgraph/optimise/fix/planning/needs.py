"""Which names a file uses that it would lose with some headers."""

from collections.abc import Iterator
from typing import NamedTuple

from incgraph.optimise.fix.build import PatchedTree
from incgraph.optimise.fix.edits.narrow import Headers
from incgraph.optimise.fix.source import standard, uses
from incgraph.optimise.fix.source.outline import Declared, Kind, Outline

_TYPES = (Kind.CLASS, Kind.FORWARD)
_NOT_CLASSES = (Kind.MACRO, Kind.FUNCTION, Kind.OTHER)
# What a file should name when a heavier header of the library goes, though another may drag it in.
_LIGHT = frozenset({"utility", "cstddef", "cstdint", "type_traits"})


class Need(NamedTuple):
    name: str
    declarer: str
    forward: Declared | None = None  # Given if a declaration would do.


def of_declarations(
    patched: PatchedTree, path: str, lost: set[str], kept: set[str], *, in_header: bool
) -> Iterator[Need]:
    """`kept` is all that `path` still includes, without itself."""
    file, holds = patched.outline(path), patched.build.project.holds
    remaining = [patched.outline(other) for other in kept if not other.startswith("<")]
    for declarer in sorted(lost):
        outline = patched.outline(declarer)
        for name in sorted(outline.declared.keys() & file.words):
            declarations = sorted(outline.declared[name], key=lambda each: each.kind.value)
            for declared in declarations:
                found = uses.places(file, name, declared, own=holds(declarer))
                if not found:
                    continue
                if declared.kind in _TYPES:
                    # `struct x` is one thing in C, and a typedef of the same name another.
                    tagged = all(file.tokens[at - 1] in ("struct", "union") for at in found)
                    if not tagged and any(each.kind is Kind.OTHER for each in declarations):
                        continue
                    if declared.kind is Kind.FORWARD or uses.declaration_serves(
                        file, found, in_header=in_header
                    ):
                        if not _declared_in([file, *remaining], name, declared, _TYPES):
                            yield Need(
                                name, declarer, declared if holds(declarer) and declared.forward else None
                            )
                            break
                        continue
                if _is_lost(name, declared, file, remaining, own=holds(declarer)):
                    yield Need(name, declarer)
                    break


def _is_lost(name: str, declared: Declared, file: Outline, remaining: list[Outline], *, own: bool) -> bool:
    if declared.kind is Kind.MEMBER:
        mine = any(file.tokens[at - 1] not in (".", "->") for at in file.places[name])
        return own and not mine and not any(name in other.words for other in remaining)
    if declared.kind is Kind.FUNCTION and own:
        return True  # Another of the same name is an overload, which would be chosen in silence.
    if declared.kind is Kind.MACRO:  # The file's own definition is only its fallback.
        return not _declared_in(remaining, name, declared, (Kind.MACRO,) if own else _NOT_CLASSES)
    kinds = (Kind.CLASS,) if declared.kind is Kind.CLASS else _NOT_CLASSES
    return not _declared_in([file, *remaining], name, declared, kinds)


def _declared_in(files: list[Outline], name: str, declared: Declared, kinds: tuple[Kind, ...]) -> bool:
    return any(
        each.kind in kinds and each.namespaces == declared.namespaces
        for file in files
        if name in file.words
        for each in file.declared.get(name, ())
    )


def of_header(file: Outline, spelling: str) -> str | None:
    """A name for which `file` must keep that standard header, whatever else happens to bring it."""
    header = standard.IN_CXX.get(spelling[1:-1], spelling[1:-1]) if spelling[0] == "<" else None
    for name in sorted(
        name for name, home in standard.HEADER_OF.items() if home == header and name in file.words
    ):
        found = uses.of_standard_library(file, name)
        if found and not (name in standard.STREAMS and uses.declaration_serves(file, found, in_header=False)):
            return f"std::{name}"
        if name.endswith("_t"):
            return name
    return None


def of_library(
    patched: PatchedTree,
    headers: Headers,
    path: str,
    lost: set[str],
    kept: set[str],
    *,
    in_header: bool,
    narrowing: bool,
) -> Iterator[Need]:
    """The same for `std::`. `narrowing` says that the file itself gives up a header of the library."""
    file = patched.outline(path)
    library = [
        each for other in kept if other[0] != "<" and (each := patched.outline(other)).is_standard_library
    ]
    gone = [each for other in lost if (each := patched.outline(other)).is_standard_library]
    for name in sorted(standard.HEADER_OF.keys() & file.words) if gone else ():
        header = standard.HEADER_OF[name]
        if headers.has_standard(kept, header) or not (found := uses.of_standard_library(file, name)):
            continue
        if name in standard.STREAMS and uses.declaration_serves(file, found, in_header=False):
            header = "iosfwd"
            if headers.has_standard(kept, header) and not narrowing:
                continue
            if not headers.has_standard(set(patched.reach.includes[path]) & kept, header):
                yield Need(f"std::{name}", headers.of_standard(header))
        elif (
            headers.has_standard(lost, header)
            or (narrowing and header in _LIGHT and any(name in each.words for each in gone))
            or (any(name in each.words for each in gone) and not any(name in each.words for each in library))
        ):
            yield Need(f"std::{name}", headers.of_standard(header))
