"""Downloading jars through a Maven client, which knows the repository's address so that we need not."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from incgraph.errors import DatabaseError
from incgraph.server.lockfile import Jar

SETTING = "INCGRAPH_MAVEN_REPOSITORY"
PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"


def download(jars: list[Jar], folder: Path, *, afresh: bool) -> Iterator[Jar]:
    """Put the jars into `folder`, unchecked, and yield those that come over the network as they arrive.

    `afresh` leaves the user's local Maven repository out.
    """
    repository = os.environ.get(SETTING)
    mvn = shutil.which("mvn")
    if mvn and not repository:
        return _with_mvn(mvn, jars, folder, afresh=afresh)
    return _with_jgo(repository, jars, folder)


def _with_mvn(mvn: str, jars: list[Jar], folder: Path, *, afresh: bool) -> Iterator[Jar]:
    """Uses the installed Maven, which honours the mirrors and proxies of the user's settings.xml."""
    (folder / "pom.xml").write_text(_pom(jars), "utf-8")
    command = [mvn, "--batch-mode", f"{PLUGIN}:copy", f"-DoutputDirectory={folder}"]
    if afresh:
        command.append(f"-Dmaven.repo.local={folder / 'repository'}")
    awaited = {jar.filename: jar for jar in jars}
    output = []
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            output.append(line.strip())
            # [INFO] Downloaded from central: ADDRESS/name-1.0.jar (12 kB at 1 MB/s)
            name = line.partition(" (")[0].rpartition("/")[2]
            if "Downloaded from" in line and name in awaited:
                yield awaited.pop(name)
    if process.returncode:
        errors = [line for line in output if "ERROR" in line]
        cause = next(iter(errors or output), "it left no message")
        raise DatabaseError(
            f"mvn could not fetch Neo4j: {cause}\n"
            f"Check the network and Maven's settings.xml, or set {SETTING} to fetch without mvn."
        )


def _pom(jars: list[Jar]) -> str:
    items = "".join(
        f"<artifactItem><groupId>{jar.group}</groupId><artifactId>{jar.artifact}</artifactId>"
        f"<version>{jar.version}</version><classifier>{jar.classifier}</classifier></artifactItem>"
        for jar in jars
    )
    return f"""<project>
      <modelVersion>4.0.0</modelVersion>
      <groupId>incgraph</groupId><artifactId>fetch</artifactId><version>1</version>
      <build><plugins><plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <configuration><artifactItems>{items}</artifactItems></configuration>
      </plugin></plugins></build>
    </project>"""


def _with_jgo(repository: str | None, jars: list[Jar], folder: Path) -> Iterator[Jar]:
    """Uses jgo, a Maven client in Python, on `repository` or else on jgo's default one."""
    from jgo.maven import MavenContext

    context = MavenContext(
        repo_cache=folder / "repository",
        remote_repos={"chosen": repository.rstrip("/")} if repository else None,
        timeout=30,
    )

    def fetch(jar: Jar) -> Jar:
        artifact = context.project(jar.group, jar.artifact).at_version(jar.version).artifact(jar.classifier)
        try:
            artifact.resolve().replace(folder / jar.filename)
        except (OSError, RuntimeError) as error:
            # Not the error's own text: it has the repository's address, and that may have a password.
            absent = isinstance(error, RuntimeError)
            reason = "the repository does not offer it" if absent else type(error).__name__
            raise DatabaseError(
                f"Cannot fetch {jar.filename}: {reason}.\n"
                f"Check the network, or set {SETTING} to the http(s) address of a Maven mirror."
            ) from None
        return jar

    # Most of the jars are small, and jgo opens two connections for each.
    with ThreadPoolExecutor(max_workers=8) as pool:
        yield from pool.map(fetch, jars)
