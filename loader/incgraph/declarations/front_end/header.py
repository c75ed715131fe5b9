"""Lists the declarations of the header in one unit, and says which of them any cursor belongs to."""

from collections import defaultdict
from collections.abc import Iterable

from incgraph.declarations.front_end.tree import (
    CLASSES,
    FUNCTIONS,
    NAMESPACES,
    TYPE_NAMES,
    Cursor,
    Tree,
    is_scope,
    kind_of,
    kinds,
    template_of,
)
from incgraph.declarations.model import Declaration, Key, Kind

_KIND_OF = {
    number: kind
    for kind, numbers in {
        Kind.TYPE: CLASSES | kinds("ENUM_DECL", "TYPEDEF_DECL", "TYPE_ALIAS_DECL", "NAMESPACE_ALIAS"),
        Kind.FUNCTION: FUNCTIONS,
        Kind.VARIABLE: kinds("VAR_DECL"),
        Kind.USING: kinds("USING_DECLARATION", "USING_DIRECTIVE"),
    }.items()
    for number in numbers
}
_TAGS = CLASSES | kinds("ENUM_DECL")
_CLASSES_AND_TEMPLATES = CLASSES | kinds("CLASS_TEMPLATE")
_PARTIAL = kinds("CLASS_TEMPLATE_PARTIAL_SPECIALIZATION")
_TYPEDEFS = kinds("TYPEDEF_DECL")
_ASSERTIONS = kinds("STATIC_ASSERT")
_DIRECTIVES = kinds("USING_DIRECTIVE")
_BASES = kinds("CXX_BASE_SPECIFIER")
_MEMBERS = kinds("FIELD_DECL", "CXX_METHOD", "FUNCTION_TEMPLATE", "VAR_DECL", "ENUM_CONSTANT_DECL")
_UNITS = {300, 350}  # The number of this kind did change, with version 15.


class HeaderDeclarations:
    """The declarations of `header` that are not macros. `all` has them."""

    def __init__(self, tree: Tree, header: str, cursors: list[Cursor]) -> None:
        """`cursors` are the header's at namespace scope, in order."""
        self._tree = tree
        self._header = header
        self.all: dict[Key, Declaration] = {}
        # A USR is Clang's name for an entity, the same for all its declarations.
        self._by_usr: dict[str, Key] = {}
        self._extents: list[tuple[int, int, Key]] = []  # As offsets.
        groups = self._grouped(cursors)
        for group in groups:
            self._add(group)
        for group in groups:
            self._add_implied(group)

    def named_by(self, cursor: Cursor) -> Key | None:
        """The declaration that `cursor` declares too, wherever it lies."""
        return self._by_usr.get(cursor.get_usr())

    def holding(self, cursor: Cursor) -> Key | None:
        """The declaration in whose text `cursor` was first declared, as a member is."""
        for each in (cursor.canonical, cursor):
            if self._tree.path_of(each) == self._header:
                parent = each.semantic_parent
                if parent is not None and not is_scope(parent) and (key := self.named_by(parent)):
                    return key
                offset = each.location.offset
                return next((key for start, end, key in self._extents if start <= offset <= end), None)
        return None

    def _grouped(self, cursors: list[Cursor]) -> list[list[Cursor]]:
        """The cursors by what they declare. A class has the members that are defined outside it."""
        groups: defaultdict[object, list[Cursor]] = defaultdict(list)
        own_usrs = {cursor.get_usr() for cursor in cursors} - {""}
        group_of_typedef: dict[str, object] = {}
        for cursor, following in zip(cursors, [*cursors[1:], None], strict=False):
            if kind_of(cursor) in _ASSERTIONS:
                continue
            outermost = _outermost(cursor).get_usr()
            name = outermost if outermost in own_usrs else cursor.get_usr() or cursor.location.offset
            name = group_of_typedef.get(str(name), name)
            if following is not None and _is_named_by_typedef(cursor, following):
                group_of_typedef[following.get_usr()] = name
            groups[name].append(cursor)
        return list(groups.values())

    def _add(self, group: list[Cursor]) -> None:
        entities = [cursor for cursor in group if _outermost(cursor) == cursor] or group
        main = next((cursor for cursor in entities if cursor.is_definition()), entities[0])
        typedef = next((cursor for cursor in entities if kind_of(cursor) in _TYPEDEFS), None)
        kind = _KIND_OF.get(kind_of(main), Kind.TEMPLATE)
        if kind_of(main) in _CLASSES_AND_TEMPLATES and not main.is_definition() and not template_of(main):
            kind = Kind.FORWARD
        key = Key(main.location.line, _qualified_name(main if typedef is None else typedef))
        declaration = self.all.setdefault(key, Declaration(key, kind, acts_unseen=kind is Kind.USING))
        for cursor in group:
            start, end = cursor.extent.start, cursor.extent.end
            declaration.spans.add((start.line, max(start.line, end.line)))
            self._extents.append((start.offset, end.offset, key))
            if cursor in entities and (usr := cursor.get_usr()):
                self._by_usr[usr] = key
            if kind is not Kind.FUNCTION:
                declaration.members |= {
                    each.spelling for each in cursor.get_children() if kind_of(each) in _MEMBERS
                }

    def _add_implied(self, group: list[Cursor]) -> None:
        """A class brings its bases. A specialisation comes with its template, and with its arguments."""
        for cursor in group:
            key = self.named_by(cursor)
            if key is None:
                continue
            children = list(cursor.get_children())
            for base in (child for child in children if kind_of(child) in _BASES):
                self.all[key].implies |= self._types_named_in(base.get_children())
            if (template := template_of(cursor)) is not None:
                subjects = self._types_named_in(children) | {self.named_by(template) or key}
                for subject in subjects:
                    self.all[subject].implies.add(key)
                # Nothing else of the header leads to `Traits<int>`, and any template may pick it.
                self.all[key].acts_unseen |= subjects == {key} and _outermost(cursor) == cursor

    def _types_named_in(self, cursors: Iterable[Cursor]) -> set[Key]:
        types = (cursor.referenced for cursor in cursors if kind_of(cursor) in TYPE_NAMES)
        return {key for each in types if each is not None and (key := self.named_by(each))}


def _scopes_around(cursor: Cursor) -> list[Cursor]:
    """The classes and namespaces that it belongs to, innermost first."""
    scopes = []
    while (cursor := cursor.semantic_parent) is not None and kind_of(cursor) not in _UNITS:
        scopes.append(cursor)
    return scopes


def _outermost(cursor: Cursor) -> Cursor:
    """The class at namespace scope of which it is a member, or else `cursor` itself."""
    return [cursor, *(scope for scope in _scopes_around(cursor) if not is_scope(scope))][-1]


def _is_nameless(cursor: Cursor) -> bool:
    return not cursor.spelling or "(unnamed" in cursor.spelling or "(anonymous" in cursor.spelling


def _is_named_by_typedef(tag: Cursor, following: Cursor) -> bool:
    """Whether the two are one statement that defines one type, as `typedef struct {...} point;` is."""
    is_pair = kind_of(tag) in _TAGS and kind_of(following) in _TYPEDEFS
    return is_pair and following.extent.start.offset <= tag.extent.start.offset


def _qualified_name(cursor: Cursor) -> str:
    if kind_of(cursor) in _DIRECTIVES:
        return "using namespace " + "::".join(child.spelling for child in cursor.get_children())
    name = cursor.spelling
    if kind_of(cursor) in _PARTIAL or (kind_of(cursor) in CLASSES and template_of(cursor) is not None):
        name = cursor.displayname
    elif _is_nameless(cursor):
        first_member = next((child.spelling for child in cursor.get_children() if child.spelling), "")
        name = f"{{{first_member}, ...}}"
    scopes = [
        scope for scope in _scopes_around(cursor) if kind_of(scope) in NAMESPACES or not is_scope(scope)
    ]
    return "::".join([*(scope.spelling for scope in reversed(scopes) if not _is_nameless(scope)), name])
