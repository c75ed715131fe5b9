"""A parsed translation unit, with the few things of libclang's that its Python bindings lack or do slowly.

The library may be newer than the bindings, which then have no name for some kinds of cursor. So kinds are
compared as numbers, which libclang never changes.
"""

import os
from collections.abc import Iterator
from ctypes import POINTER, Structure, addressof, byref, c_uint
from functools import cache
from typing import Any, ClassVar

from clang import cindex

from incgraph.files.text import read_bytes

Cursor = Any  # The bindings have no type annotations.

_VISIT_CHILDREN_TOO = 2


def kinds(*names: str) -> frozenset[int]:
    """The numbers of the kinds of cursor with these names."""
    return frozenset(getattr(cindex.CursorKind, name).value for name in names)


def kind_of(cursor: Cursor) -> int:
    return int(cursor._kind_id)


def identity(cursor: Cursor) -> int:
    """A number that all cursors of one declaration share, within its unit."""
    return int(cursor.data[0] or 0)


CLASSES = kinds("STRUCT_DECL", "UNION_DECL", "CLASS_DECL")
FUNCTIONS = kinds("FUNCTION_DECL", "CXX_METHOD", "CONSTRUCTOR", "DESTRUCTOR", "CONVERSION_FUNCTION")
TYPE_NAMES = kinds("TYPE_REF", "TEMPLATE_REF")
NAMESPACES = kinds("NAMESPACE")
_SCOPES = NAMESPACES | kinds("LINKAGE_SPEC")
_UNEXPOSED = kinds("UNEXPOSED_DECL")


def is_scope(cursor: Cursor) -> bool:
    """Whether it is a namespace or `extern "C"`. An old library has no kind for the latter."""
    return kind_of(cursor) in _SCOPES or (kind_of(cursor) in _UNEXPOSED and not cursor.spelling)


def template_of(cursor: Cursor) -> Cursor | None:
    """What a specialisation or an instantiation was made from."""
    return cindex.conf.lib.clang_getSpecializedCursorTemplate(cursor)


def overloads(cursor: Cursor) -> list[Cursor]:
    """The functions among which a call in a template has yet to choose."""
    library = cindex.conf.lib
    return [
        library.clang_getOverloadedDecl(cursor, at)
        for at in range(library.clang_getNumOverloadedDecls(cursor))
    ]


class _RangeList(Structure):
    _fields_: ClassVar = [("count", c_uint), ("ranges", POINTER(cindex.SourceRange))]


@cache
def _index(library: str) -> Any:
    cindex.Config.set_library_file(library)
    cindex.Config.set_compatibility_check(False)  # An older library lacks functions that we do not call.
    skipped_ranges = cindex.conf.lib.clang_getSkippedRanges
    skipped_ranges.argtypes, skipped_ranges.restype = (
        [cindex.TranslationUnit, cindex.File],
        POINTER(_RangeList),
    )
    return cindex.Index.create()


class Tree:
    """The syntax tree of one unit. A process can use only one library."""

    def __init__(self, library: str, arguments: list[str]) -> None:
        with_macros = cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        self.unit = _index(library).parse(None, [*map(os.fsencode, arguments)], options=with_macros)
        self.text = cache(read_bytes)
        self._paths: dict[int, str] = {}
        self._files: dict[str, Any] = {}

    def path_at(self, location: Any) -> str:
        """The real path of the file, or "" for the command line. A macro's text is where it is expanded."""
        # The bindings would work out the line too, and so count the lines of every system header.
        file = cindex.c_object_p()
        cindex.conf.lib.clang_getInstantiationLocation(location, byref(file), None, None, None)
        return self._path_of(file) if file else ""

    def path_of(self, cursor: Cursor) -> str:
        return self.path_at(cursor.location)

    def opened_files(self) -> set[str]:
        main_file = self.unit.get_file(self.unit.spelling)
        return {
            self._path_of(file.obj)
            for file in (main_file, *(each.include for each in self.unit.get_includes()))
        }

    def skipped_ranges(self, path: str) -> list[Any]:
        """The branches of a file that the preprocessor passed over, with their directives."""
        found = cindex.conf.lib.clang_getSkippedRanges(self.unit, self._files[path]).contents
        return [found.ranges[at] for at in range(found.count)]

    def is_guarded(self, path: str) -> bool:
        return bool(cindex.conf.lib.clang_isFileMultipleIncludeGuarded(self.unit, self._files[path]))

    def text_in(self, path: str, extent: Any) -> bytes:
        return self.text(path)[extent.start.offset : extent.end.offset]

    def descendants(self, cursor: Cursor) -> Iterator[tuple[Cursor, Cursor]]:
        """`cursor` and all below it, each with its parent. One call to libclang finds them all."""
        found = [(cursor, cursor)]

        def visit(child: Cursor, parent: Cursor, _: object) -> int:
            child._tu = parent._tu = self.unit
            found.append((child, parent))
            return _VISIT_CHILDREN_TOO

        cindex.conf.lib.clang_visitChildren(cursor, cindex.callbacks["cursor_visit"](visit), None)
        return iter(found)

    def _path_of(self, pointer: Any) -> str:
        address = addressof(pointer.contents)
        if address not in self._paths:
            file = cindex.File(pointer)
            path = self._paths[address] = os.path.realpath(file.name)
            self._files[path] = file
        return self._paths[address]
