"""Reduces a build's steps to what the graph keeps: which unit, target or input sets off which other."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from incgraph.build.system import Binary, BuildPlan, CompiledObject, TestCommand
from incgraph.facts import storable
from incgraph.facts.targets import Feeds, Input, Part, Target, TargetFact, Test
from incgraph.files.project import Project
from incgraph.readers.code.targets.graph_files import GraphFiles
from incgraph.readers.code.targets.templates import made_from

Thing = tuple[Part, str]


class Flow:
    def __init__(
        self, plan: BuildPlan, units: Mapping[str, CompiledObject], project: Project, files: GraphFiles
    ) -> None:
        """`units` go by their objects."""
        self._plan, self._units, self._project, self._files = plan, units, project, files
        self._makers: defaultdict[str, list[int]] = defaultdict(list)
        self._takers: defaultdict[str, list[int]] = defaultdict(list)
        self._things: dict[int, Thing] = {}  # The steps at which a walk ends.
        self._made: set[str] = set()
        self._beyond: dict[tuple[int, ...], set[Thing]] = {}
        self._tests: defaultdict[str, set[Thing]] = defaultdict(set)
        names = _names([step.binary for step in plan.steps if step.binary])
        for number, step in enumerate(plan.steps):
            for path in step.outputs:
                self._makers[path].append(number)
            for path in step.inputs:
                self._takers[path].append(number)
            if step.binary:
                self._things[number] = Part.TARGET, storable(names[step.binary])
            elif step.outputs[0] in units:
                self._things[number] = self._unit(step.outputs[0])
            if not step.alias:
                self._made.update(step.outputs)

    def facts(self, folder: str, tests: Sequence[TestCommand]) -> Iterator[TargetFact]:
        yield from self._add_tests(tests)
        yield from self._targets()
        steps = self._plan.steps
        for number, thing in self._things.items():
            yield from _feeds(thing, self._set_off_by(steps[number].outputs))
        for path in self._units.keys() - self._made:
            yield from _feeds(self._unit(path), self._set_off_by([path]))
        yield from self._inputs(folder)

    def _unit(self, path: str) -> Thing:
        return Part.UNIT, self._project.show(self._units[path].output)

    def _add_tests(self, tests: Sequence[TestCommand]) -> Iterator[Test]:
        loads = {path: step.loads for step in self._plan.steps if step.loads for path in step.outputs}
        for test in tests:
            yield Test(storable(test.name), test.runner, test.pattern and storable(test.pattern))
            for path in test.paths:
                if path in self._made or (self._project.holds(path) and os.path.isfile(path)):
                    for needed in (path, *loads.get(path, ())):
                        self._tests[needed].add((Part.TEST, storable(test.name)))

    def _targets(self) -> Iterator[Target]:
        steps = self._plan.steps

        def needs(number: int) -> Iterable[int]:
            return self._steps(self._makers, [*steps[number].inputs, *steps[number].after])

        built = _closure(self._steps(self._makers, self._plan.defaults), needs)
        targets: dict[str, Target] = {}
        for number, (_, name) in self._things.items():
            default = number in built or not self._plan.defaults
            if (binary := steps[number].binary) and not (name in targets and targets[name].default):
                targets[name] = Target(
                    name, binary.type, self._project.show(steps[number].outputs[0]), default
                )
        yield from targets.values()

    def _inputs(self, folder: str) -> Iterator[TargetFact]:
        configuring = set(self._plan.configured_from) - self._made
        unmade = [path for path, key in self._files.keys.items() if key and path not in self._made]
        configured: defaultdict[str, list[str]] = defaultdict(list)
        for template, path in made_from(sorted(configuring), folder, unmade):
            configured[template].append(path)
        compiled: defaultdict[str, set[Thing]] = defaultdict(set)
        for path, unit in self._units.items():
            compiled[unit.source].add(self._unit(path))
        for path in sorted({*self._takers, *self._tests, *configuring} - self._made - self._units.keys()):
            affected = self._set_off_by([path], made=False) | self._set_off_by(configured.get(path, []))
            real = path if path in compiled else os.path.realpath(path)
            affected -= compiled.get(real, set())
            if (affected or path in configuring) and os.path.isfile(real):
                name = self._project.show(real)
                yield Input(name, path in configuring and path not in configured)
                yield from _feeds((Part.INPUT, name), affected)

    def _set_off_by(self, paths: Sequence[str], made: bool = True) -> set[Thing]:
        """What follows first from a change to `paths`, past the steps that are no unit and no target."""
        takers = tuple(self._steps(self._takers, paths))
        if takers not in self._beyond:  # A target's objects share the answer.
            steps, things = self._plan.steps, self._things
            reached = _closure(
                takers, lambda at: () if at in things else self._steps(self._takers, steps[at].outputs)
            )
            between = [steps[at] for at in reached if at not in things and not steps[at].alias]
            self._beyond[takers] = {things[at] for at in reached if at in things} | self._at(
                [path for step in between for path in step.outputs], made=True
            )
        return self._beyond[takers] | self._at(paths, made)

    def _at(self, paths: Sequence[str], made: bool) -> set[Thing]:
        """The tests that name these files and, if the build makes them, the files themselves."""
        keys = filter(None, map(self._files.generated, paths if made else ()))
        tests = {test for path in paths for test in self._tests.get(path, ())}
        return tests | {(Part.FILE, key) for key in keys}

    @staticmethod
    def _steps(by_path: Mapping[str, list[int]], paths: Iterable[str]) -> list[int]:
        return [number for path in paths for number in by_path.get(path, ())]


def _feeds(origin: Thing, affected: set[Thing]) -> Iterator[Feeds]:
    return (Feeds(*origin, *each) for each in sorted(affected) if each != origin)


def _closure(starts: Iterable[int], onward: Callable[[int], Iterable[int]]) -> set[int]:
    pending = [*(seen := set(starts))]
    while pending:
        pending += (fresh := set(onward(pending.pop())) - seen)
        seen |= fresh
    return seen


def _names(binaries: Collection[Binary]) -> dict[Binary, str]:
    """Namesakes get their folder and then their type, as `meson compile` takes them."""
    names = {binary: binary.name for binary in binaries}
    longer: list[Callable[[Binary], str]] = [
        lambda binary: os.path.join(binary.folder, binary.name),
        lambda binary: f"{names[binary]}:{binary.type.replace(' ', '_')}",
    ]
    for lengthened in longer:
        rivals = Counter(names.values())
        names |= {binary: lengthened(binary) for binary, name in names.items() if rivals[name] > 1}
    return names
