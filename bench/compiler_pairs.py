"""Compares incgraph's source-header pairs with those that the compiler lists, on real builds.

    python -m bench.compiler_pairs [WORK]

WORK keeps the builds between runs. It needs Debian's linux-source, googletest, libboost-dev,
cmake, ninja-build, flex, bison, bc and libelf-dev.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import rustworkx

from incgraph.facts import EXTERNAL, Effect, Include, Problem, Reach, Skipped
from incgraph.readers import code
from incgraph.readers.options import ReadOptions

LINUX = "linux-source-6.1"
GOOGLETEST = Path("/usr/src/googletest")
BOOST_LIBRARIES = ("any", "format", "function", "lexical_cast", "optional", "regex", "signals2", "variant")

Pairs = set[tuple[str, str]]


def run_quietly(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def linux_build(work: Path) -> tuple[Path, Path]:
    """The compile database of a tinyconfig kernel, and a root that holds its generated headers too."""
    source, build = work / LINUX, work / "linux-tiny"
    database = build / "compile_commands.json"
    if not source.exists():
        with tarfile.open(f"/usr/src/{LINUX}.tar.xz") as archive:
            archive.extractall(work, filter="data")
    if not (build / "vmlinux").exists():
        run_quietly("make", "-C", source, f"O={build}", "tinyconfig")
        run_quietly("make", "-C", source, f"O={build}", f"-j{os.cpu_count()}", "vmlinux")
    if not database.exists():
        script = source / "scripts/clang-tools/gen_compile_commands.py"
        run_quietly(
            sys.executable,
            "-B",
            script,
            "-d",
            build,
            "-o",
            database,
            build / "vmlinux.a",
            build / "lib/lib.a",
        )
    return database, work


def googletest_build(work: Path) -> tuple[Path, Path]:
    build = work / "googletest-build"
    if not (build / "compile_commands.json").exists():
        switches = (
            "CMAKE_EXPORT_COMPILE_COMMANDS",
            "gtest_build_tests",
            "gmock_build_tests",
            "gtest_build_samples",
        )
        run_quietly("cmake", "-GNinja", "-S", GOOGLETEST, "-B", build, *(f"-D{name}=ON" for name in switches))
    return build / "compile_commands.json", GOOGLETEST


def boost_build(work: Path) -> tuple[Path, Path]:
    """The hard case: Boost picks its headers by compiler, and includes them through macros."""
    root = work / "boost-units"
    database = root / "compile_commands.json"
    if not database.exists():
        shutil.copytree("/usr/include/boost", root / "include/boost", dirs_exist_ok=True)
        entries = []
        for name in BOOST_LIBRARIES:
            (root / f"{name}.cpp").write_text(f"#include <boost/{name}.hpp>\n")
            command = f"g++ -Iinclude -o {name}.o -c {name}.cpp"
            entries.append({"directory": str(root), "file": f"{name}.cpp", "command": command})
        database.write_text(json.dumps(entries))
    return database, root


def compilers_pairs(database: Path, root: Path) -> Pairs:
    """From `-M`. This shares no code with the readers, so that a fault of theirs cannot hide itself."""

    def listed(entry: dict[str, str]) -> Pairs:
        words = [word for word in shlex.split(entry["command"]) if not word.startswith("-Wp,-MMD")]
        del words[words.index("-o") : words.index("-o") + 2]
        done = subprocess.run(
            [*words, "-M"], cwd=entry["directory"], check=True, capture_output=True, text=True
        )
        names = done.stdout.replace("\\\n", " ").split()[1:]
        source, *headers = (Path(entry["directory"], name).resolve() for name in names)
        inside = {header for header in headers if header.is_relative_to(root) and header != source}
        return {(str(source.relative_to(root)), str(header.relative_to(root))) for header in inside}

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return set().union(*pool.map(listed, json.loads(database.read_text())))


def our_pairs(
    database: Path, root: Path, sources: set[str], exact: bool
) -> tuple[Pairs, list[Problem | Skipped]]:
    """The pairs, and what `doctor` would say may hide some."""
    numbers = {source: number for number, source in enumerate(sources)}
    edges, doubts = [], []
    for fact in code.read([database], ReadOptions(root=root, exact=exact)):
        if isinstance(fact, Include | Reach):
            includer = numbers.setdefault(fact.includer, len(numbers))
            edges.append((includer, numbers.setdefault(fact.included, len(numbers))))
        elif isinstance(fact, Skipped) or (isinstance(fact, Problem) and fact.effect is Effect.HIDES):
            doubts.append(fact)
    graph: rustworkx.PyDiGraph[str, None] = rustworkx.PyDiGraph()
    graph.add_nodes_from(list(numbers))
    graph.add_edges_from_no_data(edges)
    pairs = {
        (source, graph[node]) for source in sources for node in rustworkx.descendants(graph, numbers[source])
    }
    return {pair for pair in pairs if not pair[1].startswith(EXTERNAL)}, doubts


def compare(name: str, database: Path, root: Path) -> Iterator[str]:
    truth = compilers_pairs(database, root)
    sources = {source for source, _ in truth}
    for mode in ("default", "--exact"):
        pairs, doubts = our_pairs(database, root, sources, exact=mode == "--exact")
        missed, extra = truth - pairs, pairs - truth
        yield (
            f"| {name} | {len(sources):,} | {len(truth):,} | {mode} | {len(missed):,} "
            f"| {len(extra):,} ({len(extra) / len(truth):.1%}) | {len(doubts)} |"
        )
        for source, header in sorted(missed)[:20]:
            print(f"missed: {source} -> {header}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "work", type=Path, nargs="?", default=Path(os.environ.get("INCGRAPH_BENCH_DIR", ".bench"))
    )
    work = parser.parse_args().work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    print("| Build | Sources | Compiler's pairs | Mode | Missed | Extra | `doctor` rows that may hide |")
    print("|---|---|---|---|---|---|---|")
    builds = {"googletest": googletest_build, "Boost": boost_build, "Linux tinyconfig": linux_build}
    for name, prepare in builds.items():
        for row in compare(name, *prepare(work)):
            print(row, flush=True)


if __name__ == "__main__":
    main()
