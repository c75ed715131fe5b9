"""The command line. Modules here import the driver and the readers late, to keep `--help` quick.

This one imports next to nothing, so that `main` is there to catch a Ctrl-C in the first moments.
"""

import gc
import os
import sys

TYPE_CHECKING = False  # `typing` takes longer to import than all the rest.
if TYPE_CHECKING:
    from collections.abc import Sequence

    from typer import Typer

_COMMANDS = ("load", "ask", "rules", "fix", "pictures", "browser", "database")  # In the order of `--help`.
_INTERRUPTED = 130


def __getattr__(name: str) -> "Typer":
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _app()


def main(arguments: "Sequence[str] | None" = None) -> None:
    # Imports and loads make many objects and few cycles, so the default of 700 mostly searches in vain.
    gc.set_threshold(200_000)
    try:
        _run(arguments)
    except (KeyboardInterrupt, Exception) as error:
        if _is_interrupt(error):
            sys.exit(_INTERRUPTED)
        raise


def _app() -> "Typer":
    from importlib import import_module

    from incgraph.cli.common import app

    for module in _COMMANDS:
        import_module(f"{__name__}.{module}")
    return app


def _run(arguments: "Sequence[str] | None") -> None:
    from incgraph.cli.common import complain
    from incgraph.cli.warnings import on_stderr
    from incgraph.errors import IncgraphError, InputError

    try:
        with on_stderr():
            _app()(arguments, prog_name="incgraph")
    except IncgraphError as error:
        complain("error", str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        place = (
            f"{os.fsdecode(error.filename)}: "
            if isinstance(error.filename, str | bytes | os.PathLike)
            else ""
        )
        complain("error", f"{place}{error.strerror or error}")
        sys.exit(InputError.exit_status)


def _is_interrupt(error: BaseException | None) -> bool:
    """Within an import or the making of a class, Ctrl-C comes out wrapped in another error."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None
