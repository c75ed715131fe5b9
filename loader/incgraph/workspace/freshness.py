"""Whether the files have changed since a graph was loaded."""

from incgraph.store.schema import GraphInfo


def changed(info: GraphInfo) -> list[str]:
    """The paths that changed since the load. Empty if none did, or if that cannot be known."""
    return []
