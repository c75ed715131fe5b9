"""Tells which definitions of a macro a computed include may see, in which translation units.

A unit sees the definitions in every file that it reaches, and those of its `-D` options. The order of the
lines is known only within one file, so it helps only if the include's own file defines the macro.
"""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from functools import reduce
from operator import or_

from incgraph.preprocess.macros import Macro
from incgraph.preprocess.scan.definitions import Definitions, well_formed
from incgraph.preprocess.scan.headers import UNFOLLOWED, ScannedHeader
from incgraph.preprocess.scan.possible_macros import Choice, Choices
from incgraph.preprocess.scan.walk import Walk
from incgraph.preprocess.search import EVERY_UNIT, UnitBits

# How many of a macro's definitions before an include are tried for one that is sure to hold.
_LOOK_BACK = 64
_CHILDREN_PER_NODE = 8


class VisibleMacros:
    """The choices for each macro, as far as a walk has come. Call `update` whenever the walk has grown."""

    def __init__(self, walk: Walk, command_line: Mapping[str, UnitBits]) -> None:
        """`command_line` has the units of each `-D`, whose text is as it would follow `#define`."""
        self._walk = walk
        self._definitions = Definitions(walk.scans.of)
        self._command_line: defaultdict[str, list[tuple[str, UnitBits]]] = defaultdict(list)
        for text, units in command_line.items():
            name = text.partition(" ")[0].partition("(")[0]
            self._command_line[name].append((text, units))
        # These hold until the next update.
        self._units_by_file: dict[str, UnitBits] = {}
        self._choices: dict[str, Choices] = {}
        self._defining_files: dict[str, _FilesByUnits] = {}

    def update(self) -> None:
        self._definitions.update()
        self._choices.clear()
        self._defining_files.clear()
        units_by_file = self._units_by_file = {}
        for header in self._walk.headers.all.values():
            if header.via != UNFOLLOWED:
                known = units_by_file.get(header.real)
                # Most files have one header, whose set is then shared and not copied.
                units_by_file[header.real] = known | header.units if known else header.units

    def is_defined_in(self, name: str, header: ScannedHeader) -> bool:
        return header.real in self._definitions.of(name)

    def anywhere(self, name: str) -> Choices:
        """All that `name` may be, wherever in a unit it is used."""
        if name not in self._choices:
            self._choices[name] = self._gather(name)
        return self._choices[name]

    def before_include(self, name: str, header: ScannedHeader, index: int) -> Choices:
        """All that `name` may be at the include with this index, if its own file is sure to define it first.

        That is the last definition which is sure to come before the include, and any conditional one after
        that. Without such a definition the result is empty, and `anywhere` applies.
        """
        scopes = self._walk.scans.of[header.real].scopes
        own = self._definitions.of(name).get(header.real, [])
        earlier = bisect_right(own, index, key=lambda definition: scopes[definition[0]][0])
        found: dict[Macro, UnitBits] = {}
        for number, macro in reversed(own[max(0, earlier - _LOOK_BACK) : earlier]):
            found[macro] = EVERY_UNIT
            first_include, end = scopes[number]
            if index < end:
                if first_include < index:  # An include in between may have defined the macro anew.
                    found = self._in_files(name, header.units, except_in=header.real) | found
                return list(found.items())
        return ()

    def _gather(self, name: str) -> Choices:
        found = self._in_files(name, EVERY_UNIT)
        with_option = 0  # The units whose command defines it.
        for text, units in self._command_line.get(name, ()):
            if macro := well_formed(os.fsencode(text)):
                found[macro] = found.get(macro, 0) | units
                with_option |= units
        # Short definitions come first, so that they are not lost if a long one uses up the budget.
        choices: list[Choice] = [*sorted(found.items(), key=lambda choice: len(choice[0].body))]
        if not found or (name.isupper() and "_" in name):
            return choices
        # Any other name may be a word of a path. `GL` stays a word in the units that see no definition of it.
        # `irq` may do so in any unit without a `-D` for it, as a definition may come later or be undone.
        surely_macro = reduce(or_, found.values()) if name.isupper() else with_option
        return [(None, ~surely_macro), *choices]

    def _in_files(self, name: str, among: UnitBits, except_in: str | None = None) -> dict[Macro, UnitBits]:
        """The definitions in the files that any of these units reaches, with all the units that see each."""
        definitions = self._definitions.of(name)
        if name not in self._defining_files:
            files = [(path, self._units_by_file.get(path, 0)) for path in definitions]
            self._defining_files[name] = _FilesByUnits(files)
        found: dict[Macro, UnitBits] = {}
        for path, units in self._defining_files[name].reached_by(among):
            if path != except_in:
                for _, macro in definitions[path]:
                    found[macro] = found.get(macro, 0) | units
        return found


class _FilesByUnits:
    """Files with the units that reach them, as a tree in which each node has the units of all its files.

    Thousands of files may define one macro while a unit sees only a few, and the tree finds those quickly.
    """

    def __init__(self, files: list[tuple[str, UnitBits]]) -> None:
        self._files = files
        self._units = reduce(or_, (units for _, units in files), 0)
        self._children: list[_FilesByUnits] = []
        if len(files) > _CHILDREN_PER_NODE:
            size = -(-len(files) // _CHILDREN_PER_NODE)
            self._children = [_FilesByUnits(files[at : at + size]) for at in range(0, len(files), size)]

    def reached_by(self, among: UnitBits) -> list[tuple[str, UnitBits]]:
        """The files that any of these units reaches, in order."""
        if not self._children:
            return [(path, units) for path, units in self._files if units & among]
        return [file for child in self._children if child._units & among for file in child.reached_by(among)]
