"""The canned queries: ours in `queries/`, and those in a user's own folder.

A query file starts with comment lines. The first is its title. One like `// :param path => 'src/log.h'`
declares a parameter with an example; the others describe the query.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import resources
from itertools import takewhile
from pathlib import Path

from incgraph import limits
from incgraph.errors import InputError

ALL_ROWS = 2**31 - 1  # A value of `$limit` that cuts nothing.

_PACKAGE = "incgraph.queries"
_INTERNAL = "internal"  # The folder of those that only reports ask.
_SUFFIX = ".cypher"
_PARAM = re.compile(r"//\s*:param\s+(\w+)\s*=>(.*)")
# Finds each `$name`, stepping over comments, strings and quoted names.
_USE = re.compile(r"""//.*|/\*[\s\S]*?\*/|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\$(\w+)""")
# In our own queries, these parameters hold paths of files.
_FILE_PARAMETERS = ("path", "paths", "start", "end")
# In a user's query `$path` may be a prefix or a pattern, so there only `(:File {path: $name})` counts.
_FILE_PATTERN = re.compile(r":(?:File|Header|Source|External)\s*\{[^{}]*\bpath\s*:\s*\$(\w+)\s*[,}]")


@dataclass(frozen=True)
class Query:
    """One `.cypher` file, or a piece of Cypher that a user gave."""

    name: str  # The file's name without its suffix.
    title: str
    examples: dict[str, str]  # Each parameter's example, as a Cypher literal.
    text: str
    own: bool = False  # Whether a user wrote it. Only our own queries follow the conventions.

    @property
    def parameters(self) -> list[str]:
        """Those that the query uses, with an example or without, except `$graph`."""
        return [name for name in dict.fromkeys(_USE.findall(self.text)) if name not in ("", "graph")]

    @property
    def files(self) -> list[str]:
        """The parameters that hold a file's path, or a list of them."""
        named = _FILE_PATTERN.findall(self.text) if self.own else _FILE_PARAMETERS
        return [name for name in self.parameters if name in named]

    @property
    def lists(self) -> list[str]:
        """The parameters that take a list, to judge by their examples."""
        return [name for name, example in self.examples.items() if example.startswith("[")]

    @property
    def without_examples(self) -> str:
        """The text without its `:param` comments, which would contradict other values."""
        return "\n".join(line for line in self.text.split("\n") if not _PARAM.match(line.strip()))

    def filled(self, expressions: Mapping[str, str]) -> str:
        """The text with these pieces of Cypher in the place of their parameters."""
        return _USE.sub(lambda found: expressions.get(found[1], found[0]), self.without_examples)


def parse(name: str, text: str, *, own: bool = False) -> Query:
    """Reads the title and the examples from a query's leading comments. Without a title, `name` serves."""
    text = text.strip().removesuffix(";")
    comments = list(takewhile(lambda line: line.startswith("//"), map(str.strip, text.splitlines())))
    examples = {}
    for comment in comments:
        if declaration := _PARAM.match(comment):
            parameter, example = declaration.groups()
            examples[parameter] = example.strip().removesuffix(";")
    has_title = comments and not _PARAM.match(comments[0])
    title = comments[0].lstrip("/ ") if has_title else name
    return Query(name, title, examples, text, own)


@cache
def built_in(name: str) -> Query:
    """One of our own queries, public or internal. It must exist."""
    file = resources.files(_PACKAGE).joinpath(name + _SUFFIX)
    if not file.is_file():
        file = resources.files(_PACKAGE).joinpath(_INTERNAL, name + _SUFFIX)
    return parse(name, file.read_text("utf-8"))


def _names(*folder: str) -> list[str]:
    entries = [entry.name for entry in resources.files(_PACKAGE).joinpath(*folder).iterdir()]
    return [entry.removesuffix(_SUFFIX) for entry in entries if entry.endswith(_SUFFIX)]


def everything(folder: Path | None = None) -> dict[str, Query]:
    """The queries meant for users, by name. One in `folder` hides ours here, but never from a report."""
    queries = [*map(built_in, _names("."))]
    if folder is not None:
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder of queries")
        queries += [_read(path) for path in sorted(folder.glob("*" + _SUFFIX))]
    return {query.name: query for query in sorted(queries, key=lambda query: query.name)}


def find(name: str, folder: Path | None = None) -> Query:
    """The query that a user names. An internal one is found too, although no listing shows it."""
    queries, bare = everything(folder), name.removesuffix(_SUFFIX)
    if query := queries.get(bare):
        return query
    if bare in _names(_INTERNAL):
        return built_in(bare)
    raise InputError(f'there is no query named "{name}"\nThe queries are: {", ".join(queries)}')


def _read(path: Path) -> Query:
    try:
        limits.check_size(path, path.stat().st_size)
        return parse(path.stem, path.read_text("utf-8-sig"), own=True)
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: cannot be read as UTF-8 text: {error}") from error
