"""Gives a new managed database a random password, in a file that only the user can read."""

import secrets
import subprocess
import tempfile
from pathlib import Path

from incgraph.errors import DatabaseError
from incgraph.server.home import Home
from incgraph.server.java import Jvm


def ensure(home: Home, jvm: Jvm) -> None:
    """Give a home that has no database yet a password. Safe to interrupt and to repeat."""
    if (home.data / "databases" / "system").exists():
        home.password()  # if it is lost, say so now rather than after the start
        return
    if not home.password_file.exists():
        with tempfile.NamedTemporaryFile("w", dir=home.run, delete=False) as temporary:  # mode 0600
            temporary.write(secrets.token_hex(16) + "\n")
        Path(temporary.name).replace(home.password_file)
    # The tool reads an @file argument itself, which keeps the password out of the process list.
    result = subprocess.run(
        jvm.command(
            "-XX:TieredStopAtLevel=1",  # it runs too briefly to gain from the optimising compiler
            "org.neo4j.cli.AdminTool",
            "dbms",
            "set-initial-password",
            f"@{home.password_file}",
        ),
        env=jvm.environment(home),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        umask=0o077,
    )
    if result.returncode:
        said = result.stdout.strip().partition("\n")[0]
        for word in home.password().split():
            said = said.replace(word, "***")
        raise DatabaseError(
            f"Cannot set the password of the new database: {said}\nDelete {home.password_file} and try again."
        )
