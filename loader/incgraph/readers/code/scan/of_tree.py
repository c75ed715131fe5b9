"""Scans a bare source tree, for which no compile command gives an include path.

A name is looked for beside its includer and in the folders of `load -I`. Failing that, it is matched with the
file whose path ends in it, and such an edge is marked with a `ByEnding` fact.
"""

from collections.abc import Container, Generator, Sequence

from incgraph.build.compiler import own_folders
from incgraph.facts import ByEnding, Fact
from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.files.project import suffix
from incgraph.preprocess.scan import TreeWalker
from incgraph.readers.code.collect.collector import IncludeCollector
from incgraph.readers.code.collect.unresolved import ScanOutcome


class TreeScan:
    """One scan of some source folders and files. `code` lists the C and C++ files that it starts from."""

    def __init__(
        self,
        folders: Sequence[str],
        named: Sequence[str],
        given: Sequence[str],
        collector: IncludeCollector,
        system: bool,
    ) -> None:
        """`named` are the files that were given one by one, which are read whatever their suffix.

        `given` are the folders of `load -I`. With `system`, this machine's compiler's folders are searched
        too.
        """
        self._collector = collector
        project = collector.project
        files = list(dict.fromkeys(path for folder in folders for path in project.files(folder)))
        self.code = [*named, *(path for path in files if suffix(path) in CODE_SUFFIXES)]
        system_folders = own_folders(cpp=True) if system else []
        self._walker = TreeWalker(project, list(dict.fromkeys([*files, *named])), given, system_folders)

    def facts(self, settled: Container[str]) -> Generator[Fact, None, ScanOutcome]:
        """Yield the tree's includes, but for those in the `settled` files, which a compile database gave."""
        collector = self._collector
        walk = self._walker.walk(collector.scans, self.code)
        yield from collector.of_walk(walk, settled)
        for includer, target in self._walker.matched_by_ending():
            if includer in settled:
                continue
            includer_key, target_key = collector.keys[includer], collector.keys[target]
            if includer_key and target_key:
                yield ByEnding(includer_key, target_key)
        return ScanOutcome(walk.resolver.is_projects, lambda: walk.only_conditional(self._walker.sources))
