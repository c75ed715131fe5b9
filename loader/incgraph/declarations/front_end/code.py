"""Finds what a piece of code uses, whether or not it writes the name.

Code uses what it refers to, which covers members, operators and conversions. It also needs the definition of
each type of which it has a value, and of a class whose pointer it deletes, converts or adds to.

A template can use the header without the caller showing it, as `std::sort` uses an `operator<`. So calls are
followed into the instantiations that were made for one of the header's types, or for a type that it has
functions for.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from clang.cindex import TypeKind

from incgraph.closure import closure
from incgraph.declarations.front_end.header import HeaderDeclarations
from incgraph.declarations.front_end.implicit import ImplicitNames
from incgraph.declarations.front_end.tree import (
    CLASSES,
    FUNCTIONS,
    NAMESPACES,
    TYPE_NAMES,
    Cursor,
    Tree,
    identity,
    kind_of,
    kinds,
    overloads,
    template_of,
)
from incgraph.declarations.model import Key, Uses

_REFERENCES = TYPE_NAMES | kinds(
    "MEMBER_REF", "DECL_REF_EXPR", "MEMBER_REF_EXPR", "CALL_EXPR", "NAMESPACE_REF"
)
_OVERLOAD_SETS = kinds("OVERLOADED_DECL_REF")
_WITH_VALUE = kinds("VAR_DECL", "FIELD_DECL", "CXX_BASE_SPECIFIER")
_EXPRESSIONS = range(100, 200)
_DELETES = kinds("CXX_DELETE_EXPR")
_SIZES = kinds("CXX_UNARY_EXPR")
_CONVERSIONS = kinds("UNEXPOSED_EXPR", "CXX_STATIC_CAST_EXPR", "CXX_DYNAMIC_CAST_EXPR", "CSTYLE_CAST_EXPR")
_BINARY = kinds("BINARY_OPERATOR", "COMPOUND_ASSIGNMENT_OPERATOR")
_UNARY = kinds("UNARY_OPERATOR")
_DIFFERENCES = {TypeKind.LONG.value, TypeKind.LONGLONG.value}
_DEFINED_TYPES = {TypeKind.RECORD.value, TypeKind.ENUM.value}
_ARRAY, _POINTER = TypeKind.CONSTANTARRAY.value, TypeKind.POINTER.value


class _Target(NamedTuple):
    """Something that code refers to."""

    path: str  # The file that declares it.
    named: Key | None  # The header's declaration of it, if it is at namespace scope.
    member_of: Key | None
    is_followed: bool  # It is an instantiation that may use the header.


class CodeReader:
    """Reads the code of one unit. It remembers what it has found out about each declaration."""

    def __init__(
        self,
        tree: Tree,
        header: HeaderDeclarations,
        cursors: list[Cursor],
        is_analysed: Callable[[str], bool],
    ) -> None:
        """`cursors` are the header's own."""
        self._tree = tree
        self._header = header
        self._is_analysed = is_analysed
        self._implicit = ImplicitNames(tree)
        self._targets: dict[int, _Target] = {}
        self._instantiations: dict[int, Cursor] = {}  # Those that are followed.
        self._read_instantiations: dict[int, tuple[Uses, set[int]]] = {}
        names = "|".join(map(re.escape, sorted(self._subjects(cursors))))
        self._has_subject = re.compile(rf"@(?:[SEU]A?|ST>[^@]*)@(?:{names})\b" if names else "(?!)")

    def uses_in(self, cursors: list[Cursor]) -> Uses:
        """What these declarations use, also through the templates that they instantiate."""
        uses, called = self._read(cursors)
        for instantiation in closure(called, lambda each: self._read_instantiation(each)[1]):
            inner, _ = self._read_instantiation(instantiation)
            uses.named |= inner.named
            uses.needed |= inner.needed
            uses.files.update(filter(self._is_analysed, inner.files))
        for cursor in cursors:
            target = self._target(cursor)
            if target.member_of:
                uses.needed.add(target.member_of)
            elif target.named:
                uses.declared.add(target.named)
                if cursor.is_definition():  # Its declaration gives it its linkage and its attributes.
                    uses.named.add(target.named)
            uses.files.add(self._tree.path_of(cursor.canonical))
        return uses

    def _subjects(self, cursors: list[Cursor]) -> set[str]:
        """The names of the header's types, and of the project's types in the signatures of its functions."""
        names = {cursor.spelling for cursor in cursors if kind_of(cursor) not in FUNCTIONS}
        for cursor in cursors:
            if kind_of(cursor) not in CLASSES or template_of(cursor) is not None:
                types = (
                    each.referenced
                    for each, _ in self._tree.descendants(cursor)
                    if kind_of(each) in TYPE_NAMES
                )
                names.update(
                    each.spelling
                    for each in types
                    if each is not None and self._is_analysed(self._tree.path_of(each))
                )
        return names - {""}

    def _read_instantiation(self, number: int) -> tuple[Uses, set[int]]:
        if number not in self._read_instantiations:
            definition = self._instantiations[number].get_definition()
            self._read_instantiations[number] = self._read([] if definition is None else [definition])
        return self._read_instantiations[number]

    def _read(self, cursors: list[Cursor]) -> tuple[Uses, set[int]]:
        """What the code itself uses, and the instantiations to follow."""
        referred: dict[int, Cursor] = {}
        complete: dict[int, Cursor] = {}
        uses, called = Uses(), set()
        for top in cursors:
            for cursor, parent in self._tree.descendants(top):
                kind = kind_of(cursor)
                uses.unread_words |= self._implicit.of_code(cursor)
                if kind in _REFERENCES and (target := cursor.referenced) is not None:
                    referred[identity(target)] = target
                elif kind in _OVERLOAD_SETS:
                    referred |= {identity(each): each for each in overloads(cursor)}
                is_measured = kind in TYPE_NAMES and kind_of(parent) in _SIZES
                if kind in _EXPRESSIONS or kind in _WITH_VALUE or is_measured:
                    complete |= {identity(each): each for each in _complete_types(cursor, parent)}
        for number, cursor in (referred | complete).items():
            if kind_of(cursor) in NAMESPACES:
                continue
            target = self._target(cursor)
            uses.files.add(target.path)
            if target.named:
                (uses.needed if number in complete else uses.named).add(target.named)
            if target.member_of:
                uses.needed.add(target.member_of)
            if number in complete and self._is_analysed(target.path):
                uses.unread_words |= self._implicit.destroyed_with(cursor)
            if target.is_followed:
                called.add(number)
        return uses, called

    def _target(self, cursor: Cursor) -> _Target:
        number = identity(cursor)
        if number not in self._targets:
            named = self._header.named_by(cursor)
            is_instantiation = kind_of(cursor) in FUNCTIONS and template_of(cursor) is not None
            is_followed = is_instantiation and bool(self._has_subject.search(cursor.get_usr()))
            if is_followed:
                self._instantiations[number] = cursor
            member_of = None if named else self._header.holding(cursor)
            self._targets[number] = _Target(self._tree.path_of(cursor), named, member_of, is_followed)
        return self._targets[number]


def _complete_types(cursor: Cursor, parent: Cursor) -> list[Cursor]:
    """The definitions that this expression, variable or base class cannot do without."""
    own = cursor.type.get_canonical()
    while own._kind_id == _ARRAY:
        own = own.element_type
    if own._kind_id in _DEFINED_TYPES:
        return [own.get_declaration()]
    if kind_of(parent) in _BINARY | _UNARY:
        return _counted_types(own, parent)
    if own._kind_id != _POINTER or kind_of(parent) not in _DELETES | _CONVERSIONS:
        return []
    pointees = [own.get_pointee(), parent.type.get_canonical().get_pointee()]
    classes = [each.get_declaration() for each in pointees if each._kind_id in _DEFINED_TYPES]
    is_converted = len(classes) == 2 and classes[0] != classes[1]
    return classes if is_converted or kind_of(parent) in _DELETES else []


def _counted_types(operand: Any, operator: Cursor) -> list[Cursor]:
    """The class whose size `p + 1`, `p - q` or `++p` needs. The types tell these from other operators."""
    result = operator.type.get_canonical()
    if kind_of(operator) in _UNARY:
        pointer, is_arithmetic = operand, operand == result
    elif operand._kind_id == _POINTER:
        pointer, is_arithmetic = operand, result._kind_id in _DIFFERENCES
    else:
        pointer, is_arithmetic = result, True
    pointee = pointer.get_pointee()
    return [pointee.get_declaration()] if is_arithmetic and pointee._kind_id in _DEFINED_TYPES else []
