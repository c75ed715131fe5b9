"""Which Neo4j to talk to: the one that the environment names, or one that incgraph runs itself.

Other rooms import only this module. `address` reads the environment. All else here is the *managed* server:
`managed` is its interface, `home` its folder, and `control` starts and stops it. For a start, `java` finds a
JVM, `jars` fetches what `lockfile` pins through `maven`, and `config`, `ports`, `password` and `classes`
prepare the run. `relock` is a maintainer's script.
"""

from incgraph.progress import Progress, silent
from incgraph.server.address import Endpoint, configured_endpoint, configured_uri
from incgraph.server.home import default_home
from incgraph.server.managed import ManagedServer, ServerStatus

__all__ = [
    "Endpoint",
    "ManagedServer",
    "ServerStatus",
    "Status",
    "configured_uri",
    "default_home",
    "endpoint",
]

Status = ServerStatus  # The released name, which programs may import.


def endpoint(progress: Progress = silent) -> Endpoint:
    """The server at NEO4J_URI, or else the managed one, which is started if need be."""
    return configured_endpoint() or ManagedServer(default_home()).start(progress)
