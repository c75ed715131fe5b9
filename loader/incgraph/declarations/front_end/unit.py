"""A worker's task: parses one translation unit, and finds what each of its files uses of the header."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from clang import cindex

from incgraph.declarations.front_end.code import CodeReader
from incgraph.declarations.front_end.header import HeaderDeclarations
from incgraph.declarations.front_end.macros import MacroReader, words_in
from incgraph.declarations.front_end.tree import Cursor, Tree, is_scope, kind_of, kinds
from incgraph.declarations.model import Failure, Findings, Job, Uses
from incgraph.errors import InputError
from incgraph.files.disk import is_within
from incgraph.preprocess.syntax import include_guard

_DEFINITIONS = kinds("MACRO_DEFINITION")
_EXPANSIONS = kinds("MACRO_INSTANTIATION")
_INCLUDES = kinds("INCLUSION_DIRECTIVE")

# The headers that this process has reported, each with all that its meaning depends on.
_reported: set[tuple[object, ...]] = set()


def read_unit(job: Job) -> Findings | Failure:
    """The findings leave out the headers that this process has already read in the same way."""
    os.chdir(job.directory)
    try:
        tree = Tree(job.library, job.arguments)
        return _first_error(tree) or _UnitReader(job, tree).findings()
    except cindex.LibclangError as error:
        raise InputError(
            f"{job.library} cannot be loaded: {str(error).partition('. To provide')[0]}"
        ) from error
    except cindex.TranslationUnitLoadError:
        return Failure("libclang does not take its command, or has crashed on it")
    except UnicodeError:
        return Failure("it has a name that is not UTF-8")


def _first_error(tree: Tree) -> Failure | None:
    """An error in no file is about a flag that only GCC knows, and the unit is parsed all the same."""
    for diagnostic in tree.unit.diagnostics:
        path = tree.path_at(diagnostic.location)
        if diagnostic.severity >= (diagnostic.Error if path else diagnostic.Fatal):
            return Failure(diagnostic.spelling, path, diagnostic.location.line)
    return None


class _UnitReader:
    """Sorts a unit's cursors by file, and has them read."""

    def __init__(self, job: Job, tree: Tree) -> None:
        self._job = job
        self._tree = tree
        self._is_analysed = cache(self._is_analysed_file)
        self._code: defaultdict[str, list[Cursor]] = defaultdict(list)  # What is at namespace scope.
        self._definitions: defaultdict[str, list[Cursor]] = defaultdict(list)
        self._expansions: defaultdict[str, list[Cursor]] = defaultdict(list)
        self._sort_children(tree.unit.cursor)

    def findings(self) -> Findings | Failure:
        tree, header = self._tree, self._job.header
        files = tree.opened_files()
        if header not in files:
            return Failure("to Clang's preprocessor it does not include the header")
        declarations = HeaderDeclarations(tree, header, self._code[header])
        code = CodeReader(tree, declarations, self._code[header], self._is_analysed)
        macros = MacroReader(tree, header, (each for some in self._definitions.values() for each in some))
        macros.add_own(self._definitions[header], include_guard(tree.text(header)))
        found = Findings(declarations.all | macros.declarations)
        names = {key.name for key in macros.declarations}
        for path in files:
            if not self._is_analysed(path):
                # A library's header uses the header only if that sets a macro for it, such as _GNU_SOURCE.
                if names and (
                    expansions := [each for each in self._expansions[path] if each.spelling in names]
                ):
                    found.by_file[path] = Uses(needed=macros.uses_in(path, expansions).needed)
            elif not self._is_new(path, found):
                found.by_file[path] = Uses()
            elif path == header:
                for line, uses in self._uses_in_header(code, macros):
                    found.by_line.setdefault(line, Uses()).add(uses)
                for skipped in tree.skipped_ranges(header):
                    found.skipped_lines.update(range(skipped.start.line, skipped.end.line + 1))
            else:
                uses = found.by_file[path] = code.uses_in(self._code[path])
                uses.add(macros.uses_in(path, self._expansions[path]))
                uses.unread_words |= macros.words_in_bodies(self._definitions[path])
                for skipped in tree.skipped_ranges(path):
                    uses.unread_words |= words_in(tree.text_in(path, skipped))
        return found

    def _is_analysed_file(self, path: str) -> bool:
        job = self._job
        return is_within(path, job.root) or path in job.includers or path in (job.source, job.header)

    def _sort_children(self, scope: Cursor) -> None:
        for cursor in scope.get_children():
            kind, path = kind_of(cursor), self._tree.path_of(cursor)
            if kind in _DEFINITIONS:
                self._definitions[path].append(cursor)
            elif kind in _EXPANSIONS:
                self._expansions[path].append(cursor)
            elif kind in _INCLUDES or not self._is_analysed(path):
                continue
            elif is_scope(cursor):
                self._sort_children(cursor)
            else:
                self._code[path].append(cursor)

    def _is_new(self, path: str, found: Findings) -> bool:
        """Whether this process has yet to report the file with these flags, branches and declarations."""
        if not self._tree.is_guarded(path):  # It may mean something else at each inclusion.
            return True
        flags = tuple(each for each in self._job.arguments if each.startswith(("-D", "-U", "-std", "-x")))
        skipped = tuple(each.start.line for each in self._tree.skipped_ranges(path))
        version = (path, flags, skipped, frozenset(found.declarations))
        is_new = version not in _reported
        _reported.add(version)
        return is_new

    def _uses_in_header(self, code: CodeReader, macros: MacroReader) -> Iterator[tuple[int, Uses]]:
        header = self._job.header
        for cursor in self._code[header]:
            yield cursor.extent.start.line, code.uses_in([cursor])
        for cursor in self._expansions[header]:
            yield cursor.location.line, macros.uses_in(header, [cursor])
        yield from macros.uses_by_own()
