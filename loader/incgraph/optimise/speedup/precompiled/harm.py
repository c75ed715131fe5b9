"""Finds the includes of a forced header that change a job."""

from bisect import bisect_left
from collections.abc import Sequence

from incgraph.optimise.prover import ForcedHeader, Group, GroupProver


def harmful_includes(prover: GroupProver, job: Group, includes: Sequence[str]) -> dict[str, str]:
    """The includes without which the job is proved, each with what it changes.

    It bisects for the shortest start of the header that fails, drops that start's last line, and goes on.
    """
    kept = list(includes)
    harmful = {}

    def change_by_first(count: int) -> str:
        tried = Group(job.sources, ForcedHeader(tuple(kept[:count])))
        failures = prover.failures([tried])
        return failures[tried][0].reason if failures else ""

    while kept and change_by_first(len(kept)):
        count = bisect_left(range(len(kept)), True, lo=1, key=lambda count: bool(change_by_first(count)))
        harmful[kept[count - 1]] = change_by_first(count)
        del kept[count - 1]
    return harmful
