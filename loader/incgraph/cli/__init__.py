"""The command line. Modules here import the driver and the readers late, to keep `--help` quick."""

import gc
import os
import sys
from collections.abc import Sequence

from incgraph.cli import load, ask, rules, fix, pictures, browser, database  # isort: skip  (The order in `--help`.)
from incgraph.cli.common import app, complain
from incgraph.errors import IncgraphError, InputError

__all__ = ["app", "ask", "browser", "database", "fix", "load", "main", "pictures", "rules"]


def main(arguments: Sequence[str] | None = None) -> None:
    # Imports and loads make many objects and few cycles, so the default of 700 mostly searches in vain.
    gc.set_threshold(200_000)
    try:
        app(arguments, prog_name="incgraph")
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
