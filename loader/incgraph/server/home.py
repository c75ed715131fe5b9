"""The folder of one managed server, and what its files say about that server.

The JVM inherits an exclusive lock on `run/alive`, which the kernel releases when the process ends in any
way. So the lock alone says whether the server runs, and a pid file is believed only while it is held:
a record left by `kill -9` or a reboot can never get another process signalled.
"""

import errno
import fcntl
import os
import socket
from pathlib import Path
from typing import NamedTuple

from incgraph.errors import DatabaseError
from incgraph.server.address import DATABASE, USERNAME, Endpoint

LOOPBACK = "127.0.0.1"


class Ports(NamedTuple):
    """Where a server listens: for drivers, and for Neo4j Browser."""

    bolt: int
    http: int


def default_home() -> Path:
    """INCGRAPH_HOME, or else the user's data folder."""
    chosen = os.environ.get("INCGRAPH_HOME")
    return Path(chosen).expanduser() if chosen else user_home()


def user_home() -> Path:
    """The home of the server that a user gets without INCGRAPH_HOME."""
    import platformdirs

    return platformdirs.user_data_path("incgraph")


class Home:
    """The paths in a server's folder, and the questions that its files answer. It changes nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.password_file = self.path / "password"
        self.conf = self.path / "conf"
        self.data = self.path / "data"
        self.console_log = self.path / "logs" / "console.log"
        self.run = self.path / "run"
        self.alive_lock = self.run / "alive"
        self.control_lock = self.run / "control"  # held by the command that starts or stops the server
        self.pid_file = self.run / "pid"
        self.ports_file = self.run / "ports"
        self.ready_file = self.run / "ready"  # exists once this run of the server has answered a query

    def is_running(self) -> bool:
        try:
            with self.alive_lock.open("rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def is_ready(self) -> bool:
        """Whether the server runs and answers queries."""
        # In this order: `control` removes the last run's marker before it takes the lock.
        return self.is_running() and self.ready_file.exists() and not self._refuses_connections()

    def _refuses_connections(self) -> bool:
        """A server that is killed closes its port before it lets go of the lock."""
        if ports := self.ports():
            with socket.socket() as probe:
                probe.settimeout(1)
                return probe.connect_ex((LOOPBACK, ports.bolt)) == errno.ECONNREFUSED
        return False

    def pid(self) -> int | None:
        """The server's process id, if it runs and has recorded one."""
        numbers = _read_numbers(self.pid_file) if self.is_running() else []
        return numbers[0] if numbers else None

    def ports(self) -> Ports | None:
        """The ports of the present or the last run."""
        numbers = _read_numbers(self.ports_file)
        return Ports(*numbers) if len(numbers) == len(Ports._fields) else None

    def password(self) -> str:
        try:
            return self.password_file.read_text("utf-8").rstrip("\n")
        except FileNotFoundError:
            raise DatabaseError(
                f"The database's password file is missing: {self.password_file}\n"
                f"Restore it, or run `incgraph db stop`, delete {self.data} and load your graphs again."
            ) from None

    def endpoint(self) -> Endpoint:
        ports = self.ports()
        if ports is None:
            raise DatabaseError(
                f"Neo4j is running, but the record of its ports is lost: {self.ports_file}\n"
                "Run `incgraph db stop`, then try again."
            )
        return Endpoint(
            uri=f"bolt://{LOOPBACK}:{ports.bolt}",
            username=USERNAME,
            password=self.password(),
            database=DATABASE,
            browser_url=f"http://{LOOPBACK}:{ports.http}/browser/",
            password_file=self.password_file,
        )


def _read_numbers(path: Path) -> list[int]:
    try:
        return [int(word) for word in path.read_bytes().split()]
    except (FileNotFoundError, ValueError):
        return []
