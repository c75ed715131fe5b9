"""Generated projects, and their node-only maps: written as Doxygen 1.9.1 writes them, laid out by `dot`."""

import random
import subprocess
from collections import deque
from pathlib import Path


def project(seed, *, files=24, back_edges=0.0):
    """Each file's includes, in the order of its lines. Names without a folder are system headers."""
    rng = random.Random(seed)
    sources = files // 5
    paths = [f"src/s{number}.c" for number in range(sources)]
    paths += [f"lib/{'long' * rng.randrange(9)}h{number}.h" for number in range(files - sources)]
    includes = {}
    for index, path in enumerate(paths):
        later, earlier = paths[max(index + 1, sources) :], paths[sources:index]
        chosen = [f"sys{rng.randrange(6)}" for _ in range(rng.randint(0, 2))]
        for _ in range(rng.randint(0, 4)):
            among = earlier if rng.random() < back_edges else later
            chosen += rng.sample(among, min(1, len(among)))
        rng.shuffle(chosen)
        includes[path] = list(dict.fromkeys(chosen))
    return includes


def edges(includes):
    return {(path, other) for path, others in includes.items() for other in others if other in includes}


def page(path):
    return path.rpartition("/")[2].replace(".", "_8")


def write_maps(includes, folder: Path, *, max_nodes=1000):
    """Write both maps of each file that has neighbours, and return their paths."""
    included_by = {path: [other for other in includes if path in includes[other]] for path in includes}
    folder.mkdir(parents=True, exist_ok=True)
    graphs = {
        folder / f"{page(root)}{suffix}.map": _dot(
            root, neighbours, max_nodes, back=neighbours is included_by
        )
        for suffix, neighbours in (("__incl", includes), ("__dep__incl", included_by))
        for root in includes
        if 0 < len(neighbours[root]) < max_nodes
    }
    # One process for all: starting dot takes longer than a layout.
    maps = subprocess.run(
        ["dot", "-Tcmapx"], input="".join(graphs.values()), capture_output=True, text=True, check=True
    ).stdout.split("</map>\n")[:-1]
    for path, text in zip(graphs, maps, strict=True):
        path.write_text(text + "</map>\n")
    return list(graphs)


def _dot(root, neighbours, max_nodes, *, back):
    visible, queue = set(), deque([root])
    while queue and len(visible) < max_nodes:
        if (path := queue.popleft()) not in visible:
            visible.add(path)
            queue.extend(neighbours.get(path, ()))

    lines, written = [], set()

    def write(path):
        written.add(path)
        link = f',URL="${page(path)}.html"' if path in neighbours and path != root else ""
        label = "\\l".join(path[start : start + 22] for start in range(0, len(path), 22))
        lines.append(f'"{path}" [label="{label}",height=0.2,width=0.4{link},tooltip=" "];')
        for other in neighbours.get(path, ()):
            if other in visible:
                lines.append(f'"{path}" -> "{other}" [dir="{"back" if back else "forward"}"];')
                if other not in written:
                    write(other)

    write(root)
    body = "\n".join(lines)
    return f'digraph "{root}" {{\nnode [fontname="Helvetica",fontsize="10",shape=record];\n{body}\n}}\n'
