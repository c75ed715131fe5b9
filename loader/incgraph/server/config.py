"""The managed server's settings: its JVM options and its neo4j.conf.

The bounds on memory are left to the defaults unless the user sets them, because those follow the machine or
the container: a heap of a quarter of its memory, and a page cache of half of the rest. Both grow on demand.
"""

import os
import re

from incgraph.errors import DatabaseError
from incgraph.server.home import LOOPBACK, Home, Ports
from incgraph.server.lockfile import has_calendar_version

# Whatever client.allow_telemetry says, Browser's page loads an analytics script, a feedback script and fonts
# from third parties. Under this policy it can talk only to its own server and over Bolt.
BROWSER_POLICY = (
    "default-src 'self'; img-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    f"font-src 'self' data:; connect-src 'self' http://{LOOPBACK}:* ws: wss:; base-uri 'none'; "
    "object-src 'none'; frame-ancestors 'none'"
)
# After how many calls the JVM optimises a method. These are several times Java's defaults, since optimising
# code that runs only during the start would slow the start.
COMPILE_AFTER = {
    "Tier4Invocation": 30_000,
    "Tier4MinInvocation": 4_000,
    "Tier4Compile": 80_000,
}
# For the releases named after a year.
_FOR_CALENDAR_VERSIONS = {
    "db.query.default_language": "CYPHER_25",
    "dbms.fleet_manager.enabled": "false",
    # Discovery announces the server to the local network. Each release knows only one of its two names.
    "internal.dbms.fleet_discovery.enabled": "false",
    "server.fleet_discovery.enabled": "false",
    "server.config.strict_validation.enabled": "false",
}


def jvm_options() -> list[str]:
    """The options that go before the server's main class."""
    heap = _size("INCGRAPH_HEAP")
    return [
        *([f"-Xmx{heap}"] if heap else []),
        "-XX:+UseG1GC",
        # Left alone, G1 spends gigabytes to collect less often. This keeps the heap near what is in use.
        "-XX:InitialRAMPercentage=1",
        "-XX:MaxNewSize=256m",
        "-XX:GCTimeRatio=1",
        # With so little free, a low InitiatingHeapOccupancyPercent would have G1 mark the heap all the time.
        "-XX:MinHeapFreeRatio=15",
        "-XX:MaxHeapFreeRatio=35",
        "-XX:G1PeriodicGCInterval=60000",  # a server left idle gives the heap of its last load back
        "-XX:-G1PeriodicGCInvokesConcurrent",  # which takes a full collection
        *(f"-XX:{name}Threshold={calls}" for name, calls in COMPILE_AFTER.items()),
        "-XX:+ExitOnOutOfMemoryError",  # the next command then starts a sound one
        "-Dfile.encoding=UTF-8",
        "-Dio.netty.tryReflectionSetAccessible=true",
        "-Dlog4j2.disable.jmx=true",
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "--add-opens=java.base/java.io=ALL-UNNAMED",
        "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
        "--enable-native-access=ALL-UNNAMED",
    ]


def write(home: Home, ports: Ports) -> None:
    """Writes the home's `neo4j.conf` for a run on these ports, and records the ports."""
    settings = {
        "server.default_listen_address": LOOPBACK,
        "server.default_advertised_address": LOOPBACK,
        "server.bolt.listen_address": f":{ports.bolt}",
        "server.bolt.advertised_address": f":{ports.bolt}",
        "server.http.listen_address": f":{ports.http}",
        "server.http.advertised_address": f":{ports.http}",
        "dbms.security.auth_enabled": "true",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "server.bolt.telemetry.enabled": "false",
        "dbms.security.http_static_content_security_policy_header": BROWSER_POLICY,
        "server.memory.pagecache.size": _size("INCGRAPH_PAGECACHE"),
        # Without an import folder, LOAD CSV reads any of the user's files.
        "server.directories.import": "import",
        # By default transaction logs grow to 2 GB, in preallocated files of 256 MiB.
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.tx_log.preallocate": "false",
        # Old logs go only at a checkpoint, by default every 15 min; a million edges wrote 470 MB of them.
        "db.checkpoint.interval.time": "2m",
        "db.transaction.timeout": "10m",
        # By default a stop waits twice for 5 s of silence, after the last connection has closed.
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
        "internal.dbms.dump_diagnostics": "false",
    }
    if has_calendar_version():
        settings |= _FOR_CALENDAR_VERSIONS
    for folder in (home.conf, home.path / "import", home.path / "web"):
        folder.mkdir(exist_ok=True)
    lines = ["# incgraph rewrites this file at every start."]
    lines += [f"{name}={value}" for name, value in settings.items() if value]
    (home.conf / "neo4j.conf").write_text("\n".join(lines) + "\n", "utf-8")
    home.ports_file.write_text(f"{ports.bolt} {ports.http}\n", "utf-8")


def _size(variable: str) -> str | None:
    """The memory size in that environment variable, if it is set."""
    value = os.environ.get(variable)
    if value and not re.fullmatch(r"[1-9][0-9]*[mMgG]", value):
        raise DatabaseError(f'{variable} is "{value}", which is not a size.\nWrite it like 512m or 4g.')
    return value
