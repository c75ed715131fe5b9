"""Foresees which sources cannot share a group, before any group is compiled.

This only spares compiles. A clash that it misses is found by the proof, and one that it imagines costs a
little speed.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from incgraph.optimise.prover import Source, defined_in_both, shared_variable
from incgraph.optimise.speedup.workbench import Workbench
from incgraph.preprocess.syntax import without_comments_and_literals

# A mangled name starts with its scopes, each as a length and an identifier. `L` marks one as static.
_MANGLED_START = re.compile(r"_ZN?[VK]*")
_SCOPE = re.compile(r"(?P<static>L?)(?P<length>\d+)")
_ANONYMOUS_NAMESPACE = "_GLOBAL__N_1"
_WORD = re.compile(r"[A-Za-z_]\w*")
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(if|endif|define|undef)\w*[ \t]*(\w*)(.*)", re.M)
_UNDEFINED = "#undef"


class Clash(NamedTuple):
    """No source of `these` may share a group with another of `those`."""

    these: list[Source]
    those: list[Source]
    reason: str


class ClashFinder:
    """Reads the sources' own objects and their text."""

    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._code = cache(self._read_code)
        self._words = cache(lambda path: frozenset(_WORD.findall(self._code(path))))

    def among(self, sources: Sequence[Source]) -> Iterator[Clash]:
        """The clashes among sources that have the same flags."""
        yield from self._static_names(sources)
        yield from self._macros(sources)

    def _static_names(self, sources: Sequence[Source]) -> Iterator[Clash]:
        with_name: defaultdict[str, list[Source]] = defaultdict(list)
        with_variable: defaultdict[str, list[Source]] = defaultdict(list)
        for source in sources:
            contents = self._bench.prover.alone(source).object
            for name in sorted({_name_in_source(symbol) for symbol in contents.local_names} - {""}):
                with_name[name].append(source)
            for symbol in filter(_name_in_source, contents.variables):
                with_variable[symbol].append(source)
        defined_twice = set()
        for name, owners in with_name.items():
            # What a header defines is the same thing in each source, and a group reads it once.
            if len(owners) > 1 and not any(name in self._words(path) for path in _shared_files(owners)):
                defined_twice.add(name)
                yield Clash(owners, owners, defined_in_both(name))
        for symbol, owners in with_variable.items():
            if len(owners) > 1 and _name_in_source(symbol) not in defined_twice:
                yield Clash(owners, owners, shared_variable(symbol))

    def _macros(self, sources: Sequence[Source]) -> Iterator[Clash]:
        """A source's macro reaches the sources after it, and comes too late for the headers before it."""
        setters: defaultdict[tuple[str, str], list[Source]] = defaultdict(list)
        for source in sources:
            for setting in _macros_left_by(self._code(source.unit.source)).items():
                setters[setting].append(source)
        files = {path for source in sources for path in source.files}
        for (name, text), owners in setters.items():
            naming = {path for path in files if name in self._words(path)}
            others = [each for each in sources if each not in owners and not naming.isdisjoint(each.files)]
            if others:
                verb = "undefines" if text == _UNDEFINED else "defines"
                owner = self._bench.build.name(owners[0])
                yield Clash(owners, others, f"{owner} {verb} the macro `{name}`, and others read that name")

    def _read_code(self, path: str) -> str:
        return os.fsdecode(without_comments_and_literals(self._bench.build.originals.read(path)))


def _name_in_source(symbol: str) -> str:
    """The identifier that a static symbol has at file scope. It is empty for what the compiler named."""
    start = _MANGLED_START.match(symbol)
    if not start:
        return symbol if _WORD.fullmatch(symbol) and not symbol.startswith(("_", "GCC_")) else ""
    position, outer = start.end(), ""
    while scope := _SCOPE.match(symbol, position):
        position = scope.end() + int(scope["length"])
        name = symbol[scope.end() : position]
        if scope["static"] or outer == _ANONYMOUS_NAMESPACE:
            return name
        outer = name
    return ""


def _shared_files(sources: Iterable[Source]) -> list[str]:
    readers = Counter(path for source in sources for path in source.files)
    return [path for path, count in readers.items() if count > 1]


def _macros_left_by(code: str) -> dict[str, str]:
    """What a file sets outside any `#if`, and leaves so: each macro with its definition."""
    left: dict[str, str] = {}
    depth = 0
    for directive, name, rest in _DIRECTIVE.findall(code):
        if directive in ("if", "endif"):
            depth += 1 if directive == "if" else -1
        elif directive == "undef" and name in left:
            del left[name]
        elif not depth:
            left[name] = _UNDEFINED if directive == "undef" else " ".join(rest.split())
    return left
