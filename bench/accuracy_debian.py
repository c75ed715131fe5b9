"""Compares Debian's published documentation with the headers in the matching `-dev` packages.

`python -m bench.accuracy_debian [FOLDER]` needs `apt-get` and `dpkg`, and installs nothing. The headers
are read here with a pattern of their own, not with the product's scanner.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tests.doxygen.scoring import load

from incgraph.facts import EXTERNAL, Problem

LIBRARIES = {"liblog4cplus": "log4cplus", "libapt-pkg": "apt-pkg", "libcppunit": "cppunit"}
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_DIRECTIVE = re.compile(r'^\s*#\s*(?:(if)\w*|(endif)|include\s*["<]([^">]+))', re.MULTILINE)


def unpack(package: str, work: Path) -> Path:
    folder = work / package
    if not folder.exists():
        subprocess.run(["apt-get", "download", package], cwd=work, check=True, capture_output=True)
        subprocess.run(["dpkg", "-x", next(work.glob(f"{package}_*.deb")), folder], check=True)
    return folder


def include_lines(header: Path) -> Iterator[tuple[str, bool]]:
    """Each included name, and whether a condition other than the include guard surrounds it."""
    depth = 0
    for opens, closes, name in _DIRECTIVE.findall(_COMMENT.sub("", header.read_text(errors="replace"))):
        depth += bool(opens) - bool(closes)
        if name:
            yield name, depth > 1


def compare(library: str, folder: str, work: Path) -> str:
    loaded = load(unpack(f"{library}-doc", work))
    top = unpack(f"{library}-dev", work) / "usr/include" / folder
    headers = {file.relative_to(top).as_posix(): file for file in top.rglob("*") if file.is_file()}

    def installed(path: str) -> str | None:
        """APT installs the headers of its subfolders side by side."""
        inner = path.partition(f"{folder}/")[2]
        return next((name for name in (inner, inner.rpartition("/")[2]) if name in headers), None)

    def is_same(key: str, name: str) -> bool:
        if key.startswith(EXTERNAL):
            return key == EXTERNAL + name
        return f"/{key}".endswith(f"/{name}") or f"{folder}/{installed(key)}" == name

    no_page = {fact.path for fact in loaded.of(Problem) if fact.problem == "no-page"}
    includes = loaded.includes
    counts: Counter[str] = Counter()
    for path in sorted(loaded.files):
        if path.startswith(EXTERNAL) or (header := installed(path)) is None:
            continue
        found = {included for includer, included in includes if includer == path}
        lines = set(include_lines(headers[header]))
        counts.update(headers=1, found=len(found))
        counts["wrong"] += sum(not any(is_same(key, name) for name, _ in lines) for key in found)
        for name, conditional in lines:
            if not any(is_same(key, name) for key in found):
                counts["no page" if path in no_page else "conditional" if conditional else "other"] += 1
    cells = (counts[key] for key in ("headers", "found", "wrong", "no page", "conditional", "other"))
    return f"| {library}-doc | {' | '.join(map(str, cells))} | {'yes' if loaded.complete else 'no'} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="keeps the packages between runs")
    given = parser.parse_args().folder
    print("| Package | Headers in both | Includes loaded | Not in the header | Missed: no page ", end="")
    print("| Missed: under `#if` | Missed: other | Called complete |\n|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        work = given or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        for library, folder in LIBRARIES.items():
            print(compare(library, folder, work))


if __name__ == "__main__":
    main()
