"""Gives each unit its recorded compile time, and each header its own part of that."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile

from incgraph.build.records import TimeTrace, is_trace, read_log, read_traces
from incgraph.build.system import CompiledObject, Locator
from incgraph.errors import FileError
from incgraph.facts import Note, Timing
from incgraph.files import input_tracker
from incgraph.files.disk import parent
from incgraph.files.project import Project
from incgraph.progress import Progress
from incgraph.prose import counted
from incgraph.readers.code.targets.graph_files import GraphFiles
from incgraph.workers import Workers

_FLAG = "-ftime-trace"
_TRACES_PER_JOB = 64
# Clang writes the trace just after the object, and a copy of the two keeps no order.
_SECONDS_APART = 60


class CompileTimes:
    def __init__(
        self, units: Mapping[str, CompiledObject], project: Project, files: GraphFiles, locate: Locator
    ) -> None:
        """`units` go by their objects."""
        self.unread: list[FileError] = []  # Of the files that were found, not given.
        self._units, self._project, self._files, self._locate = units, project, files, locate
        self._logged: dict[str, float] = {}
        self._traces = {path: trace for path, unit in units.items() if (trace := self._trace_of(unit))}
        self._given: set[str] = set()
        self._strays: list[str] = []
        self._real = cache(lambda folder, name: os.path.realpath(locate.joined(folder, name)))

    def add_log(self, path: str, folders: Sequence[str]) -> bool:
        """Whether it names any unit. Ninja ran in one of `folders`."""
        logged = read_log(path)
        for folder in folders:
            outputs = {self._locate(folder, name): seconds for name, seconds in logged.items()}
            if ours := {output: outputs[output] for output in outputs if output in self._units}:
                self._logged |= ours
                return True
        return False

    def add_given(self, paths: Sequence[str]) -> None:
        input_tracker.files(paths)
        folders = [*dict.fromkeys(unit.directory for unit in self._units.values())] if paths else []
        by_name: defaultdict[str, set[str]] = defaultdict(set)
        for output, unit in self._units.items() if paths else ():
            source = os.path.basename(unit.source)
            for name in (_stem(output), source, _stem(source)):
                by_name[name].add(output)
        found = set(self._traces.values())
        for path in paths:
            if not is_trace(path):
                used = self.add_log(path, [parent(path), *folders])
            elif used := path in found:
                self._given.add(path)
            elif owner := _likeliest(path, by_name[_stem(path)]):
                self._traces[owner], used = path, True
                self._given.add(path)
            self._strays += [] if used else [path]
        if paths and len(self._strays) == len(paths):
            raise FileError(
                paths[0], "it holds the time of no unit of this build, or could be that of several"
            )

    def facts(self, workers: Workers, progress: Progress) -> Iterator[Timing | Note]:
        traced = set()
        for output, trace in self._read(workers, progress):
            unit = self._units[output]
            traced.add(output)
            seconds = self._logged.get(output, trace.seconds)
            yield Timing(self._project.show(unit.output), seconds, self._by_key(trace, unit.directory))
        for output, seconds in self._logged.items():
            if output not in traced:
                yield Timing(self._project.show(self._units[output].output), seconds)
        if timed := len(traced | self._logged.keys()):
            traces = f", and each header's for {len(traced):,}" if traced else ""
            yield Note(
                f"Read the compile time of {timed:,} of {counted(len(self._units), 'object')}{traces}."
            )
        if self._strays:
            yield Note(
                f"Left out {counted(len(self._strays), 'file')} of times that fit no unit, or several, "
                f"such as {self._project.show(self._strays[0])}."
            )

    def _trace_of(self, unit: CompiledObject) -> str | None:
        flags = [word.removeprefix("/clang:") for word in unit.arguments if _FLAG in word]
        path = os.path.splitext(unit.output)[0] + ".json"
        for place in (flag.partition("=")[2] for flag in flags if flag.startswith(_FLAG + "=")):
            named = self._locate(unit.directory, place)
            path = f"{named}/{_stem(unit.output)}.json" if os.path.isdir(named) else named
        input_tracker.file(path)
        if not (os.path.isfile(path) and is_trace(path)):
            return None
        # The object has since been built without the flag.
        outdated = not flags and os.path.isfile(unit.output)
        return (
            None
            if outdated and os.path.getmtime(unit.output) > os.path.getmtime(path) + _SECONDS_APART
            else path
        )

    def _read(self, workers: Workers, progress: Progress) -> Iterator[tuple[str, TimeTrace]]:
        # Units that were told to write one file have overwritten each other's.
        owners: defaultdict[str, list[str]] = defaultdict(list)
        for output, path in self._traces.items():
            owners[path].append(output)
        paths = [path for path, outputs in owners.items() if len(outputs) == 1]
        self.unread += [
            FileError(path, f"{len(outputs):,} units write their trace to it")
            for path, outputs in owners.items()
            if len(outputs) > 1
        ]
        jobs = [paths[at : at + _TRACES_PER_JOB] for at in range(0, len(paths), _TRACES_PER_JOB)]
        results = workers.map(read_traces, jobs) if len(jobs) > 2 else map(read_traces, jobs)
        for done, (job, traces) in enumerate(zip(jobs, results, strict=True)):
            progress("Reading time traces", done * _TRACES_PER_JOB, len(paths))
            for path, trace in zip(job, traces, strict=True):
                if isinstance(trace, TimeTrace):
                    yield owners[path][0], trace
                elif path in self._given and len(self._given) == 1:
                    raise trace
                else:
                    self.unread.append(trace)

    def _by_key(self, trace: TimeTrace, folder: str) -> dict[str, float]:
        """A header that is no file of the graph counts for the one that brought it in."""
        seconds: defaultdict[str, float] = defaultdict(float)
        owners: list[tuple[str | None, bool]] = []  # The key, and whether its includes are unknown.
        for name, includer, microseconds in trace.headers:
            key, closed = owners[includer] if includer >= 0 else (None, False)
            path = self._real(folder, name)
            if own := self._files.keys.get(path):
                key, closed = own, False
            elif not closed and (own := self._files.unread(name) or self._files.unread(path)):
                key, closed = own, True
            owners.append((key, closed))
            if key:
                seconds[key] += microseconds / 1e6
        return dict(seconds)


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _likeliest(trace: str, outputs: set[str]) -> str | None:
    """The one object whose folders end as those of a trace that was moved."""

    def likeness(output: str) -> int:
        pairs = zip(*(reversed(parent(path).split("/")) for path in (trace, output)), strict=False)
        return len([*takewhile(lambda pair: pair[0] == pair[1], pairs)])

    best = max(map(likeness, outputs), default=0)
    likeliest = [output for output in outputs if likeness(output) == best]
    return likeliest[0] if len(likeliest) == 1 else None
