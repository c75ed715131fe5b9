"""Choosing the ports of a home's next run."""

import socket
from contextlib import ExitStack

from incgraph.server.address import BOLT_PORT, HTTP_PORT
from incgraph.server.home import LOOPBACK, Home, Ports, user_home

ANY = 0  # Binding to it lets the kernel choose a free port.


def choose_ports(home: Home) -> Ports:
    """Neo4j's usual ports for the user's own home, else those of the last run, else any that are free.

    Keeping the last ones keeps bookmarks and Browser's saved scripts, which belong to an address.
    """
    wishes = [Ports(BOLT_PORT, HTTP_PORT)] if home.path == user_home() else []
    wishes += filter(None, [home.ports(), Ports(ANY, ANY)])
    with ExitStack() as held:  # until both are chosen, so that they differ
        return Ports(
            bolt=_first_free([wish.bolt for wish in wishes], held),
            http=_first_free([wish.http for wish in wishes], held),
        )


def _first_free(candidates: list[int], held: ExitStack) -> int:
    """The first port that can be bound. It stays bound until `held` is closed."""
    for port in candidates:
        try:
            listener = held.enter_context(socket.create_server((LOOPBACK, port)))
        except (OSError, OverflowError):
            continue
        return int(listener.getsockname()[1])
    raise OSError(f"no port is free on {LOOPBACK}")
