"""Gives each translation unit its recorded compile time, and each header its own part of that.

Ninja's log has the time of each object. A trace from Clang's `-ftime-trace` also has the time spent in each
header. Both are looked for where the build writes them, and the user may name others, which then have to be
matched with their units.
"""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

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
    """Collects the logs and traces of a load, and makes a `Timing` for each unit that they cover."""

    def __init__(
        self, units: Mapping[str, CompiledObject], project: Project, files: GraphFiles, locate: Locator
    ) -> None:
        """`units` go by the paths of their objects. Their traces are looked for at once."""
        self.unread: list[FileError] = []  # The traces that could not be used.
        self._units = units
        self._project = project
        self._files = files
        self._locate = locate
        self._logged: dict[str, float] = {}  # By object, the seconds in ninja's log.
        # By object, the path of its trace.
        self._traces = {path: trace for path, unit in units.items() if (trace := self._find_trace(unit))}
        self._given: set[str] = set()  # The traces that the user named.
        self._unmatched: list[str] = []  # The files that the user named and that fit no unit.
        self._real_path = cache(lambda folder, name: os.path.realpath(locate.joined(folder, name)))

    def add_log(self, path: str, folders: Sequence[str]) -> bool:
        """Read a log of ninja's, which ran in one of `folders`. Returns whether it names any of the units."""
        logged = read_log(path)
        for folder in folders:
            outputs = {self._locate(folder, name): seconds for name, seconds in logged.items()}
            if ours := {output: outputs[output] for output in outputs if output in self._units}:
                self._logged |= ours
                return True
        return False

    def add_given(self, paths: Sequence[str]) -> None:
        """Add the logs and traces that the user named. It is an error if none of them fits a unit."""
        input_tracker.files(paths)
        if not paths:
            return
        folders = list(dict.fromkeys(unit.directory for unit in self._units.values()))
        # The trace of `a.cpp` may be called after its object, or be `a.cpp.json` or `a.json`.
        objects_by_name: defaultdict[str, set[str]] = defaultdict(set)
        for output, unit in self._units.items():
            source = os.path.basename(unit.source)
            for name in (_stem(output), source, _stem(source)):
                objects_by_name[name].add(output)

        already_found = set(self._traces.values())
        for path in paths:
            if not is_trace(path):
                if not self.add_log(path, [parent(path), *folders]):
                    self._unmatched.append(path)
            elif path in already_found:
                self._given.add(path)
            elif owner := _likeliest_object(path, objects_by_name[_stem(path)]):
                self._traces[owner] = path
                self._given.add(path)
            else:
                self._unmatched.append(path)
        if len(self._unmatched) == len(paths):
            cause = "it holds the time of no unit of this build, or could be that of several"
            raise FileError(paths[0], cause)

    def facts(self, workers: Workers, progress: Progress) -> Iterator[Timing | Note]:
        """The timings, and notes on them. For a unit with both, the log's total beats the trace's."""
        traced = set()
        for output, trace in self._read_traces(workers, progress):
            unit = self._units[output]
            traced.add(output)
            seconds = self._logged.get(output, trace.seconds)
            yield Timing(
                self._project.show(unit.output), seconds, self._seconds_by_file(trace, unit.directory)
            )
        for output, seconds in self._logged.items():
            if output not in traced:
                yield Timing(self._project.show(self._units[output].output), seconds)
        if timed := len(traced | self._logged.keys()):
            traces = f", and each header's for {len(traced):,}" if traced else ""
            yield Note(
                f"Read the compile time of {timed:,} of {counted(len(self._units), 'object')}{traces}."
            )
        if self._unmatched:
            yield Note(
                f"Left out {counted(len(self._unmatched), 'file')} of times that fit no unit, or several, "
                f"such as {self._project.show(self._unmatched[0])}."
            )

    def _find_trace(self, unit: CompiledObject) -> str | None:
        """The path of the trace that Clang wrote for `unit`, or None if there is none that is up to date."""
        flags = [argument.removeprefix("/clang:") for argument in unit.arguments if _FLAG in argument]
        path = os.path.splitext(unit.output)[0] + ".json"
        for flag in flags:
            if flag.startswith(_FLAG + "="):  # It names a file or a folder.
                named = self._locate(unit.directory, flag.partition("=")[2])
                path = f"{named}/{_stem(unit.output)}.json" if os.path.isdir(named) else named
        input_tracker.file(path)
        if not (os.path.isfile(path) and is_trace(path)):
            return None
        if flags or not os.path.isfile(unit.output):
            return path
        # The command lacks the flag, so the trace may be left over from an earlier build.
        rebuilt_since = os.path.getmtime(unit.output) > os.path.getmtime(path) + _SECONDS_APART
        return None if rebuilt_since else path

    def _read_traces(self, workers: Workers, progress: Progress) -> Iterator[tuple[str, TimeTrace]]:
        """Each object with its trace. A bad trace goes into `unread`, unless it is the only one that was
        named.
        """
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

    def _seconds_by_file(self, trace: TimeTrace, folder: str) -> dict[str, float]:
        """The seconds that one unit spent in each file of the graph, by key.

        A header that is no file of the graph is charged to the one that brought it in. So the node `vector`
        gets the time of all the library's headers behind it, even of one such as `new` that has a node of its
        own because the project also includes it.
        """
        seconds: defaultdict[str, float] = defaultdict(float)
        # For each header so far, the key that it was charged to, and whether that is an unresolved name.
        charged: list[tuple[str | None, bool]] = []
        for name, includer, microseconds in trace.headers:
            key, behind_unresolved = charged[includer] if includer >= 0 else (None, False)
            path = self._real_path(folder, name)
            if file_key := self._files.keys.get(path):
                key, behind_unresolved = file_key, False
            elif not behind_unresolved:
                name_key = self._files.unresolved(name) or self._files.unresolved(path)
                if name_key:
                    key, behind_unresolved = name_key, True
            charged.append((key, behind_unresolved))
            if key:
                seconds[key] += microseconds / 1e6
        return dict(seconds)


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _likeliest_object(trace: str, objects: set[str]) -> str | None:
    """For a trace that was moved, the one of `objects` whose folders end most like its own. None on a tie."""
    trace_folders = parent(trace).split("/")[::-1]

    def shared_folders(path: str) -> int:
        count = 0
        for of_trace, of_object in zip(trace_folders, reversed(parent(path).split("/")), strict=False):
            if of_trace != of_object:
                break
            count += 1
        return count

    most = max(map(shared_folders, objects), default=0)
    likeliest = [path for path in objects if shared_folders(path) == most]
    return likeliest[0] if len(likeliest) == 1 else None
