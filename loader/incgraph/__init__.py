"""C/C++ include graphs in Neo4j: what a change to a header touches, and which headers cost most."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from incgraph.errors import DatabaseError, IncgraphError, InputError

if TYPE_CHECKING:
    from incgraph.api import Database, Graph, connect, init
    from incgraph.loading import LoadSummary
    from incgraph.reports.report import Report
    from incgraph.server import Endpoint

__all__ = [
    "Database",
    "DatabaseError",
    "Endpoint",
    "Graph",
    "IncgraphError",
    "InputError",
    "LoadSummary",
    "Report",
    "connect",
    "init",
]

_HOMES = {"Endpoint": "server", "LoadSummary": "loading"}


def __getattr__(name: str) -> Any:
    """Imports on first use: the driver takes longer to import than `incgraph --help` may take in all."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
