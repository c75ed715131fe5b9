"""Spells a linker's symbol for a message."""

import subprocess

_DEMANGLING_SECONDS = 10


def demangled(symbol: str) -> str:
    """Returns the symbol as C++ writes it, or as it is if `c++filt` is not installed or does not answer."""
    try:
        done = subprocess.run(
            ["c++filt"],
            input=symbol,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_DEMANGLING_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return symbol
    return done.stdout.strip() or symbol
