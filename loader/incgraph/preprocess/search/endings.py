"""Finds the files whose paths end in a name, for when no include path is known."""

from collections import defaultdict
from collections.abc import Iterable

from incgraph.facts import tidy_path

# With this many files of one name, an index of their endings is quicker than trying each.
_INDEX_FROM = 30


class Endings:
    """Looks up absolute paths by their last steps: `net/log.h` gives `/src/net/log.h`, not `/subnet/log.h`.

    An ending may reach above the tree's own folder, so `<boost/any.hpp>` is found if the tree is `boost`.
    """

    def __init__(self, files: Iterable[str]) -> None:
        self._by_file_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in files:
            self._by_file_name[path[path.rfind("/") + 1 :]].append(path)
        self._by_ending: dict[str, list[str]] = {}  # Filled on demand, and only for common file names.

    def of(self, name: str) -> list[str]:
        """The paths that end in `name`."""
        name = tidy_path(name)
        file_name = name.rpartition("/")[2]
        namesakes = self._by_file_name.get(file_name, ())
        if len(namesakes) < _INDEX_FROM:
            ending = "/" + name
            return [path for path in namesakes if path.endswith(ending)]
        if file_name not in self._by_ending:
            for path in namesakes:
                steps = path.split("/")
                for start in range(1, len(steps)):
                    self._by_ending.setdefault("/".join(steps[start:]), []).append(path)
        return self._by_ending.get(name, [])
