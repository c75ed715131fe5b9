"""Turns resolved include lines into facts, and remembers which files those name.

The resolvers speak of real paths, whereas facts name files by key. Every step of a load goes through the one
`IncludeCollector` for that, so at the end it knows all the graph's files and can describe them.
"""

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
from incgraph.readers.code.collect.findings import Findings, unresolved_key


class IncludeCollector:
    """What all steps of a load share: the project, the scanned texts, the nodes and the findings."""

    def __init__(self, project: Project, scans: Scans) -> None:
        self.project = project
        self.scans = scans
        self.findings = Findings(project)
        self.keys: dict[str, str | None] = {}  # The key of each real path met. None for an excluded file.
        self.dispensable: set[str] = set()  # If one of these cannot be read, only its size is lost.
        self._spellings: dict[str, str] = {}  # For a file outside the project, the name that first led to it.
        self._unresolved_keys: dict[str, str] = {}  # A cache of `unresolved_key`.
        # By includer, the includes that have an excluded file at either end.
        self._excluded_includes: defaultdict[str, set[str]] = defaultdict(set)

    def key(self, path: str, name: str | None = None) -> str | None:
        """Make the file at the real path `path` a node and return its key, or None if it is excluded.

        `name` is how an include spelled it. A file outside the project is shown by that name.
        """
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
            self.findings.unresolved[target].append((key, line, conditional))
            included = self._unresolved_keys.get(target.name)
            if included is None:
                included = self._unresolved_keys[target.name] = unresolved_key(target.name)
        else:
            included = self.keys[target]
            if key is None or included is None:
                self._excluded_includes[includer].add(target)
                return None
        return Include(key, included, line, conditional, forced)

    def of_walk(self, walk: Walk, settled: Container[str] = ()) -> Iterator[Include]:
        """The includes that a scan found, but for those in the `settled` files, which a better input gave."""
        by_file: defaultdict[str, list[ScannedHeader]] = defaultdict(list)
        for header in walk.headers.all.values():
            if header.units:
                self.key(header.real, header.name)
                if header.via != UNFOLLOWED:
                    by_file[header.real].append(header)
        for path, headers in by_file.items():
            if path not in settled:
                yield from filter(None, self._of_file(path, headers))
        for (header, index), cause in walk.undecided.items():
            if header.units and header.real not in settled and (key := self.keys[header.real]):
                line, spelling, _, _ = self.scans.of[header.real].includes[index]
                self.findings.add_undecided(key, line, spelling, cause)

    def _of_file(self, path: str, headers: list[ScannedHeader]) -> list[Include | None]:
        """The includes of one file, with None for each excluded one.

        The file has one of `headers` for each way in which it was found, and each of those has an *answer*
        for each include line: the targets of that line, with the units for which each holds.
        """
        keys, key, first = self.keys, self.keys[path], headers[0]
        facts = [
            self.include(path, _path_or_name(target), line=None, conditional=False, forced=True)
            for header in headers
            for target, _ in header.forced
        ]
        scan = self.scans.of.get(path)
        stated_answers: set[tuple[int, ...]] = set()
        for index, (line, spelling, conditional, _) in enumerate(scan.includes if scan else ()):
            # Nearly every line has a single target. This runs millions of times, so that case goes first.
            answer = first.answers[index]
            if len(headers) == 1 and len(answer) == 1:
                target, units = answer[0]
                if not units & first.units:
                    continue
                if key and type(target) is ScannedHeader and (included := keys[target.real]):
                    facts.append(Include(key, included, line, conditional))
                else:
                    facts.append(self.include(path, _path_or_name(target), line, conditional))
                continue

            # An `#include MACRO` can have many targets and stand on many lines. Only the first line counts.
            computed = is_computed(spelling)
            if computed:
                answers = tuple([id(header.answers[index]) for header in headers])
                if answers in stated_answers:
                    continue
                stated_answers.add(answers)
            targets = dict.fromkeys(
                _path_or_name(target)
                for header in headers
                for target, units in header.answers[index]
                if units & header.units
            )
            files = [each for each in targets if isinstance(each, str) and each != path]
            if key and len(files) > 1:
                self.findings.add_several_resolutions(key, line, spelling, files)
            is_uncertain = conditional or (computed and len(targets) > 1)
            facts += [self.include(path, each, line, is_uncertain) for each in targets]
        return facts

    def files(self, by_suffix: Container[str]) -> Iterator[Fact]:
        """A `File` for each node.

        For the paths in `by_suffix`, the suffix decides whether the file is a source. Any other is a header,
        unless another fact says that it is compiled.
        """
        sizes = self.scans.sizes(path for path, key in self.keys.items() if key)
        for path, key in self.keys.items():
            if key is None:
                continue
            is_source = path in by_suffix and (looks_like_source(path) or suffix(path) in MODULE_SUFFIXES)
            spelling = storable(tidy_path(self._spellings[path])) if path in self._spellings else None
            scan = self.scans.of.get(path)
            size, lines = (scan.size, scan.lines) if scan else sizes.get(path, (None, None))
            yield File(key, is_source, size, lines, spelling)

    def not_text(self) -> Iterator[Problem]:
        """A row for each file whose encoding kept its includes from being read."""
        for path, scan in self.scans.of.items():
            if not scan.is_text and (key := self.keys.get(path)):
                detail = "it is not text in an encoding that is read, so its includes may be missing"
                fix = "Save it as UTF-8, or as UTF-16 with a byte order mark."
                yield Problem("not-text", key, detail, fix, Effect.HIDES)

    def skipped(self) -> Iterator[Skipped]:
        """The files of the graph that could not be read, where that may hide includes."""
        for path, cause in self.scans.failures.items():
            if self.keys.get(path) and path not in self.dispensable:
                yield Skipped(self.project.show(path), cause)

    def through_excluded(self) -> Iterator[Reach]:
        """A `Reach` for each route that leads through excluded files to a file of the project.

        If `a.c` includes the excluded `vendor.h`, and that includes `config.h`, then a change to `config.h`
        must still be seen to touch `a.c`. So this walks back from each such file to the nearest nodes.
        """
        includers: defaultdict[str, list[str]] = defaultdict(list)
        for includer, targets in self._excluded_includes.items():
            for target in targets:
                includers[target].append(includer)
        for target in sorted(includers):
            included = self.keys[target]
            if not included or not self.project.holds(target):
                continue
            # Not `facts.closure`, whose order differs from run to run.
            pending, seen = [target], {target}
            while pending:
                new_includers = set(includers.get(pending.pop(), ())) - seen
                seen |= new_includers
                for includer in sorted(new_includers):
                    if key := self.keys[includer]:
                        yield Reach(key, included)
                    else:
                        pending.append(includer)


def _path_or_name(target: ScannedHeader | Unresolved) -> str | Unresolved:
    return target.real if isinstance(target, ScannedHeader) else target
