"""What `incgraph --help` and `incgraph --version` print."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup

_COMMANDS_BY_JOB = {
    "Load": ("init", "load", "doctor"),
    "Ask about includes": (
        "impact",
        "why",
        "deps",
        "hotspots",
        "cycles",
        "unused",
        "folders",
        "uses",
        "history",
    ),
    "Make the build faster": ("speedup", "cuts", "whatif", "fix", "split", "pch"),
    "Guard it in CI": ("check", "review", "diff"),
    "Look and explore": ("report", "draw", "browse", "queries", "cypher"),
    "Manage the database": ("graphs", "drop", "db"),
}


class CommandsByJob(TyperGroup):
    """Lists the commands under headings, each with the whole first sentence of its help."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in _COMMANDS_BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl(
                    [(name.ljust(width), self.commands[name].get_short_help_str(limit=200)) for name in names]
                )


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        typer.echo(f"incgraph {version('incgraph')}")
        raise typer.Exit


def program(
    version: Annotated[
        bool,
        typer.Option("--version", is_eager=True, callback=_print_version, help="Show the version and exit."),
    ] = False,
) -> None:
    """Find what a change to a C or C++ header rebuilds, and make the build faster.

    Start with `incgraph init` and `incgraph load`, then ask `incgraph impact FILE`.
    """
