"""Measures what each commit does to the build, by going from its parent's version to its own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from statistics import mean
from typing import NamedTuple, Self

from incgraph.changes.history.blame import blame
from incgraph.changes.history.header import HeaderFigures
from incgraph.changes.history.rereading import Rereader
from incgraph.changes.history.retracing import Retracer
from incgraph.changes.history.routes import SizedRoutes, SourceBits
from incgraph.changes.history.sources import OldSources
from incgraph.changes.history.steps import Follower, Step, sort_changes
from incgraph.changes.reading import lacking_content
from incgraph.changes.versions import VersionWalk, is_named_like_a_source, leads_to_any
from incgraph.facts import storable
from incgraph.readers.builds import Lenders, OpenBuild
from incgraph.reports.report import ReportContext, Row
from incgraph.vcs.first_parents import Commit, CommitLine, abbreviated
from incgraph.vcs.log import renames_since
from incgraph.vcs.repository import Checkout


class _Version(NamedTuple):
    """The code at one commit."""

    commit: str
    sized: SizedRoutes
    gaps: list[str]  # Why it may lack includes.
    changed: set[str]  # The paths that changed on the way here.


class Measurer:
    """Measures commits of one line. Use it in a `with`, which ends the processes that it starts."""

    def __init__(
        self,
        context: ReportContext,
        build: OpenBuild,
        checkout: Checkout,
        line: CommitLine,
        header: str | None,
    ) -> None:
        """`header` is today's path in the graph of a file whose own figures are wanted too."""
        self._checkout = checkout
        self._line = line
        self._build = build
        self._project = self._build.project
        self._walk = VersionWalk(checkout)
        self._head = checkout.repository.text("rev-parse", "HEAD")
        self._renames = self._read_renames()
        new_names = {old: new for renames in self._renames.values() for old, new in renames.items()}
        # A branch that HEAD does not have may rename a file that still has its old name today.
        is_in_head = checkout.repository.succeeds("merge-base", "--is-ancestor", line.tip, self._head)
        old_names = {} if is_in_head else {new: old for old, new in new_names.items()}
        self._sources = OldSources(self._build, self._walk.on_disk, old_names | new_names)
        self._seconds = self._unit_seconds(context, {*new_names, *old_names})
        self._header = header
        self._header_figures = HeaderFigures()
        self._bits = SourceBits()
        self._lenders: Lenders = {}
        self._processes = ExitStack()
        self._follower = self._choose_follower()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._processes.close()

    def measure(self, commits: Sequence[Commit]) -> Iterator[Row]:
        """A row for each of `commits`. That is quickest where each is the parent of the next."""
        header_names = self._header_names()
        last: _Version | None = None
        for commit in commits:
            if last is None or last.commit != commit.parent:
                last = self._move_to(commit.parent or self._checkout.repository.empty_tree(), {})
            renames = self._renames.get(commit.hash, {})
            before, last = last, self._move_to(commit.hash, renames)
            row = self._row(before, last, renames)
            if self._header:
                old_name, name = header_names[commit.hash]
                cost_before = self._header_figures.of(before.sized, old_name)["cost"]
                figures = self._header_figures.of(last.sized, name)
                row |= figures | {"cost_growth": figures["cost"] - cost_before}
            yield row

    def _row(self, before: _Version, after: _Version, renames: dict[str, str]) -> Row:
        key = self._project.key
        renamed = {key(old): key(new) for old, new in renames.items()}
        borrowers = (source for source, lender in self._lenders.items() if source != lender)
        return {
            **_growth(before.sized, after.sized, renamed),
            **self._rebuilds(before.sized, after.sized, after.changed),
            "gap": next(map(storable, after.gaps + before.gaps), None),
            "borrowed": sum(self._sources.todays_name(source) is None for source in borrowers),
            "paths": sorted(key(path) for path in after.changed if self._project.holds(path)),
            "renamed_from": [*renamed],
            "renamed_to": [*renamed.values()],
        }

    def _choose_follower(self) -> Follower:
        build = self._build
        if (
            build.options.exact
            and not build.has_source_inputs
            and all(unit.can_be_asked for unit in build.units)
        ):
            return Retracer(build, self._processes.enter_context(build.tracer()), self._bits)
        return Rereader(build, self._bits)

    def _move_to(self, commit: str, renames: dict[str, str]) -> _Version:
        """Follows the code to `commit`. `renames` are those on the way there."""
        before = self._walk.version.overlay
        changed = self._walk.move_to(commit)
        version = self._walk.version
        edited, come_or_gone = sort_changes(changed, before, version.overlay)
        if come_or_gone or not self._lenders:
            self._lenders = self._sources.lenders(version.overlay)
        for old, new in renames.items():
            if is_named_like_a_source(old) and is_named_like_a_source(new):
                self._bits.rename(self._project.key(old), self._project.key(new))
        sized = self._follower.follow(Step(before, version.overlay, edited, come_or_gone, self._lenders))
        if needed := sorted(filter(sized.routes.opening, map(self._project.key, version.lacking))):
            raise lacking_content(needed, f" at commit {abbreviated(commit)}")
        return _Version(commit, sized, [*self._links_read_from_disk(sized), *sized.routes.gaps], changed)

    def _links_read_from_disk(self, sized: SizedRoutes) -> Iterator[str]:
        """A gap for each link or submodule that leads to code, and is not on disk as this version has it."""
        if not self._walk.version.not_overlaid:
            return
        files_read = [f"{self._project.root}/{key}" for key in sized.routes.readers]
        for path in sorted(self._walk.version.not_overlaid):
            if leads_to_any(path, files_read):
                yield f"the link or submodule {self._project.show(path)} can only be read as it is on disk"

    def _rebuilds(self, before: SizedRoutes, after: SizedRoutes, changed: set[str]) -> Row:
        """The units that depend on a changed file, or did so until it was deleted, and their time."""
        keys = [*map(self._project.key, changed)]
        rebuilt = []
        for depth, layer in enumerate(after.routes.layers):
            touched = 0
            for version in (layer, *before.routes.layers[depth : depth + 1]):
                for key in keys:
                    touched |= version.opened.get(key, 0)
            rebuilt += [source for source, bit in layer.sources.items() if bit & touched]
        times = [self._seconds[source] for source in rebuilt if source in self._seconds]
        if not self._seconds:
            return {"rebuilt": len(rebuilt), "seconds": None, "untimed": None}
        return {
            "rebuilt": len(rebuilt),
            "seconds": round(sum(times, 0.0), 3),
            "untimed": len(rebuilt) - len(times),
        }

    def _unit_seconds(self, context: ReportContext, other_names: set[str]) -> dict[str, float]:
        """By source, under any name that it has had, the mean time of its units in the stored graph."""
        times = defaultdict(list)
        for unit in context.snapshot.ask("unit-list", traces=False):
            if unit["seconds"] is not None:
                times[unit["source"]].append(unit["seconds"])
        seconds = {source: mean(each) for source, each in times.items()}
        for path in other_names:
            today = self._sources.todays_name(path)
            if today and self._project.key(today) in times:
                seconds[self._project.key(path)] = seconds[self._project.key(today)]
        return seconds

    def _read_renames(self) -> dict[str, dict[str, str]]:
        """By commit, oldest first, the new path of each file that it renames. They go on up to HEAD."""
        repository, home = self._checkout.repository, self._checkout.home
        start = self._line.commits[0].parent
        by_commit: dict[str, dict[str, str]] = {}
        for tip in dict.fromkeys([self._line.tip, self._head]):
            for commit, renames in reversed(renames_since(repository, start, tip).items()):
                by_commit[commit] = {f"{home}/{old}": f"{home}/{new}" for old, new in renames.items()}
        return by_commit

    def _header_names(self) -> dict[str, tuple[str, str]]:
        """By commit, the name that the followed header has before it and after it."""
        if not self._header:
            return {}
        in_line = dict.fromkeys(commit.hash for commit in self._line.commits)
        later = [commit for commit in self._renames if commit not in in_line]
        name, names = self._header, {}
        for commit in reversed([*in_line, *later]):
            renames = self._renames.get(commit, {}).items()
            old_names = {self._project.key(new): self._project.key(old) for old, new in renames}
            names[commit] = old_names.get(name, name), name
            name = names[commit][0]
        return names


def _growth(before: SizedRoutes, after: SizedRoutes, renamed: dict[str, str]) -> Row:
    """The size after a commit, its growth, and the causes of that."""
    size = after.expanded()
    growth = size - before.expanded()
    source_growth = after.expanded(~before.routes.counted) - before.expanded(~after.routes.counted)
    rest = growth - source_growth
    if rest >= 0:
        line = blame(after, before, {new: old for old, new in renamed.items()}, rest)
    else:
        line = blame(before, after, renamed, -rest)
    return {
        "bytes": size,
        "growth": growth,
        "source_growth": source_growth,
        "from": line and line.includer,
        "to": line and line.included,
        "line": line and line.line,
        "line_growth": line and (line.bytes if rest > 0 else -line.bytes),
    }
