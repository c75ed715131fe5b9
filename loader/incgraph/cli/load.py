"""The commands `init` and `load`."""

import gc
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from incgraph.cli.common import ExcludeOption, GraphOption, app, database, example
from incgraph.cli.output import tell, write
from incgraph.prose import counted
from incgraph.readers.options import InputKind
from incgraph.views.text import printable

if TYPE_CHECKING:
    from incgraph.loading import LoadSummary


@app.command(epilog=example("incgraph init && incgraph load"))
def init(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="The project. [default: the one that you are in]")
    ] = None,
) -> None:
    """Look at the project, and write its settings to incgraph.toml."""
    from incgraph import api

    result = api.init(folder)
    lines = [f"Wrote {result.path}." if result.written else f"Left {result.path} as it is.", *result.notes]
    write("".join(printable(line) + "\n" for line in lines))


@app.command(
    epilog=example(
        "incgraph load",
        "incgraph load build/compile_commands.json --system",
        "incgraph load . -I include --exclude 'third_party/'",
        "incgraph load docs/html --graph docs",
    )
)
def load(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="A compile database, build folder, source tree or Doxygen output. "
            "[default: the inputs of incgraph.toml, else the graph's last load]",
        ),
    ] = None,
    graph: GraphOption = None,
    kind: Annotated[
        InputKind | None, typer.Option("--as", help="The inputs' kind, if their content misleads.")
    ] = None,
    root: Annotated[Path | None, typer.Option(metavar="DIR", help="What paths are relative to.")] = None,
    include_dirs: Annotated[
        list[Path] | None,
        typer.Option("-I", "--include-dir", metavar="DIR", help="A folder to search for headers."),
    ] = None,
    exclude: ExcludeOption = None,
    exact: Annotated[
        bool | None,
        typer.Option(
            "--exact/--no-exact", help="Ask the build's compiler. Runs the programs that the input names."
        ),
    ] = None,
    ask_compiler: Annotated[
        bool, typer.Option("--ask-compiler", help="With --exact: run the compiler on every unit. Slower.")
    ] = False,
    path_map: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="FROM=TO", help="Read a build that was made under another path."),
    ] = None,
    system: Annotated[
        bool | None, typer.Option("--system/--no-system", help="Follow the compiler's own headers too.")
    ] = None,
    docs_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where the Doxygen pages are served.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail rather than skip an unreadable file.")
    ] = False,
    costs: Annotated[
        bool, typer.Option("--costs", help="Compute costs now, however long that takes.")
    ] = False,
    again: Annotated[
        bool, typer.Option("--again", help="Repeat the graph's last load, whatever incgraph.toml names.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Load even if nothing has changed.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the summary as JSON.")] = False,
) -> None:
    """Replace a graph with what the inputs say."""
    with _without_garbage_collection(), database() as opened:
        summary = opened.load(
            *(paths or ()),
            graph=graph,
            kind=kind,
            root=root,
            include_dirs=include_dirs or (),
            exclude=exclude or (),
            exact=exact,
            ask_compiler=ask_compiler,
            path_map=path_map or (),
            system=system,
            docs_url=docs_url,
            strict=strict,
            costs=costs,
            again=again,
            force=force,
        )
    for warning in summary.warnings:
        tell("warning", warning)
    if summary.replaced_root:
        tell(
            "warning",
            f'this replaced another project: graph "{summary.graph}" was of {summary.replaced_root}\n'
            "To keep both, give each a name with `incgraph init` or --graph.",
        )
    lines = [json.dumps(asdict(summary))] if as_json else map(printable, _describe(summary))
    write("".join(line + "\n" for line in lines))


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A load makes millions of objects and next to no cycles. One collection cost 0.15 s on RocksDB."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # Or the next collection would go over all of them.
        gc.enable()


def _describe(summary: "LoadSummary") -> list[str]:
    lines = [
        f'Loaded graph "{summary.graph}": {counted(summary.files, "file")} '
        f"({counted(summary.sources, 'source')}, {counted(summary.headers, 'header')}, "
        f"{summary.externals:,} external), "
        f"{counted(summary.includes, 'include')} ({summary.includes - summary.derived:,} stated, "
        f"{summary.derived:,} derived).",
    ]
    if summary.root:
        lines.append(f"Root: {summary.root}")
    if summary.unchanged:
        lines.append("Nothing has changed since the last load, so nothing was written.")
    lines += summary.notes
    if summary.reaches:
        lines.append(f"Included by a route that the input does not show: {counted(summary.reaches, 'pair')}.")
    if not summary.complete:
        gaps = ", ".join(f"{problem}: {times:,}" for problem, times in summary.gaps.items())
        causes = f" ({gaps})" if gaps else ""
        lines.append(f"The graph is incomplete{causes}, so answers are lower bounds. See `incgraph doctor`.")
    return lines
