"""Where a Neo4j listens and how to log in to it."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from incgraph.errors import DatabaseError

USERNAME = "neo4j"
DATABASE = "neo4j"
BOLT_PORT = 7687
HTTP_PORT = 7474
SCHEMES = ("bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc")


@dataclass(frozen=True)
class Endpoint:
    """A server and its login. A `database` of None is the user's home database."""

    uri: str
    username: str
    password: str | None = field(repr=False)
    database: str | None
    browser_url: str | None = None
    password_file: Path | None = None


def configured_uri() -> str:
    """NEO4J_URI, or "" if it is unset or blank."""
    return os.environ.get("NEO4J_URI", "").strip()


def configured_endpoint() -> Endpoint | None:
    """The server that the NEO4J_* variables name, if they name one."""
    uri = configured_uri()
    if not uri:
        return None
    # No message here repeats the value, and no Endpoint holds one with a login: it is shown in errors.
    if "@" in uri:
        raise DatabaseError(
            "NEO4J_URI contains a login.\n"
            "Leave only the scheme, host and port there, and set NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    try:
        parts = urlsplit(uri)
        port = parts.port or BOLT_PORT
        if parts.scheme not in SCHEMES or not parts.hostname:
            raise ValueError
    except ValueError:
        raise DatabaseError(
            "NEO4J_URI is not a Bolt address.\n"
            f"Write it like bolt://localhost:{BOLT_PORT}, with one of these schemes: {', '.join(SCHEMES)}."
        ) from None
    # Bolt does not tell where Browser is served. A plain server on the usual port has it on the usual one.
    usual = port == BOLT_PORT and "+" not in parts.scheme
    host = parts.netloc.removesuffix(f":{port}")
    return Endpoint(
        uri=uri,
        username=os.environ.get("NEO4J_USERNAME") or USERNAME,
        password=os.environ.get("NEO4J_PASSWORD") or None,
        database=os.environ.get("NEO4J_DATABASE") or None,
        browser_url=f"http://{host}:{HTTP_PORT}/browser/" if usual else None,
    )
