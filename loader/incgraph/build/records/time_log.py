"""Reads `.ninja_log`: when each output's command started and ended."""

import re

from incgraph.errors import FileError
from incgraph.files.text import read_text

_FIRST_VERSION = 5
_START = re.compile(r"# ninja log v(\d{1,9})\n")
# Start and end in milliseconds, the output's time stamp, the output, and a hash of the command.
_ENTRY = re.compile(r"^(\d{1,15})\t(\d{1,15})\t-?\d+\t([^\t\n]+)\t\w", re.M)


def read_log(path: str) -> dict[str, float]:
    """The seconds that each output took, by its name in the log. Of several lines, the last one holds."""
    text = read_text(path)
    start = _START.match(text)
    if not start:
        raise FileError(path, 'it does not start with "# ninja log v5" or a later version')
    if int(start[1]) < _FIRST_VERSION:
        raise FileError(path, f"it has version {start[1]}, and only {_FIRST_VERSION} and later are read")
    entries = _ENTRY.findall(text)
    # A build that is killed, or still runs, leaves its last line unfinished.
    if not entries and text[start.end() :].rpartition("\n")[0].strip():
        raise FileError(path, "no line has the five fields, separated by tabs, that ninja writes")
    return {
        output: (int(end) - int(begin)) / 1000 for begin, end, output in entries if int(end) >= int(begin)
    }
