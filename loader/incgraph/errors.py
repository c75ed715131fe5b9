"""Expected failures. The CLI prints the message of any of them and exits with its status."""


class IncgraphError(Exception):
    """Says what happened and, on further lines, what to try."""

    exit_status = 2


class InputError(IncgraphError):
    """A file, an argument or a name that the user gave cannot be used."""


class DatabaseError(IncgraphError):
    """Neo4j cannot be started, reached or logged in to."""

    exit_status = 3
