"""Parses the list of changed files that `incgraph impact -` reads from stdin.

It may be plain paths, or the output of `git diff --name-status`, each with or without `-z`. Git's other
formats are refused: taken for paths, their lines would match no file, and the change would seem harmless.
"""

import os
import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE

from incgraph.errors import InputError
from incgraph.files.text import plain
from incgraph.vcs.diff import take_names

# A letter and perhaps a score, as in `R087`. A merge has a letter for each parent.
_STATUS = re.compile(r"[ACDMRTUXB]{1,8}|[CDMR]\d{3}")
# How a line of each of git's other formats begins.
_OTHER_FORMATS = {
    "a patch": r"diff -|--- |\+\+\+ |@@+ ",
    "`git diff --stat`": r".* \| +(\d+( |$)|Bin|Unmerged)| *\d+ files? changed",
    "`git diff --numstat`": r"(\d+|-)\t(\d+|-)\t",
    "`git diff --dirstat`": r" *\d+\.\d% ",
    "`git diff --summary`": r" *((create|delete) mode \d|mode change \d|(rename|copy|rewrite) .*%\)$)",
    "`git diff --raw`": r":+\d{6} ",
    "`git ls-tree` or `git ls-files --stage`": r"[01]\d{5} \w+ \w+\t",
    "`git status`": r"(?!  )[ MTADRCUm?!]{2} |[12u] [.MTADRCU]{2} |[?!] |##? |On branch |HEAD detached ",
    "`git log`": r"(\* )?(commit )?[0-9a-f]{7,64}(\s|$)",
    "`git diff --name-status` without its tabs": r"[ACDMRTU]\d* ",
    "coloured output": r".*\x1b\[",
}
_OTHER_FORMAT = re.compile("|".join(f"(?:{pattern})" for pattern in _OTHER_FORMATS.values()))
_ADVICE = "Pipe in `git diff --name-only` or `git diff --name-status`, or give --git RANGE."


def parse_path_list(data: bytes) -> list[str]:
    """The changed paths. A renamed file is there under both names, and a copy under its new one.

    The list may be UTF-16 with a byte order mark, which is what a redirection in PowerShell writes.
    """
    text = plain(data)
    if b"\0" not in text:
        lines = (os.fsdecode(line) for line in text.splitlines() if line.strip())
        return [path for line in lines for path in _paths_on_line(line)]
    # With `-z` git prints each name's bytes as they are, so only UTF-16 is converted.
    is_utf16 = data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
    return _paths_between_nuls((text if is_utf16 else data).split(b"\0"))


def _paths_on_line(line: str) -> list[str]:
    fields = line.strip().split("\t")
    if paths := _paths_after_statuses(fields):
        return [*map(_unquoted, paths)]
    _refuse_other_format(line)
    if len(fields) > 1 and not os.path.lexists(line):  # Git would have quoted a name with a tab.
        raise InputError(f'stdin: "{line}" has several columns, and is not a path\n{_ADVICE}')
    return [_unquoted(line.strip())]


def _paths_between_nuls(parts: list[bytes]) -> list[str]:
    fields = [os.fsdecode(part) for part in parts if part.strip(b"\r\n")]
    starts_with_status = bool(fields) and _STATUS.fullmatch(fields[0]) and not os.path.lexists(fields[0])
    if starts_with_status and (paths := _paths_after_statuses(fields)):
        return paths
    # In a wide encoding the NULs are parts of characters, and most "names" come out one letter long.
    if sum(len(part) <= 1 for part in parts[:-1]) > max(1, len(parts) / 2):
        raise InputError(
            "stdin: the list of paths is UTF-32, or UTF-16 with no byte order mark\nSave it as UTF-8."
        )
    if starts_with_status:
        raise InputError(f"stdin: the output of `git diff --name-status -z` is cut short\n{_ADVICE}")
    for field in fields:
        _refuse_other_format(field)
    return fields


def _paths_after_statuses(fields: list[str]) -> list[str] | None:
    """The changed paths, if `fields` are statuses, each followed by its names. Otherwise None."""
    paths = []
    remaining = iter(fields)
    for status in remaining:
        if not _STATUS.fullmatch(status):
            return None
        try:
            # In a merge, even a rename has only one name. There the status has no score.
            old, new = take_names(status if status[-1].isdigit() else "M", remaining)
        except StopIteration:
            return None
        paths += [new] if status[0] == "C" or old == new else [old, new]
    return paths


def _refuse_other_format(line: str) -> None:
    """A file that exists may have any name."""
    if _OTHER_FORMAT.match(line) and not os.path.lexists(line):
        name = next(name for name, pattern in _OTHER_FORMATS.items() if re.match(pattern, line))
        raise InputError(f'stdin: "{line}" is not a path, and looks like {name}\n{_ADVICE}')


def _unquoted(name: str) -> str:
    """Git puts a path with unusual characters in quotes, with C's escapes for its bytes."""
    if len(name) > 2 and name.startswith('"') and name.endswith('"'):
        escaped = os.fsencode(name[1:-1])
        return os.fsdecode(escaped.decode("unicode_escape", "replace").encode("latin-1", "replace"))
    return name
