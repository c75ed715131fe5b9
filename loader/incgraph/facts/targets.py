"""What readers tell the graph of a build's targets and tests."""

from typing import NamedTuple


class Target(NamedTuple):
    """A library or a program."""

    name: str
    type: str


TargetFact = Target
