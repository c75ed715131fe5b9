"""Real builds from Debian's source packages, configured and not compiled."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

GOOGLETEST = Path("/usr/src/googletest")
BOOST_LIBRARIES = ("any", "format", "function", "lexical_cast", "optional", "regex", "signals2", "variant")
CXX = {"gcc": "g++", "clang": "clang++"}
# Where .ci/run installs the newest Clang, with its clang-scan-deps and libc++.
NEWEST = Path(os.environ.get("INCGRAPH_TEST_COMPILERS", "build/newest/bin")).absolute()


def run_quietly(*command: str | Path, cwd: Path | None = None) -> None:
    subprocess.run(command, check=True, capture_output=True, cwd=cwd)


def linux_tree(work: Path) -> Path:
    archives = sorted(Path("/usr/src").glob("linux-source-*.tar.xz"))
    if not archives:
        sys.exit("the benchmark needs Debian's linux-source package")
    root = work / archives[-1].name.removesuffix(".tar.xz")
    if not root.exists():
        run_quietly("tar", "-xf", archives[-1], "-C", work)
    return root


def linux(work: Path, config: str, cc: str) -> Path:
    """The commands that `make -n` prints for this configuration."""
    build = work / f"linux-{config}-{cc}"
    database = build / "compile_commands.json"
    if database.exists():
        return database
    make = ["make", "-C", str(linux_tree(work)), f"O={build}", f"CC={cc}"]
    run_quietly(*make, config)
    run_quietly(*make, f"-j{os.cpu_count()}", "prepare")
    printed = subprocess.run([*make, "-n", "-k", "vmlinux"], capture_output=True, text=True).stdout
    commands = sorted(
        set(re.findall(rf"; +({cc} -Wp,-MMD,[^;]* -c -o \S+ \S+\.[cS])\b", printed)),
        key=lambda each: each.split()[-1],
    )
    return _written(database, build, commands)


def _written(database: Path, directory: Path, commands: list[str]) -> Path:
    """Leaves out the few commands that need a file which only a full build generates."""
    entries = [{"directory": str(directory), "file": each.split()[-1], "command": each} for each in commands]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        whole = [
            entry
            for entry, files in zip(entries, pool.map(listed_by_compiler, entries), strict=True)
            if files
        ]
    database.write_text(json.dumps(whole, indent=1))
    return database


def listed_by_compiler(entry: dict[str, str]) -> set[str]:
    """The real paths in `-M`, or none if it fails. No reader's code is used, so no fault can hide itself."""
    # A new Clang warns of `-c` beside `-M`, which fails a build that has `-Werror`.
    words = [
        word for word in shlex.split(entry["command"]) if word != "-c" and not word.startswith("-Wp,-MMD")
    ]
    del words[words.index("-o") : words.index("-o") + 2]
    done = subprocess.run([*words, "-M"], cwd=entry["directory"], capture_output=True, text=True)
    names = set() if done.returncode else set(done.stdout.replace("\\\n", " ").split()[1:])
    return {_real(f"{entry['directory']}/{name}" if name[0] != "/" else name) for name in names}


_real = cache(os.path.realpath)


def _cmake(source: Path, build: Path, cc: str, *settings: str) -> Path:
    if not (build / "compile_commands.json").exists():
        settings += (
            "CMAKE_EXPORT_COMPILE_COMMANDS=ON",
            f"CMAKE_C_COMPILER={cc}",
            f"CMAKE_CXX_COMPILER={Path(cc).with_name(CXX[Path(cc).name])}",
        )
        run_quietly("cmake", "-GNinja", "-S", source, "-B", build, *(f"-D{each}" for each in settings))
    return build / "compile_commands.json"


def googletest(work: Path, cc: str) -> Path:
    parts = ("gtest_build_tests=ON", "gmock_build_tests=ON", "gtest_build_samples=ON")
    return _cmake(GOOGLETEST, work / f"googletest-{cc}", cc, *parts)


def rocksdb(work: Path, library: str) -> tuple[Path, Path]:
    """The compile database and the root, with tests and tools, for the newest Clang and this `-stdlib`.

    The sources are those at INCGRAPH_BENCH_ROCKSDB, or else Debian's, for which apt needs a deb-src line.
    """
    if given := os.environ.get("INCGRAPH_BENCH_ROCKSDB"):
        source = Path(given).resolve()
    else:
        if not any(work.glob("rocksdb-*/")):
            run_quietly("apt-get", "source", "-qq", "rocksdb", cwd=work)
        source = max(work.glob("rocksdb-*/"))
    settings = ("CMAKE_BUILD_TYPE=Debug", "WITH_GFLAGS=OFF", f"CMAKE_CXX_FLAGS=-stdlib={library}")
    return _cmake(source, work / f"rocksdb.{library}", str(NEWEST / "clang"), *settings), source


def gdb(work: Path) -> Path:
    """The commands that `make -n` prints for GDB's own folder, once its headers are generated.

    They are the newest Clang's.
    """
    source, build = work / "gdb", work / "gdb/build"
    database = build / "compile_commands.json"
    if database.exists():
        return database
    run_quietly("tar", "-xf", "/usr/src/gdb.tar.xz", "-C", work)
    build.mkdir(exist_ok=True)
    settings = (
        f"CC={NEWEST}/clang",
        f"CXX={NEWEST}/clang++",
        "CFLAGS=-O0",
        "CXXFLAGS=-O0",
        "--enable-targets=all",
        "--disable-sim",
    )
    run_quietly(
        source / "configure", *settings, "--disable-nls", "--disable-werror", "--disable-gdbserver", cwd=build
    )
    run_quietly(
        "make",
        f"-j{os.cpu_count()}",
        "configure-gdb",
        "configure-libdecnumber",
        "configure-libctf",
        cwd=build,
    )
    printed = subprocess.run(
        ["make", "-n", "-k", "V=1", "gdb"], cwd=build / "gdb", capture_output=True, text=True
    ).stdout
    commands = re.findall(
        r"(?m)^\s*(\S*clang\+\+ -x c\+\+ .* -c -o .*\.cc?)\s*$", printed.replace("\\\n", " ")
    )
    return _written(
        database, build / "gdb", [re.sub(r" -M[TF] \S+| -M(?:MD|P)\b", "", each) for each in commands]
    )


def boost(work: Path, cc: str) -> Path:
    """The hard case: Boost picks its headers by compiler, and includes them through macros."""
    root = work / "boost-units"
    database = root / cc / "compile_commands.json"
    if not database.exists():
        shutil.copytree("/usr/include/boost", root / "include/boost", dirs_exist_ok=True)
        entries = []
        for name in BOOST_LIBRARIES:
            (root / f"{name}.cpp").write_text(f"#include <boost/{name}.hpp>\n")
            command = f"{CXX[cc]} -Iinclude -o {name}.o -c {name}.cpp"
            entries.append({"directory": str(root), "file": f"{name}.cpp", "command": command})
        database.parent.mkdir()
        database.write_text(json.dumps(entries))
    return database
