"""C/C++ include graphs in Neo4j: what a change to a header touches, and which headers cost most.

This package offers the Python API: start with `connect`. Its names are imported only when they are used.
"""

TYPE_CHECKING = False  # `typing` is slow to import, and until this file has run the CLI cannot catch Ctrl-C.
if TYPE_CHECKING:
    from incgraph.api import Database, Graph, connect, init
    from incgraph.errors import DatabaseError, IncgraphError, InputError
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

# The module that defines each public name, where that is not `api`.
_MODULES = {
    "Endpoint": "server",
    "LoadSummary": "loading",
    **dict.fromkeys(("DatabaseError", "IncgraphError", "InputError"), "errors"),
}


def __getattr__(name: str) -> object:
    """Imports on first use: the driver takes longer to import than `incgraph --help` may take in all."""
    from importlib import import_module

    if name == "errors":
        return import_module(f"{__name__}.errors")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'api')}"), name)
