"""The steps from a stream of facts to a finished graph."""

from collections.abc import Iterable

import numpy as np

from incgraph.facts import Fact
from incgraph.graph.builder.precompiled import with_precompiled
from incgraph.graph.builder.reaches import necessary_reaches
from incgraph.graph.builder.table import FactTable
from incgraph.graph.builder.units import build_units
from incgraph.graph.builder.unity import adopt_members
from incgraph.graph.model import IncludeGraph, unknown_sources
from incgraph.graph.topology import Topology
from incgraph.graph.variants import Variants
from incgraph.progress import Progress, silent

_SEVERAL_RESOLUTIONS = "several-resolutions"


def build(facts: Iterable[Fact], *, strict: bool = False, progress: Progress = silent) -> IncludeGraph:
    """The graph of these facts, with one node for each file and one edge for each pair of files.

    Raises `InputError` if they name no file, and with `strict` also if any input could not be read.
    """
    table = FactTable(facts, strict=strict)
    progress("Counting dependents", 0, None)

    files, final_number = table.files_in_path_order()
    includes = table.merged_includes(final_number)
    adopt_members(files, includes, table.compiled_paths())
    is_source = np.array([bool(file.source) for file in files])

    reaches = necessary_reaches(len(files), includes.edges, table.distinct_reaches(final_number))
    topology = Topology(len(files), includes.edges + reaches)

    unit_facts = table.unit_facts(final_number)
    units, topology = build_units(unit_facts, topology, len(includes.edges), is_source)
    units = with_precompiled(units, unit_facts.precompiled, topology)
    variants = Variants.of(units.variants or [None] * len(files), units.skipped_by)

    problems = table.problems()
    if units.opened and not unknown_sources(files, units):
        # A line that leads to different files overstates nothing once each unit's own file is known.
        problems = [each for each in problems if each.problem != _SEVERAL_RESOLUTIONS]
    return IncludeGraph(
        files=files,
        includes=includes,
        reaches=topology.edges[len(includes.edges) :],
        topology=topology,
        counts=variants.count_reach(topology, is_source),
        problems=problems,
        notes=[*table.notes],
        root=table.root,
        units=units,
        variants=variants,
        targets=table.targets,
        number=unit_facts.number,
    )
