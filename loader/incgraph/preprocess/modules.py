"""Ties each `import` of a named module to the source that provides it."""

from collections import defaultdict

from incgraph.preprocess.includes import FoundIn, Module, TakenInclude, UnitsByIncludes
from incgraph.preprocess.search import UnitBits, Unresolved


def link_modules(taken: UnitsByIncludes) -> None:
    """Leaves no `Module` in `taken`. An importer is rebuilt with the interface, and takes its steps."""
    groups = [steps for steps in taken if any(type(step.included) is Module for step in steps)]
    lines: defaultdict[TakenInclude, UnitBits] = defaultdict(int)
    for steps in groups:
        units = taken.pop(steps)
        for step in steps:
            lines[step] |= units
    providers: defaultdict[str, dict[str, UnitBits]] = defaultdict(dict)
    for step, units in lines.items():
        if isinstance(step.included, Module) and _provides(step.included):
            known = providers[step.included.name]
            known[step.includer] = known.get(step.includer, 0) | units
    needs: list[tuple[UnitBits, UnitBits]] = []  # Who imports, and the interface's units.
    for step, units in lines.items():
        if not isinstance(module := step.included, Module):
            taken[step,] |= units
        elif not _provides(module):
            spelled = step._replace(spelling=f"<{module.name}>", origin=FoundIn.NAMED)
            for source, theirs in providers[module.name].items():
                taken[spelled._replace(included=source),] |= units
                needs.append((units, theirs))
            if not providers[module.name]:
                absent = Unresolved(module.name, quoted=False, module=True)
                taken[spelled._replace(included=absent),] |= units
    inherited: dict[UnitBits, UnitBits] = {}
    for steps, units in taken.items() if needs else ():
        if units not in inherited:
            inherited[units] = _with_importers(units, needs)
        taken[steps] = inherited[units]


def _provides(module: Module) -> bool:
    """`module m;` imports its interface, while `module m:part;` is the part."""
    return module.role == "export_module" or (module.role == "module" and ":" in module.name)


def _with_importers(units: UnitBits, needs: list[tuple[UnitBits, UnitBits]]) -> UnitBits:
    before = 0
    while units != before:
        before = units
        for importers, interface in needs:
            if units & interface:
                units |= importers
    return units
