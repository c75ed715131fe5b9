"""Names what code may use although libclang's syntax tree has no reference to it.

These are guesses on the safe side, so they give possible users and no certain ones.
"""

from incgraph.declarations.front_end.macros import words_in
from incgraph.declarations.front_end.tree import CLASSES, Cursor, Tree, identity, kind_of, kinds

_CALLED_BY = {
    kind: names
    for kind_name, names in {
        "CXX_FOR_RANGE_STMT": {"begin", "end"},
        "UNEXPOSED_DECL": {"get"},  # A structured binding.
        "CXX_NEW_EXPR": {"operator new", "operator new[]", "operator delete", "operator delete[]"},
        "CXX_DELETE_EXPR": {"operator delete", "operator delete[]"},
    }.items()
    for kind in kinds(kind_name)
}
_ATTRIBUTES = range(400, 500)
_PARTS_OF_A_CLASS = kinds("FIELD_DECL", "CXX_BASE_SPECIFIER")
_DESTRUCTORS = kinds("DESTRUCTOR")


class ImplicitNames:
    """For the cursors of one unit."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._destroyed: dict[int, set[str]] = {}

    def of_code(self, cursor: Cursor) -> set[str]:
        """What a statement may call, or what an attribute names, as `cleanup(release)` does."""
        if kind_of(cursor) in _ATTRIBUTES and (path := self._tree.path_of(cursor)):
            return words_in(self._tree.text_in(path, cursor.extent))
        return _CALLED_BY.get(kind_of(cursor), set())

    def destroyed_with(self, record: Cursor) -> set[str]:
        """What an inline or implicit destructor may delete: the T of a `unique_ptr<T>` member."""
        number = identity(record)
        if number not in self._destroyed:
            names = self._destroyed[number] = set()
            children = list(record.get_children()) if kind_of(record) in CLASSES else []
            if all(each.get_definition() is not None for each in children if kind_of(each) in _DESTRUCTORS):
                for part in (each for each in children if kind_of(each) in _PARTS_OF_A_CLASS):
                    of_part = part.type.get_canonical()
                    names |= words_in(of_part.spelling.partition("<")[2].encode())
                    names |= self.destroyed_with(of_part.get_declaration())
        return self._destroyed[number]
