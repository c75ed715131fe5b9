"""C/C++ include graphs in Neo4j: what a change to a header touches, and which headers cost most."""

TYPE_CHECKING = False  # Not `typing`'s: until the imports are done, the CLI cannot catch a Ctrl-C.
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

_HOMES = {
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
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
