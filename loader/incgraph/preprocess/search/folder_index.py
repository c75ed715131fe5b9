"""Tells which of many folders hold a header, without trying each."""

from collections import defaultdict
from collections.abc import Iterable

from incgraph.build.compiler import FRAMEWORKS
from incgraph.build.include_paths import find
from incgraph.files.disk import Disk


class FolderIndex:
    """Indexes folders by their entries. Only those that have the first step of a name are searched for it."""

    def __init__(self, disk: Disk, folders: Iterable[str]) -> None:
        self._disk = disk
        self._all = list(dict.fromkeys(folders))
        self._by_entry: defaultdict[str, list[str]] = defaultdict(list)
        for folder in self._all:
            for entry in disk.listing(folder.removeprefix(FRAMEWORKS)).by_lower_case:
                self._by_entry[entry.removesuffix(".framework")].append(folder)

    def matches(self, name: str, any_case: bool) -> dict[str, str]:
        """For each folder that holds `name`, the file's path. `any_case` is for the file names of Windows."""
        first_step = (name.replace("\\", "/") if any_case else name).partition("/")[0]
        folders = self._all if first_step in (".", "..") else self._by_entry.get(first_step.lower(), ())
        return {folder: path for folder in folders if (path := find(self._disk, folder, name, any_case))}
