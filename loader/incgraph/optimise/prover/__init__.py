"""Answers one question: does this translation unit give the same code with these files replaced?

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

The names below are the whole interface. Behind them, `comparing` holds the rules for "the same", `queue` runs
compiles and caches them, `compiling` makes one compile, and `assembly` compares generated code. `streams`
has the one rule that looks at other units.
"""

from incgraph.optimise.prover.command import why_not_comparable
from incgraph.optimise.prover.comparing import (
    CodeComparison,
    Conclusion,
    OutOfTime,
    PendingComparison,
    Prover,
)
from incgraph.optimise.prover.compiling import UnitVersion
from incgraph.optimise.prover.diagnostics import Diagnostic
from incgraph.optimise.prover.originals import OriginalContents
from incgraph.optimise.prover.queue import CompileCounts

__all__ = [
    "CodeComparison",
    "CompileCounts",
    "Conclusion",
    "Diagnostic",
    "OriginalContents",
    "OutOfTime",
    "PendingComparison",
    "Prover",
    "UnitVersion",
    "why_not_comparable",
]
