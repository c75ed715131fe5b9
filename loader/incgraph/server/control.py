"""Starting and stopping a home's server, one command at a time."""

import fcntl
import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress

import neo4j
from filelock import FileLock

from incgraph.errors import DatabaseError
from incgraph.progress import Progress
from incgraph.server import config, jars, password
from incgraph.server.classes import ClassArchive
from incgraph.server.home import Home
from incgraph.server.java import Jvm, find_java
from incgraph.server.lockfile import has_calendar_version
from incgraph.server.ports import choose_ports

STARTING = "Starting Neo4j"
START_SECONDS = 600  # recovery after a crash in the middle of a large load is part of starting
STOP_SECONDS = 120  # what Neo4j's own launcher allows
PORT_ATTEMPTS = 3
# It means nothing, but uses the kinds of clause that the reports do. See `_rehearse`.
_REHEARSAL = """
    OPTIONAL MATCH (g:Graph {name: $graph}) WHERE g.files IS NOT NULL
    CALL {
      MATCH route = (:File {graph: $graph})<-[:INCLUDES*1..]-(file) RETURN file, min(length(route)) AS hops
      UNION ALL
      MATCH (file:File {graph: $graph}) WHERE EXISTS { (file)-->() }
      UNWIND range(0, 1) AS hops RETURN DISTINCT file, hops
    }
    RETURN g {.*} AS info, [(file)-->(next) | next.path] AS onward,
           coalesce(hops, 0) AS hops, collect(file.path) AS paths
    ORDER BY hops LIMIT 1"""


def start(home: Home, progress: Progress) -> None:
    """Returns once the home's server answers queries, starting it if it does not run."""
    home.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    home.run.mkdir(exist_ok=True)
    progress(STARTING, 0, None)
    with FileLock(home.control_lock):
        # A server that runs unready was left by a command that was killed while it waited.
        if not (home.is_ready() or (home.is_running() and _comes_up(home, progress))):
            _start_new(home, progress)
    progress(STARTING, 1, 1)


def stop(home: Home) -> bool:
    """Returns once the server has ended, and says whether it was running. One that hangs is killed."""
    with FileLock(home.control_lock):
        if not home.is_running():
            return False
        home.ready_file.unlink(missing_ok=True)
        for stop_signal in (signal.SIGTERM, signal.SIGKILL):
            if pid := home.pid():
                with suppress(ProcessLookupError):
                    os.kill(pid, stop_signal)
            elif home.is_running():  # It has recorded no pid, so there is nothing to signal.
                break
            if any(not home.is_running() for _ in _ticks(STOP_SECONDS)):
                return True
        raise DatabaseError(
            f"Cannot stop Neo4j.\nEnd the java process that has --home-dir={home.path} yourself."
        )


def _start_new(home: Home, progress: Progress) -> None:
    options = config.jvm_options()
    jvm = Jvm(find_java(progress), jars.classpath(progress))
    archive = ClassArchive(jvm, home)
    options += archive.options()
    progress(STARTING, 0, None)
    # A port that is free now can be taken in the seconds before Neo4j binds it.
    for _ in range(PORT_ATTEMPTS):
        config.write(home, choose_ports(home))
        password.ensure(home, jvm)
        _launch(home, jvm, options)
        if _comes_up(home, progress):
            if archive.is_missing:
                _rehearse(home)
                archive.make_later()
            return
        if "Address already in use" not in _console(home):
            break
    raise DatabaseError(
        f"Neo4j did not start: {_cause(_console(home))}\n"
        f"See {home.console_log}. If memory is the trouble, set INCGRAPH_HEAP and INCGRAPH_PAGECACHE."
    )


def _launch(home: Home, jvm: Jvm, options: list[str]) -> None:
    """Starts the JVM, detached from this process and holding the home's `alive` lock."""
    main_class = "Neo4jCommunity" if has_calendar_version() else "CommunityEntryPoint"
    command = jvm.command(
        *options,
        f"org.neo4j.server.{main_class}",
        f"--home-dir={home.path}",
        f"--config-dir={home.conf}",
        "--console-mode",
    )
    home.ready_file.unlink(missing_ok=True)
    home.pid_file.unlink(missing_ok=True)
    home.console_log.parent.mkdir(exist_ok=True)
    with home.console_log.open("wb") as log, home.alive_lock.open("wb") as alive:
        fcntl.flock(alive, fcntl.LOCK_EX)
        # The shell records the pid, so that there is one even if we are killed now, and by ending hands the
        # server over to init, so that no zombie stays with a long-lived caller.
        subprocess.run(
            ["/bin/sh", "-c", '"$@" & echo $! > "$0"', home.pid_file, *command],
            cwd=home.path,
            env=jvm.environment(home),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[alive.fileno()],
            start_new_session=True,
            umask=0o077,
        )


def _comes_up(home: Home, progress: Progress) -> bool:
    """Wait until the server answers a query (True) or ends (False)."""
    for _ in _ticks(START_SECONDS):
        if not home.is_running():
            return False
        # Before it says so, the port may be another program's, which must not be sent the password.
        console = _console(home)
        if " Started.\n" in console and "shutdown initiated" not in console and _answers(home):
            home.ready_file.touch()
            return True
        progress(STARTING, 0, None)
    raise DatabaseError(
        f"Neo4j is still not ready after {START_SECONDS} s.\n"
        f"See {home.console_log}; `incgraph db stop` ends it."
    )


def _answers(home: Home) -> bool:
    endpoint = home.endpoint()
    try:
        with (
            neo4j.GraphDatabase.driver(endpoint.uri, auth=(endpoint.username, home.password())) as driver,
            driver.session(database=endpoint.database) as session,
        ):
            session.run("RETURN 1").consume()
    except neo4j.exceptions.AuthError:
        raise DatabaseError(
            f"Neo4j refuses the password in {home.password_file}\n"
            "If you changed the password, write the new one into that file."
        ) from None
    except neo4j.exceptions.DriverError:
        return False
    except neo4j.exceptions.Neo4jError as error:
        raise DatabaseError(
            f"Neo4j runs, but cannot open its database: {error.message}\n"
            f"See {home.console_log.with_name('debug.log')}. To begin anew, run `incgraph db stop`, "
            f"delete {home.data} and load your graphs again."
        ) from None
    return True


def _rehearse(home: Home) -> None:
    """Has Neo4j load the classes that plan and run a real question, so that they come into the archive."""
    endpoint = home.endpoint()
    with (
        suppress(neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError),
        neo4j.GraphDatabase.driver(
            endpoint.uri, auth=(endpoint.username, home.password()), notifications_min_severity="OFF"
        ) as driver,
    ):
        driver.execute_query(_REHEARSAL, database_=endpoint.database, graph="")


def _console(home: Home) -> str:
    return home.console_log.read_text("utf-8", errors="replace")


def _cause(console: str) -> str:
    """The innermost exception, else the first error that Neo4j logged, else the JVM's last words."""
    causes = re.findall(r"^Caused by: (.+)", console, re.MULTILINE)[-1:]
    errors = re.findall(r" ERROR +(.+)", console)[:1]
    last_words = [line for line in console.splitlines() if " INFO " not in line][-3:]
    return " ".join(causes or errors or last_words) or "it ended without a message, as when it is killed"


def _ticks(seconds: float) -> Iterator[None]:
    """Yields ten times a second, until the time is up."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield
        time.sleep(0.1)
