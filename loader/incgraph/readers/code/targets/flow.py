"""Reduces a build's steps to what the graph keeps: what has to be made or run again when something changes.

A build plan has steps of every kind, joined by the files that one writes and another reads. The graph keeps
only translation units, targets, tests, generated files and the build's inputs, called its *parts*. A step
that is none of those, such as a code generator or a copy, is bridged: if `schema.proto` is read by a step
that writes `schema.pb.h`, the input feeds that file directly.

Each `Feeds` fact leads only to the *nearest* parts. A unit feeds its library, and the library feeds the
program that links it. Queries follow the chain from there.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from incgraph.build.system import Binary, BuildPlan, CompiledObject, TestCommand
from incgraph.closure import closure
from incgraph.facts import storable
from incgraph.facts.targets import Feeds, Input, Part, Target, TargetFact, Test
from incgraph.files.project import Project
from incgraph.readers.code.targets.graph_files import GraphFiles
from incgraph.readers.code.targets.needs import NeedsFinder
from incgraph.readers.code.targets.templates import made_from

NamedPart = tuple[Part, str]  # The kind of a part, and its name.


class BuildFlow:
    """Makes the targets, tests, inputs and `Feeds` of one build folder. Steps go by their index."""

    def __init__(
        self, plan: BuildPlan, units: Mapping[str, CompiledObject], project: Project, files: GraphFiles
    ) -> None:
        """`units` go by the paths of their objects."""
        self._plan = plan
        self._units = units
        self._project = project
        self._files = files
        self._writers: defaultdict[str, list[int]] = defaultdict(list)  # The steps that write each path.
        self._readers: defaultdict[str, list[int]] = defaultdict(list)
        self._built = plan.built()
        self._part_of_step: dict[int, NamedPart] = {}  # For the steps that compile a unit or link a target.
        self._tests_needing: defaultdict[str, set[NamedPart]] = defaultdict(set)  # By path.
        self._parts_after: dict[tuple[int, ...], set[NamedPart]] = {}  # A cache for `_nearest_parts`.

        names = _target_names([step.binary for step in plan.steps if step.binary])
        for number, step in enumerate(plan.steps):
            for path in step.outputs:
                self._writers[path].append(number)
            for path in step.inputs:
                self._readers[path].append(number)
            if step.binary:
                self._part_of_step[number] = Part.TARGET, storable(names[step.binary])
            elif step.outputs[0] in units:
                self._part_of_step[number] = self._unit_part(step.outputs[0])

    def facts(self, folder: str, tests: Sequence[TestCommand]) -> Iterator[TargetFact]:
        """All the facts for the build in `folder`, which has these `tests`."""
        yield from self._add_tests(folder, tests)
        yield from self._targets()
        for number, part in self._part_of_step.items():
            yield from _feeds(part, self._affected_by(self._plan.steps[number].outputs))
        # A plan that was not read from ninja's files may have no step for a unit.
        for path in self._units.keys() - self._built:
            yield from _feeds(self._unit_part(path), self._affected_by([path]))
        yield from self._inputs(folder)

    def _unit_part(self, object_path: str) -> NamedPart:
        return Part.UNIT, self._project.show(self._units[object_path].output)

    def _add_tests(self, folder: str, tests: Sequence[TestCommand]) -> Iterator[TargetFact]:
        """Yields the tests, and notes the files that each needs."""
        finder = NeedsFinder(self._plan, folder, self._project)
        for test in tests:
            name, needs = storable(test.name), finder.of(test)
            yield Test(name, test.runner, test.pattern and storable(test.pattern), tuple(needs.folders))
            for setup in test.setup_tests:
                yield Feeds(Part.TEST, storable(setup), Part.TEST, name)
            for path in needs.files:
                self._tests_needing[path].add((Part.TEST, name))

    def _targets(self) -> Iterator[Target]:
        """One `Target` for each name. If several steps link it, one in the default build is preferred."""
        steps = self._plan.steps

        def prerequisites(number: int) -> Iterable[int]:
            return _steps_for(self._writers, [*steps[number].inputs, *steps[number].after])

        run_by_default = closure(_steps_for(self._writers, self._plan.defaults), prerequisites)
        targets: dict[str, Target] = {}
        for number, (_, name) in self._part_of_step.items():
            step = steps[number]
            if not step.binary or (name in targets and targets[name].default):
                continue
            is_default = number in run_by_default or not self._plan.defaults
            targets[name] = Target(name, step.binary.type, self._project.show(step.outputs[0]), is_default)
        yield from targets.values()

    def _inputs(self, folder: str) -> Iterator[TargetFact]:
        """The files that the build reads and does not write, each with what it feeds.

        That a source feeds its own units is left out, since the include graph says so already.
        """
        configuring = self._plan.build_files()
        not_built = [path for path, key in self._files.keys.items() if key and path not in self._built]
        made_from_template: defaultdict[str, list[str]] = defaultdict(list)
        for template, path in made_from(sorted(configuring), folder, not_built):
            made_from_template[template].append(path)
        units_of_source: defaultdict[str, set[NamedPart]] = defaultdict(set)
        for path, unit in self._units.items():
            units_of_source[unit.source].add(self._unit_part(path))

        read = {*self._readers, *self._tests_needing, *configuring}
        for path in sorted(read - self._built - self._units.keys()):
            affected = self._affected_by([path], are_generated=False)
            affected |= self._affected_by(made_from_template.get(path, []))
            real = path if path in units_of_source else os.path.realpath(path)
            affected -= units_of_source.get(real, set())
            if (affected or path in configuring) and os.path.isfile(real):
                name = self._project.show(real)
                # A template whose output is known changes only that, and not the build's commands.
                yield Input(name, configures=path in configuring and path not in made_from_template)
                yield from _feeds((Part.INPUT, name), affected)

    def _affected_by(self, paths: Sequence[str], *, are_generated: bool = True) -> set[NamedPart]:
        """The nearest parts that a change to `paths` affects. Generated files count as parts themselves."""
        affected = self._nearest_parts(tuple(_steps_for(self._readers, paths))) | self._tests_of(paths)
        if are_generated:
            affected |= self._graph_files(paths)
        return affected

    def _nearest_parts(self, starts: tuple[int, ...]) -> set[NamedPart]:
        """The parts that running the steps `starts` affects, going no further than a unit or a target."""
        if starts in self._parts_after:  # All the objects of one target ask the same.
            return self._parts_after[starts]
        steps = self._plan.steps

        def following(number: int) -> Iterable[int]:
            if number in self._part_of_step:
                return ()
            return _steps_for(self._readers, steps[number].outputs)

        parts = set()
        written_on_the_way: list[str] = []
        for number in closure(starts, following):
            if number in self._part_of_step:
                parts.add(self._part_of_step[number])
            elif not steps[number].alias:
                written_on_the_way += steps[number].outputs
        parts |= self._tests_of(written_on_the_way) | self._graph_files(written_on_the_way)
        self._parts_after[starts] = parts
        return parts

    def _tests_of(self, paths: Sequence[str]) -> set[NamedPart]:
        return {test for path in paths for test in self._tests_needing.get(path, ())}

    def _graph_files(self, generated: Sequence[str]) -> set[NamedPart]:
        return {(Part.FILE, key) for path in generated if (key := self._files.generated(path))}


def _steps_for(steps_by_path: Mapping[str, list[int]], paths: Iterable[str]) -> list[int]:
    return [number for path in paths for number in steps_by_path.get(path, ())]


def _feeds(origin: NamedPart, affected: set[NamedPart]) -> Iterator[Feeds]:
    return (Feeds(*origin, *each) for each in sorted(affected) if each != origin)


def _target_names(binaries: Collection[Binary]) -> dict[Binary, str]:
    """A name for each binary that no other has, in the form that `meson compile` takes.

    Binaries that share a name get their folder in front, and if that is not enough, their type behind, as in
    `lib/z:static_library`.
    """
    names = {binary: binary.name for binary in binaries}
    for binary in _sharing_a_name(names):
        names[binary] = os.path.join(binary.folder, binary.name)
    for binary in _sharing_a_name(names):
        names[binary] += ":" + binary.type.replace(" ", "_")
    return names


def _sharing_a_name(names: dict[Binary, str]) -> list[Binary]:
    counts = Counter(names.values())
    return [binary for binary, name in names.items() if counts[name] > 1]
