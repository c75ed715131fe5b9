"""The build with NDEBUG flipped: a release build with its assertions on, or a debug build with them off.

People load one configuration, and the code in an `assert` needs headers too.
"""

import re
from functools import cache, cached_property

from incgraph.build.flags import GNU, parse, unwrapped, wrapped
from incgraph.build.units import TranslationUnit
from incgraph.optimise.editing.build import EditableBuild, PatchedTree
from incgraph.optimise.prover import why_not_comparable
from incgraph.preprocess.tracer import UnitIncludes

_NAMED_ERROR = re.compile(r"^-Werror[=-]")


class FlippedBuild:
    """Has a flipped twin of each unit, under the same number. It makes and traces them when first asked."""

    def __init__(self, build: EditableBuild) -> None:
        self._build = build
        self.unit = cache(lambda number: _flipped(build.units[number]))
        self._names_ndebug = cache(lambda path: b"NDEBUG" in build.originals.read(path))

    def description(self, number: int) -> str:
        return "without NDEBUG" if _defines_ndebug(self._build.units[number]) else "with NDEBUG"

    def may_differ(self, number: int, *traces: UnitIncludes) -> bool:
        """Whether flipping can change what the unit's command makes of the files in `traces`.

        It cannot if none of them names NDEBUG, and no other macro of the command does.
        """
        unit = self._build.units[number]
        if why_not_comparable(unit):
            return False  # The unit itself blocks its cuts.
        if any("NDEBUG" in macro.partition(" ")[2] for macro in unit.flags.macros):
            return True
        return any(trace.failure or any(map(self._names_ndebug, trace.files)) for trace in traces)

    @cached_property
    def _unpatched_traces(self) -> dict[int, UnitIncludes]:
        """What the twins include before any edit, for those that may differ from their units."""
        build = self._build
        traces = build.unpatched.traces
        numbers = [number for number, trace in enumerate(traces) if self.may_differ(number, trace)]
        flipped = dict(zip(numbers, build.tracer.trace(list(map(self.unit, numbers)), {}), strict=True))
        for number, trace in flipped.items():
            if trace.failure:  # It could not be followed, so its files are guessed.
                trace.files.update(traces[number].files)
                trace.files.update(build.by_name.transitive_includes(build.units[number].source))
        return flipped

    def units_reading(self, tree: PatchedTree, paths: set[str]) -> list[int]:
        """Returns the twins that read any of `paths` and may differ. Some read what their units do not."""
        numbers = {number for number, trace in self._unpatched_traces.items() if paths & trace.files}
        for number in tree.units_reading(paths):
            if self.may_differ(number, self._build.unpatched.traces[number], tree.traces[number]):
                numbers.add(number)
        return sorted(numbers)


def _defines_ndebug(unit: TranslationUnit) -> bool:
    return any(macro.partition(" ")[0] == "NDEBUG" for macro in unit.flags.macros)


def _flipped(unit: TranslationUnit) -> TranslationUnit:
    """It also drops `-Werror`, or a variable that only an `assert` uses would keep the twin from compiling.

    The prover rejects a new warning all the same. `-Werror=NAME` also turns its warning on, so it
    becomes `-WNAME`.
    """
    arguments = [_NAMED_ERROR.sub("-W", argument) for argument in unit.arguments if argument != "-Werror"]
    end = arguments.index("--") if "--" in arguments else len(arguments)
    option = "-UNDEBUG" if _defines_ndebug(unit) else "-DNDEBUG"
    # The last word on a macro wins, and what a wrapper such as `-Wp,` hands on comes after all else.
    wrappers = [wrapper for wrapper, argument in unwrapped(arguments) if wrapper and "NDEBUG" in argument]
    arguments[end:end] = wrapped(wrappers[-1] if wrappers else "", option)
    flags, _ = parse(arguments, GNU, file=unit.path)
    return unit._replace(arguments=arguments, flags=unit.flags._replace(macros=flags.macros))
