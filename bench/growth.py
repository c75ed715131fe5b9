"""Whether the parsers take linear time on runs of one awkward piece.

Their work is done inside regular expressions, where a test cannot count it.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench.timing import Result

from incgraph.build.commands import splitting
from incgraph.build.flags import parser
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.records.depfiles import parse_depfile
from incgraph.preprocess.syntax import scan

SHORT, LONG = 10_000, 80_000
# Below this, the ratio of two times is noise.
LEAST_SECONDS = 0.0005

SOURCE = ["/* ", ' R"(', "'\\", "\\ ", " #if", "<", "(", "!", "0||", "/**/", "\n#/*", " ", "\n", "#\0"]
SOURCE += ["\nimport a", "\nmodule a;", "a.", "@"]
LEADS = ["", "\n#if ", "\n#include ", "\n#embed ", "\nimport ", 'R"()"']


def run(work: Path) -> Iterator[Result]:
    def source(lead: str, text: str) -> object:
        return scan(f"{lead}{text};#".encode())

    def command(windows: bool, text: str) -> object:
        return parser.parse(splitting.split("cc " + text, windows), GNU)

    parsers: dict[str, tuple[list[Callable[[str], object]], list[str]]] = {
        "source text": ([partial(source, lead) for lead in LEADS], SOURCE),
        "a command": (
            [partial(command, False), partial(command, True)],
            ['"', "\\", "'a' ", "-I", "-Wp,", " "],
        ),
        "a depfile": (
            [lambda text: parse_depfile("m.o: m.c " + text)],
            ["\\", "\\\n", "$", "a:", " ", "\n", "#"],
        ),
    }
    for name, (variants, pieces) in parsers.items():
        ratio, piece = max((_growth(parse, piece), piece) for parse in variants for piece in pieces)
        what = f"Time for each byte of {name}, at {LONG // SHORT} times the length"
        yield (
            what,
            ratio,
            f"at most 3; quadratic is {LONG // SHORT}",
            f"the worst run, of `{piece!r}`".replace("|", "\\|"),
        )


def _growth(parse: Callable[[str], object], piece: str) -> float:
    def seconds(repeats: int) -> float:
        started = time.process_time()
        parse(piece * repeats)
        return time.process_time() - started

    # The lengths differ a little, so that no cache answers.
    short, long = (min(seconds(size + 2 * n) for n in range(3)) for size in (SHORT, LONG))
    return long / LONG / (max(short, LEAST_SECONDS) / SHORT)
