"""The managed server's settings: its JVM options and its neo4j.conf."""

import os
import re

import psutil

from incgraph.errors import DatabaseError
from incgraph.server.home import LOOPBACK, Home, Ports

MIB = 1024 * 1024


def jvm_options() -> list[str]:
    # Unless told otherwise the JVM takes at most a quarter of the machine's or the container's memory.
    heap = _size("INCGRAPH_HEAP")
    return [
        *([f"-Xmx{heap}"] if heap else []),
        "-XX:+UseG1GC",
        "-Dfile.encoding=UTF-8",
        "-Dio.netty.tryReflectionSetAccessible=true",
        "-Dlog4j2.disable.jmx=true",
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "--add-opens=java.base/java.io=ALL-UNNAMED",
        "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
        "--enable-native-access=ALL-UNNAMED",
    ]


def write(home: Home, ports: Ports) -> None:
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
        "server.memory.pagecache.size": _size("INCGRAPH_PAGECACHE") or _default_page_cache(),
        # Without an import folder, LOAD CSV reads any of the user's files.
        "server.directories.import": "import",
        # By default transaction logs grow to 2 GB, in preallocated files of 256 MiB.
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.tx_log.preallocate": "false",
        "db.transaction.timeout": "10m",
    }
    for folder in (home.conf, home.path / "import", home.path / "web"):
        folder.mkdir(exist_ok=True)
    lines = ["# incgraph rewrites this file at every start.", *(f"{k}={v}" for k, v in settings.items())]
    (home.conf / "neo4j.conf").write_text("\n".join(lines) + "\n", "utf-8")
    home.ports_file.write_text(f"{ports.bolt} {ports.http}\n", "utf-8")


def _default_page_cache() -> str:
    return f"{min(1024, psutil.virtual_memory().total // 8 // MIB)}m"


def _size(variable: str) -> str | None:
    value = os.environ.get(variable)
    if value and not re.fullmatch(r"[1-9][0-9]*[mMgG]", value):
        raise DatabaseError(f'{variable} is "{value}", which is not a size.\nWrite it like 512m or 4g.')
    return value
