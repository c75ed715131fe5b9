"""For maintainers: print a new `neo4j.lock`. Needs mvn.

python -m incgraph.server.relock NEO4J_VERSION BROWSER_VERSION
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from incgraph.server.lockfile import sha256_of
from incgraph.server.maven import PLUGIN

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>incgraph</groupId><artifactId>lock</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{neo4j}</version></dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId><version>{browser}</version>
    </dependency>
  </dependencies>
</project>"""

# group:artifact:jar[:classifier]:version:scope:path
RESOLVED = re.compile(r"(\S+?:\S+?):jar(:[^:]+)?(:[^:]+):(?:compile|runtime):(.+?\.jar)(?!\S)")


def lock_lines(neo4j: str, browser: str) -> Iterator[str]:
    """Has Maven resolve these two versions, and yields a line for each jar that they need."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format(neo4j=neo4j, browser=browser), "utf-8")
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true", "-DoutputFile=list"]
        command = ["mvn", "--batch-mode", "--quiet", "--strict-checksums", f"{PLUGIN}:list", *options]
        subprocess.run(command, cwd=folder, stdout=sys.stderr, check=True)
        resolved = Path(folder, "list").read_text("utf-8")
    yield f"# Made by: python -m incgraph.server.relock {neo4j} {browser}"
    yield "# SHA-256 and group:artifact:version[:classifier] of each jar, in class path order."
    for name, classifier, version, path in RESOLVED.findall(resolved):
        yield f"{sha256_of(Path(path))} {name}{version}{classifier}"


if __name__ == "__main__":
    print(*lock_lines(*sys.argv[1:]), sep="\n")
