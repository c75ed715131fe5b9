"""Finds the files whose paths end in a name."""

from collections import defaultdict
from collections.abc import Iterable

from incgraph.facts import tidy_path

# With this many files of one name, an index of their endings beats trying each.
FEW = 30


class Endings:
    def __init__(self, files: Iterable[str]) -> None:
        self._named: defaultdict[str, list[str]] = defaultdict(list)
        for path in files:
            self._named[path[path.rfind("/") + 1 :]].append(path)
        self._ending: dict[str, list[str]] = {}

    def of(self, name: str) -> list[str]:
        """Endings are of absolute paths, so that <boost/any.hpp> is found when the tree is `boost` itself."""
        name = tidy_path(name)
        last = name.rpartition("/")[2]
        if len(named := self._named.get(last, ())) < FEW:
            ending = "/" + name
            return [path for path in named if path.endswith(ending)]
        if last not in self._ending:
            for path in named:
                steps = path.split("/")
                for start in range(1, len(steps)):
                    self._ending.setdefault("/".join(steps[start:]), []).append(path)
        return self._ending.get(name, [])
