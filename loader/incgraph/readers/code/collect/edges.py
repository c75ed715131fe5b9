"""Turns resolved lines into facts, and remembers which files they name."""

from collections import defaultdict
from collections.abc import Container, Iterator

from incgraph.facts import (
    Effect,
    Fact,
    File,
    Include,
    Problem,
    Reach,
    Skipped,
    looks_like_source,
    storable,
    tidy_path,
)
from incgraph.files.known_names import MODULE_SUFFIXES
from incgraph.files.project import Project, suffix
from incgraph.preprocess.scan import UNFOLLOWED, ScannedHeader, Walk
from incgraph.preprocess.search import Unresolved
from incgraph.preprocess.syntax import Scans, is_computed
from incgraph.readers.code.collect.problems import Findings, unresolved_key


class IncludeCollector:
    def __init__(self, project: Project, scans: Scans) -> None:
        self.project = project
        self.scans = scans
        self.findings = Findings(project)
        self.keys: dict[str, str | None] = {}  # By real path. None for an excluded file.
        self.dispensable: set[str] = set()  # If one of these cannot be read, only its size is lost.
        self._spellings: dict[str, str] = {}
        self._unresolved_keys: dict[str, str] = {}
        self._unseen: defaultdict[str, set[str]] = defaultdict(set)  # Includes from or of an excluded file.

    def key(self, path: str, name: str | None = None) -> str | None:
        """Makes the file a node, unless it is excluded."""
        if path not in self.keys:
            self.keys[path] = None if self.project.excludes(path) else self.project.key(path)
        if name and not self.project.holds(path):
            self._spellings.setdefault(path, name)
        return self.keys[path]

    def include(
        self,
        includer: str,
        target: str | Unresolved,
        line: int | None,
        conditional: bool,
        forced: bool = False,
    ) -> Include | None:
        """The fact for one include between files that `key` has seen; None if either is excluded."""
        key = self.keys[includer]
        if isinstance(target, Unresolved):
            if key is None:
                return None
            self.findings.uses[target].append((key, line, conditional))
            if (included := self._unresolved_keys.get(target.name)) is None:
                included = self._unresolved_keys[target.name] = unresolved_key(target.name)
        elif key is None or (included := self.keys[target]) is None:
            self._unseen[includer].add(target)
            return None
        return Include(key, included, line, conditional, forced)

    def of_walk(self, walk: Walk, settled: Container[str] = ()) -> Iterator[Include]:
        """`settled` are the files whose includes a better input gave."""
        by_file: defaultdict[str, list[ScannedHeader]] = defaultdict(list)
        for place in walk.headers.all.values():
            if place.units:
                self.key(place.real, place.name)
                if place.via != UNFOLLOWED:
                    by_file[place.real].append(place)
        for path, places in by_file.items():
            if path not in settled:
                yield from filter(None, self._of_file(path, places))
        for (place, index), cause in walk.undecided.items():
            if place.units and place.real not in settled and (key := self.keys[place.real]):
                line, spelling, _, _ = self.scans.of[place.real].includes[index]
                self.findings.undecided(key, line, spelling, cause)

    def _of_file(self, path: str, places: list[ScannedHeader]) -> list[Include | None]:
        keys, key, first = self.keys, self.keys[path], places[0]
        facts = [
            self.include(path, _end(target), None, False, forced=True)
            for place in places
            for target, _ in place.forced
        ]
        scan = self.scans.of.get(path)
        repeated: set[tuple[int, ...]] = set()
        for index, (line, spelling, conditional, _) in enumerate(scan.includes if scan else ()):
            answer = first.answers[index]
            if len(answer) == 1 == len(places) and answer[0][1] & first.units:
                target = answer[0][0]
                if key and type(target) is ScannedHeader and (included := keys[target.real]):
                    facts.append(Include(key, included, line, conditional))
                else:
                    facts.append(self.include(path, _end(target), line, conditional))
                continue
            # A computed include with many answers, on many lines, is stated for the first.
            if computed := is_computed(spelling):
                if (answers := tuple([id(place.answers[index]) for place in places])) in repeated:
                    continue
                repeated.add(answers)
            ends = dict.fromkeys(
                _end(target)
                for place in places
                for target, units in place.answers[index]
                if units & place.units
            )
            files = [end for end in ends if isinstance(end, str) and end != path]
            if key and len(files) > 1:
                self.findings.several(key, line, spelling, files)
            facts += [
                self.include(path, end, line, conditional or (computed and len(ends) > 1)) for end in ends
            ]
        return facts

    def files(self, by_suffix: Container[str]) -> Iterator[Fact]:
        """A `File` for each node. It is a header unless another fact says more, or it is in `by_suffix`."""
        sizes = self.scans.sizes(path for path, key in self.keys.items() if key)
        for path, key in self.keys.items():
            if key is None:
                continue
            kind = path in by_suffix and (looks_like_source(path) or suffix(path) in MODULE_SUFFIXES)
            spelling = storable(tidy_path(self._spellings[path])) if path in self._spellings else None
            scan = self.scans.of.get(path)
            size, lines = (scan.size, scan.lines) if scan else sizes.get(path, (None, None))
            yield File(key, kind, size, lines, spelling)

    def not_text(self) -> Iterator[Problem]:
        for path, scan in self.scans.of.items():
            if not scan.is_text and (key := self.keys.get(path)):
                detail = "it is not text in an encoding that is read, so its includes may be missing"
                fix = "Save it as UTF-8, or as UTF-16 with a byte order mark."
                yield Problem("not-text", key, detail, fix, Effect.HIDES)

    def skipped(self) -> Iterator[Skipped]:
        for path, cause in self.scans.failures.items():
            if self.keys.get(path) and path not in self.dispensable:
                yield Skipped(self.project.show(path), cause)

    def through_excluded(self) -> Iterator[Reach]:
        """Leaving a file out must not hide that the project's own files are reached through it."""
        includers: defaultdict[str, list[str]] = defaultdict(list)
        for includer, targets in self._unseen.items():
            for target in targets:
                includers[target].append(includer)
        for target in sorted(includers):
            if not (included := self.keys[target]) or not self.project.holds(target):
                continue
            pending, seen = [target], {target}
            while pending:
                for includer in sorted(set(includers.get(pending.pop(), ())) - seen):
                    seen.add(includer)
                    if key := self.keys[includer]:
                        yield Reach(key, included)
                    else:
                        pending.append(includer)


def _end(target: ScannedHeader | Unresolved) -> str | Unresolved:
    return target.real if isinstance(target, ScannedHeader) else target
