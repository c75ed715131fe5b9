"""The command line. Each command takes its arguments, calls the Python API, and prints the result.

`main` is the only entrance. The modules here import the Neo4j driver and the readers inside their commands,
to keep `--help` quick. This one imports next to nothing, so that `main` can catch even an early Ctrl-C.
"""

import gc
import os
import sys

TYPE_CHECKING = False  # `typing` takes longer to import than all the rest.
if TYPE_CHECKING:
    from collections.abc import Sequence

    from typer import Typer

INTERRUPTED = 130  # The exit status after Ctrl-C.

# Importing one of these registers its commands.
_COMMAND_MODULES = (
    "load",
    "ask",
    "rules",
    "history",
    "speedup",
    "fix",
    "declarations",
    "pictures",
    "browser",
    "database",
)


def __getattr__(name: str) -> "Typer":
    """Offers the Typer `app`, with all its commands, without importing it before it is used."""
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _app()


def main(arguments: "Sequence[str] | None" = None) -> None:
    """Runs one command, by default that of `sys.argv`, and exits with its status."""
    # Imports and loads make many objects and few cycles. At its default of 700, the collector runs in vain.
    gc.set_threshold(200_000)
    try:
        _run(arguments)
    except (KeyboardInterrupt, Exception) as error:
        if _is_interrupt(error):
            sys.exit(INTERRUPTED)
        raise


def _app() -> "Typer":
    from importlib import import_module

    from incgraph.cli.common import app

    for module in _COMMAND_MODULES:
        import_module(f"{__name__}.{module}")
    return app


def _run(arguments: "Sequence[str] | None") -> None:
    """This is the one place where an expected failure becomes a message and an exit status."""
    from incgraph.cli.output import logged_warnings_on_stderr, tell
    from incgraph.errors import IncgraphError, InputError

    try:
        with logged_warnings_on_stderr():
            _app()(arguments, prog_name="incgraph")
    except IncgraphError as error:
        tell("error", str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        message = error.strerror or str(error)
        if isinstance(error.filename, str | bytes | os.PathLike):
            message = f"{os.fsdecode(error.filename)}: {message}"
        tell("error", message)
        sys.exit(InputError.exit_status)


def _is_interrupt(error: BaseException | None) -> bool:
    """Within an import or the making of a class, Ctrl-C comes out wrapped in another error."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None
