"""Follows the C++20 imports in GCC's depfiles, which name a module and not its files.

The depfile of `main.cc` says `main.o: main.cc m.c++-module`. That of the module's interface has a rule with
`m.c++-module` as its target, after the rule that lists the interface's own files.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from incgraph.closure import closure

MODULE_ENDINGS = (".c++m", ".c++-module")  # Older versions of GCC write the first.


class CompileRule(NamedTuple):
    """What a depfile says that one run of the compiler read."""

    directory: str
    paths: tuple[str, ...]  # Real paths.
    imports: tuple[str, ...]  # The names of modules, as `module_name` gives them.


def module_name(name: str) -> str | None:
    """`m:part` for `m:part.c++m`, and `./a.h` for a header unit. None for the name of a file."""
    return name.rpartition(".")[0] if name.endswith(MODULE_ENDINGS) else None


class RecordedModules:
    """The rule that compiles each module's interface."""

    def __init__(self) -> None:
        self._providers: defaultdict[str, list[CompileRule]] = defaultdict(list)

    def add(self, module: str, provider: CompileRule) -> None:
        self._providers[module].append(provider)

    def providers(self, module: str, directory: str) -> Sequence[CompileRule]:
        """If several builds compile the module, the one in the importer's `directory` is meant."""
        everywhere = self._providers.get(module, [])
        return [rule for rule in everywhere if rule.directory == directory] or everywhere

    def imported_paths(self, importer: CompileRule) -> set[str]:
        """The files of all the modules that it imports, directly or not."""

        def imported(rule: CompileRule) -> list[CompileRule]:
            return [each for module in rule.imports for each in self.providers(module, rule.directory)]

        return {path for rule in closure(imported(importer), imported) for path in rule.paths}
