"""`make bench`: each target as a ratio of two things timed side by side. `BENCH=scale` picks one part."""

import compileall
import os
import platform
import sys
from importlib import import_module
from pathlib import Path

import incgraph
from incgraph.server import ManagedServer

# Largest first, so that the short loads meet a server whose JIT compiler has done its work.
PARTS = (
    "scale",
    "freshness",
    "linux",
    "exact",
    "code",
    "review",
    "history",
    "doxygen",
    "page",
    "growth",
    "units",
    "variants",
    "startup",
    "crash",
    "pch",
    "build",
    "fix",
    "split",
    "speedup",
)


def main(parts: list[str]) -> None:
    if unknown := [part for part in parts if not Path(__file__).with_name(f"{part}.py").exists()]:
        sys.exit(f"no such part: {', '.join(unknown)}. The parts are: {', '.join(PARTS)}")
    work = Path(os.environ.get("INCGRAPH_BENCH_DIR", ".bench")).absolute()
    work.mkdir(exist_ok=True)
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    os.environ["INCGRAPH_HOME"] = str(work / "home")
    # As in an installed package, even where PYTHONDONTWRITEBYTECODE is set.
    compileall.compile_dir(Path(incgraph.__file__).parent, quiet=1)
    server = ManagedServer(work / "home")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| What | Ratio | Target | Measured |\n|---|---:|---|---|")
    try:
        server.start()
        for part in parts:
            for what, ratio, target, detail in import_module(f"bench.{part}").run(work):
                print(f"| {what} | {ratio:.2f} | {target} | {detail} |", flush=True)
    finally:
        server.stop()


if __name__ == "__main__":
    main(sys.argv[1:] or list(PARTS))
