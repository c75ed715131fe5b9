"""Where incgraph keeps what it can fetch or work out again."""

import os
from contextlib import suppress
from pathlib import Path


def cache_home() -> Path:
    """INCGRAPH_CACHE, or else the user's cache folder. It may not exist yet."""
    if chosen := os.environ.get("INCGRAPH_CACHE"):
        with suppress(RuntimeError):  # `~name` of no user stays as it is, as in a shell.
            return Path(chosen).expanduser().absolute()
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("incgraph").absolute()
