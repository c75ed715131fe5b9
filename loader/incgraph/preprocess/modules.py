"""Ties each `import` of a C++20 named module to the source that provides the module.

A unit on its own shows only names: `import app;` in main.cpp, `export module app;` in app.cppm. Once all
units are traced, the names are matched, and the import becomes an include of app.cppm by main.cpp.

An importer is rebuilt whenever the module's interface is. So main.cpp's unit also inherits every include that
app.cppm's unit takes, and those of the modules that it imports in turn.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from incgraph.preprocess.includes import FoundIn, Module, TakenInclude, UnitsByIncludes
from incgraph.preprocess.search import UnitBits, Unresolved


class _ModuleDependency(NamedTuple):
    importers: UnitBits
    providers: UnitBits


def link_modules(taken: UnitsByIncludes) -> bool:
    """Replaces each `Module` in `taken`, a `defaultdict`, by the sources that provide it or as unresolved.

    Returns whether there was any.
    """
    lines = _pop_groups_with_modules(taken)
    providers = _providers_by_module(lines)
    dependencies: list[_ModuleDependency] = []
    for include, units in lines.items():
        module = include.included
        if not isinstance(module, Module):
            taken[include,] |= units
        elif not _provides(module):
            as_include = include._replace(spelling=f"<{module.name}>", origin=FoundIn.NAMED)
            for source, providing_units in providers[module.name].items():
                taken[as_include._replace(included=source),] |= units
                dependencies.append(_ModuleDependency(units, providing_units))
            if not providers[module.name]:
                absent = Unresolved(module.name, quoted=False, module=True)
                taken[as_include._replace(included=absent),] |= units
    if dependencies:
        widened = {units: _with_importers(units, dependencies) for units in set(taken.values())}
        for group, units in taken.items():
            taken[group] = widened[units]
    return bool(lines)


def _pop_groups_with_modules(taken: UnitsByIncludes) -> dict[TakenInclude, UnitBits]:
    """Takes the groups that name a module out of `taken`, and returns their includes one by one."""
    groups = [group for group in taken if any(type(include.included) is Module for include in group)]
    lines: defaultdict[TakenInclude, UnitBits] = defaultdict(int)
    for group in groups:
        units = taken.pop(group)
        for include in group:
            lines[include] |= units
    return lines


def _providers_by_module(lines: Mapping[TakenInclude, UnitBits]) -> defaultdict[str, dict[str, UnitBits]]:
    """For each module's name, the sources that provide it, each with its units."""
    providers: defaultdict[str, dict[str, UnitBits]] = defaultdict(dict)
    for include, units in lines.items():
        if isinstance(include.included, Module) and _provides(include.included):
            sources = providers[include.included.name]
            sources[include.includer] = sources.get(include.includer, 0) | units
    return providers


def _provides(module: Module) -> bool:
    """`export module m;` and `module m:part;` provide what they name. A plain `module m;` imports it."""
    return module.role == "export_module" or (module.role == "module" and ":" in module.name)


def _with_importers(units: UnitBits, dependencies: list[_ModuleDependency]) -> UnitBits:
    """`units`, and every unit that imports one of them, directly or transitively."""
    before = 0
    while units != before:
        before = units
        for importers, providers in dependencies:
            if units & providers:
                units |= importers
    return units
