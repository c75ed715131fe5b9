"""Reads ninja's deps log through `ninja -t deps`."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from incgraph.errors import FileError, readable

_HEADING = re.compile(r"(.+): #deps \d+, deps mtime ")


def read_ninja_log(path: str) -> dict[str, list[str]]:
    """The prerequisites of each output, as written: relative to the log's folder."""
    ninja = shutil.which("ninja") or shutil.which("ninja-build")
    log = Path(path)
    if not ninja:
        raise FileError(path, "reading it needs ninja, which is not on the PATH")
    if not log.with_name("build.ninja").is_file():
        raise FileError(path, "reading it needs the build.ninja beside it")
    # Ninja compacts, cuts or deletes a log that it does not like, so it gets a copy, among links to the rest.
    with readable(path), tempfile.TemporaryDirectory(prefix="incgraph-") as scratch:
        shutil.copyfile(log, Path(scratch, ".ninja_deps"))
        for entry in log.parent.iterdir():
            if not entry.name.startswith(".ninja_"):
                Path(scratch, entry.name).symlink_to(entry)
        command = [ninja, "-n", "-t", "deps"]
        done = subprocess.run(command, cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True)
    complaint = os.fsdecode(done.stderr).strip()
    if done.returncode or "premature end" in complaint or "starting over" in complaint:
        raise FileError(path, f"ninja cannot read it whole: {complaint}")
    return parse_listing(os.fsdecode(done.stdout))


def parse_listing(text: str) -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {}
    prerequisites: list[str] = []
    shared: dict[str, str] = {}
    for line in text.split("\n"):
        if line.startswith("    "):
            prerequisites.append(shared.setdefault(line, line[4:]))
        elif heading := _HEADING.match(line):
            prerequisites = rules[heading[1]] = []
    return rules
