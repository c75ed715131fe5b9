"""Ties each `import` of a named module to the source that provides it."""

from collections import defaultdict

from incgraph.readers.code.compiler.steps import Module, Origin, Step, Taken
from incgraph.readers.code.resolve.places import Units, Unresolved


def link_modules(taken: Taken) -> None:
    """Leaves no `Module` in `taken`. An importer is rebuilt with the interface, and takes its steps."""
    groups = [steps for steps in taken if any(type(step.included) is Module for step in steps)]
    lines: defaultdict[Step, Units] = defaultdict(int)
    for steps in groups:
        units = taken.pop(steps)
        for step in steps:
            lines[step] |= units
    providers: defaultdict[str, dict[str, Units]] = defaultdict(dict)
    for step, units in lines.items():
        if isinstance(step.included, Module) and _provides(step.included):
            known = providers[step.included.name]
            known[step.includer] = known.get(step.includer, 0) | units
    needs: list[tuple[Units, Units]] = []  # Who imports, and the interface's units.
    for step, units in lines.items():
        if not isinstance(module := step.included, Module):
            taken[step,] |= units
        elif not _provides(module):
            spelled = step._replace(spelling=f"<{module.name}>", origin=Origin.NAMED)
            for source, theirs in providers[module.name].items():
                taken[spelled._replace(included=source),] |= units
                needs.append((units, theirs))
            if not providers[module.name]:
                absent = Unresolved(module.name, quoted=False, module=True)
                taken[spelled._replace(included=absent),] |= units
    inherited: dict[Units, Units] = {}
    for steps, units in taken.items() if needs else ():
        if units not in inherited:
            inherited[units] = _with_importers(units, needs)
        taken[steps] = inherited[units]


def _provides(module: Module) -> bool:
    """`module m;` imports its interface, while `module m:part;` is the part."""
    return module.role == "export_module" or (module.role == "module" and ":" in module.name)


def _with_importers(units: Units, needs: list[tuple[Units, Units]]) -> Units:
    before = 0
    while units != before:
        before = units
        for importers, interface in needs:
            if units & interface:
                units |= importers
    return units
