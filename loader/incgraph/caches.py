"""Where incgraph keeps what it can fetch or work out again."""

import os
from pathlib import Path


def cache_home() -> Path:
    """INCGRAPH_CACHE, or else the user's cache folder. It may not exist yet."""
    if chosen := os.environ.get("INCGRAPH_CACHE"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("incgraph").absolute()
