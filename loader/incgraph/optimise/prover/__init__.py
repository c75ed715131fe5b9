"""Asks the build's own compiler whether a change leaves the program the same.

`GroupProver` does so for sources that are compiled together, or with a header forced in: see `groups`.
`Prover` says whether a translation unit gives the same code with some files replaced.

It runs the unit's own compiler, GCC or Clang, on both versions, and writes nothing in the checkout or the
build folder. It knows nothing of why the files were replaced.

    def version(replaced):
        [trace] = tracer.trace([unit], replaced)
        return UnitVersion(unit, frozenset(trace.files), replaced)

    with Prover(project, OriginalContents(command="split"), jobs=4) as prover:
        pending = prover.compare(version({}), version({"/project/log.h": b"..."}))  # Starts both compiles.
        comparison = pending()  # Waits for them.
        if comparison.conclusion is not Conclusion.SAME:
            print(comparison.reason)

To use all cores, start the comparisons of all units before waiting for the first. Results are kept on disk,
so a version that has been compiled once, in any run, is not compiled again.

The names below are the whole interface. Behind them, `comparing` holds the rules for "the same", `compiling`
makes one compile, `pool` runs compiles and caches them, and `assembly` compares generated code. `streams` has
the one rule that looks at other units, and `sections` is for text that moves between files.
"""

from incgraph.optimise.prover.command import why_not_comparable
from incgraph.optimise.prover.comparing import CodeComparison, Conclusion, PendingComparison, Prover
from incgraph.optimise.prover.compiling import UnitVersion
from incgraph.optimise.prover.diagnostics import Diagnostic
from incgraph.optimise.prover.groups.blame import defined_in_both
from incgraph.optimise.prover.groups.command import is_optimised, own_flags
from incgraph.optimise.prover.groups.comparing import shared_variable
from incgraph.optimise.prover.groups.linking import LinkModel, MergedObject
from incgraph.optimise.prover.groups.model import Compiled, ForcedHeader, Group, Level, Mismatch, Source
from incgraph.optimise.prover.groups.prover import GroupProver
from incgraph.optimise.prover.originals import OriginalContents
from incgraph.optimise.prover.pool import CompileCounts, OutOfTime
from incgraph.optimise.prover.sections import Surroundings, section_start, without_sections

__all__ = [
    "CodeComparison",
    "CompileCounts",
    "Compiled",
    "Conclusion",
    "Diagnostic",
    "ForcedHeader",
    "Group",
    "GroupProver",
    "Level",
    "LinkModel",
    "MergedObject",
    "Mismatch",
    "OriginalContents",
    "OutOfTime",
    "PendingComparison",
    "Prover",
    "Source",
    "Surroundings",
    "UnitVersion",
    "defined_in_both",
    "is_optimised",
    "own_flags",
    "section_start",
    "shared_variable",
    "why_not_comparable",
    "without_sections",
]
