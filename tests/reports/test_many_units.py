"""Answers with a row for each of very many units."""

import pytest

from incgraph.facts import Compilation, Include, Known, Opened, Taken

UNITS = 30_000


@pytest.mark.time_limit(cpu=15, wall=180)
def test_the_units_of_a_header_that_all_open_fit_the_servers_memory(project):
    """Neo4j counts a list against its memory limit once for each sorted row that was unwound from it."""
    every = (1 << UNITS) - 1
    units = [Compilation(number, "m.c", f"{number}.o", Known.INCLUDES) for number in range(UNITS)]
    opened = [Opened("m.c", every), Opened("a.h", every), Taken("m.c", "a.h", every)]
    project.load(Include("m.c", "a.h"), *units, *opened)
    assert project.graph.impact("a.h").totals["objects"] == UNITS
