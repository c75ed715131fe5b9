"""Which Neo4j to talk to: the one that the environment names, or one that incgraph runs itself."""

from incgraph.progress import Progress, silent
from incgraph.server.address import Endpoint, configured_endpoint, configured_uri
from incgraph.server.home import default_home
from incgraph.server.managed import ManagedServer, Status

__all__ = ["Endpoint", "ManagedServer", "Status", "configured_uri", "default_home", "endpoint"]


def endpoint(progress: Progress = silent) -> Endpoint:
    """The server at NEO4J_URI, or else the managed one, which is started if need be."""
    return configured_endpoint() or ManagedServer(default_home()).start(progress)
