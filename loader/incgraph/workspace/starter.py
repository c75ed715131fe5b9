"""`incgraph init`: writes the settings that a look at the project suggests, and keeps what the file has."""

import hashlib
import json
import os
import re
import shlex
import shutil
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from incgraph.build.folders import declared_sources
from incgraph.errors import FileError, readable
from incgraph.files.disk import Disk
from incgraph.vcs.top_level import git_top_level
from incgraph.workspace import discovery, settings

_COMMENTS = {
    "graph": "The name of this project's graph.",
    "inputs": "What a bare `incgraph load` reads. Paths start at this file's folder.",
    "root": "Files outside this folder are external.",
    "exact": "Follow only the includes that the build's compiler takes.",
    "system": "Count the compiler's own headers too.",
    "exclude": "Left out of the graph. Globs are those of .gitignore.",
}
_CONFIGURE = {
    "CMakeLists.txt": ("cmake", "-S", ".", "-B", "{build}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"),
    "meson.build": ("meson", "setup", "{build}"),
    "Makefile": ("bear", "--", "make", "-B"),
}
_WHOLE_TREE = ["."]


@dataclass(frozen=True)
class Started:
    path: Path
    written: bool  # False if the file had every setting already.
    settings: dict[str, Any]  # As the file now has them, without its rules.
    notes: list[str]


def start(folder: Path | None) -> Started:
    if folder and not folder.is_dir():
        raise FileError(folder, "no such folder")
    folder = folder.resolve() if folder else _project_around(Path.cwd())
    path = folder / settings.NAME
    if path.is_symlink():
        raise FileError(path, "it is a link, and init writes through none\nEdit the file that it leads to.")
    kept, text = (settings.read(path).values, settings.text_of(path)) if path.exists() else ({}, "")
    found = discovery.look_at(folder)
    if found.build and kept.get("inputs") == _WHOLE_TREE:
        kept, text = _without_the_tree(kept, text, found.build)

    wanted: dict[str, Any] = {"graph": _name(folder)}
    if "inputs" not in kept:
        wanted |= {"inputs": [found.build] if found.build else _WHOLE_TREE, "root": "."}
        wanted |= {"exact": True, "system": True} if found.build and not found.refusal else {}
        wanted["exclude"] = found.excludes
    added = {key: value for key, value in wanted.items() if key not in kept}
    if added:
        _replace(path, _lines(added, found.vendored), text)
    values = kept | added
    return Started(path, bool(added), values, _notes(folder, values, found if "inputs" in added else None))


def _project_around(here: Path) -> Path:
    """That of the nearest settings, else git's, unless a project within the repository is meant."""
    top, nearest = git_top_level(here), settings.nearest()
    if nearest and (top is None or nearest.is_relative_to(top)):
        return nearest.parent
    if build := declared_sources(str(here), Disk(), str):
        return Path(build.sources)
    if top:
        return here if here == top or discovery.look_at(here).build else top
    above = [folder for folder in (here, *here.parents) if (folder / "CMakeLists.txt").is_file()]
    return next((folder for folder in above if folder.parent not in above), here)


def _without_the_tree(kept: dict[str, Any], text: str, build: str) -> tuple[dict[str, Any], str]:
    """Undoes an `init` from before the build had a compile database. The user's own lines stay."""
    ours = {key: _lines({key: kept[key]}, []) for key in ("inputs", "exclude") if key in kept}
    if ours["inputs"] not in text.replace("\r\n", "\n"):
        return kept, text
    text = re.sub(re.escape(ours["inputs"]).replace("\\\n", r"\r?\n"), "", text, count=1)
    values = {key: value for key, value in kept.items() if key != "inputs"}
    if (glob := discovery.glob_of(build)) in values.get("exclude", ()):
        # The build's generated headers are part of it.
        edited = re.sub(rf"(?m)^(exclude = \[.*?){re.escape(_toml(glob))},? ?", r"\1", text, count=1)
        values["exclude"], text = tomllib.loads(edited)["exclude"], edited
    return values, text


def _name(folder: Path) -> str:
    """Two projects may well lie in folders of one name."""
    word = re.sub(r"[^\w.]+", "-", folder.name).strip("-")[:40] or "project"
    return f"{word}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:6]}"


def _lines(values: dict[str, Any], vendored: list[str]) -> str:
    lines = "".join(f"# {_COMMENTS[key]}\n{key} = {_toml(value)}\n" for key, value in values.items())
    if vendored and "exclude" in values:
        lines += f"# To leave out other people's code too, add {', '.join(map(_toml, vendored))}.\n"
    return lines


def _toml(value: Any) -> str:
    """JSON's strings, lists and booleans are TOML's too, but for a bare DEL."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _replace(path: Path, lines: str, old: str) -> None:
    """The new keys go first: below a `[[rule]]` they would be the rule's."""
    head = lines + "\n" * bool(old)
    text = (head.replace("\n", "\r\n") if "\r\n" in old else head) + old
    with readable(path):
        if not old:
            path.write_bytes(text.encode())
            return
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(text.encode())
        shutil.copymode(path, draft.name)
        Path(draft.name).replace(path)


def _notes(folder: Path, values: dict[str, Any], found: discovery.ProjectSurvey | None) -> list[str]:
    how = "exactly, with the system's headers" if values.get("exact") and values.get("system") else None
    inputs = "the source tree" if values["inputs"] == _WHOLE_TREE else ", ".join(values["inputs"])
    notes = [f'Graph "{values["graph"]}" is loaded from {inputs}{f", {how}" if how else ""}.']
    if found:
        notes += found.passed_over
        if found.refusal:
            notes.append(
                f"Left `exact` out: {found.refusal}. If you trust it: incgraph load --exact --system"
            )
    if values["inputs"] == _WHOLE_TREE and not (folder / settings.DATABASE).exists():
        marker = next((name for name in _CONFIGURE if (folder / name).is_file()), None)
        if marker:
            build = next((cache.parent.name for cache in sorted(folder.glob("*/CMakeCache.txt"))), "build")
            command = shlex.join(word.format(build=build) for word in _CONFIGURE[marker])
            there = "" if folder == Path.cwd() else f"cd {shlex.quote(str(folder))} && "
            notes += [
                "There is no compile database, so every #if branch counts. For this build's own answers, run",
                f"  {there}{command}",
                "and then `incgraph init` again.",
            ]
    return [*notes, "Next: incgraph load"]
