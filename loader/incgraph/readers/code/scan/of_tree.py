"""The includes of a bare source tree."""

from collections.abc import Container, Generator, Sequence

from incgraph.build.compiler import own_folders
from incgraph.facts import ByEnding, Fact
from incgraph.files.known_names import CODE_SUFFIXES
from incgraph.files.project import suffix
from incgraph.preprocess.scan import TreeWalker
from incgraph.readers.code.collect.edges import IncludeCollector
from incgraph.readers.code.collect.unresolved import Scanned


class TreeScan:
    def __init__(
        self,
        folders: Sequence[str],
        named: Sequence[str],
        given: Sequence[str],
        edges: IncludeCollector,
        system: bool,
    ) -> None:
        """`named` are the files given one by one, which are read whatever their suffix."""
        self._edges = edges
        project = edges.project
        files = list(dict.fromkeys(path for folder in folders for path in project.files(folder)))
        self.code = [*named, *(path for path in files if suffix(path) in CODE_SUFFIXES)]
        own = own_folders(cpp=True) if system else []
        self._walker = TreeWalker(project, list(dict.fromkeys([*files, *named])), given, own)

    def facts(self, settled: Container[str]) -> Generator[Fact, None, Scanned]:
        """`settled` are the files whose includes a compile database gave."""
        edges = self._edges
        walk = self._walker.walk(edges.scans, self.code)
        yield from edges.of_walk(walk, settled)
        for includer, target in self._walker.matched_by_ending():
            if includer not in settled and (key := edges.keys[includer]) and (other := edges.keys[target]):
                yield ByEnding(key, other)
        return Scanned(walk.resolver.is_projects, lambda: walk.only_conditional(self._walker.sources))
