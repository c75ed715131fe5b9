"""The Neo4j that incgraph runs itself.

Every command asks for it, so finding it running takes two probes and a few small reads. What starting
and stopping need (`control`) is imported only then.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from incgraph.errors import DatabaseError
from incgraph.progress import Progress, silent
from incgraph.server.address import Endpoint
from incgraph.server.home import Home


@dataclass(frozen=True)
class ServerStatus:
    """A running server. It is not `ready` while it starts or stops."""

    pid: int
    endpoint: Endpoint
    ready: bool = True


class ManagedServer:
    """The server that keeps its data in the folder `home`. Several homes can run side by side."""

    def __init__(self, home: Path) -> None:
        self._home = Home(home)

    def start(self, progress: Progress = silent) -> Endpoint:
        """Return once the server answers queries. It outlives this process."""
        with _explaining_os_errors():
            if not self._home.is_ready():
                from incgraph.server import control

                control.start(self._home, progress)
            return self._home.endpoint()

    def stop(self) -> bool:
        """Return once the server has ended, and say whether it was running."""
        with _explaining_os_errors():
            if not self._home.run.exists():
                return False
            from incgraph.server import control

            return control.stop(self._home)

    def status(self) -> ServerStatus | None:
        """None if it does not run. This starts nothing."""
        with _explaining_os_errors():
            pid = self._home.pid()
            return None if pid is None else ServerStatus(pid, self._home.endpoint(), self._home.is_ready())


@contextmanager
def _explaining_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DatabaseError(
            f"Cannot run the local Neo4j: {error}\n"
            "INCGRAPH_HOME and INCGRAPH_CACHE, or their defaults, must be folders that you can write to, "
            "on a local disk with free space."
        ) from error
