"""`incgraph init`: writes the settings that a look at the project suggests, and keeps what the file has."""

import hashlib
import json
import os
import re
import shlex
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from incgraph.build.folders import declared_sources
from incgraph.errors import FileError
from incgraph.files.disk import Disk
from incgraph.files.output import write_file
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
# For each build system's top file, the command that makes a compile database.
_CONFIGURE = {
    "CMakeLists.txt": ("cmake", "-S", ".", "-B", "{build}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"),
    "meson.build": ("meson", "setup", "{build}"),
    "Makefile": ("bear", "--", "make", "-B"),
}
_WHOLE_TREE = ["."]


@dataclass(frozen=True)
class InitResult:
    """What `incgraph init` did."""

    path: Path  # Of the settings file.
    written: bool  # False if the file had every setting already.
    settings: dict[str, Any]  # As the file now has them, without its rules.
    notes: list[str]  # What to tell the user.


def init(folder: Path | None) -> InitResult:
    """Adds the missing settings to the file in `folder`, or in the project around the current folder."""
    if folder and not folder.is_dir():
        raise FileError(folder, "no such folder")
    folder = folder.resolve() if folder else _project_around(Path.cwd())
    path = folder / settings.NAME
    if path.is_symlink():
        raise FileError(path, "it is a link, and init writes through none\nEdit the file that it leads to.")
    kept, text = (settings.read(path).values, settings.text_of(path)) if path.exists() else ({}, "")
    survey = discovery.look_at(folder)
    if survey.build and kept.get("inputs") == _WHOLE_TREE:
        kept, text = _without_whole_tree_input(kept, text, survey.build)

    suggested: dict[str, Any] = {"graph": _graph_name(folder)}
    if "inputs" not in kept:  # The other settings are about the inputs, so they go with whoever chose those.
        suggested |= {"inputs": [survey.build] if survey.build else _WHOLE_TREE, "root": "."}
        if survey.build and not survey.refusal:
            suggested |= {"exact": True, "system": True}
        suggested["exclude"] = survey.excludes
    added = {key: value for key, value in suggested.items() if key not in kept}
    if added:
        _prepend(path, _commented_toml(added, survey.vendored), text)
    values = kept | added
    notes = _notes(folder, values, survey if "inputs" in added else None)
    return InitResult(path, bool(added), values, notes)


def _project_around(here: Path) -> Path:
    """The folder in which the settings file belongs, for a user who stands in `here`."""
    top, nearest = git_top_level(here), settings.nearest()
    if nearest and (top is None or nearest.is_relative_to(top)):
        return nearest.parent
    if build := declared_sources(str(here), Disk(), str):  # `here` is a build folder.
        return Path(build.sources)
    if top:
        # A subfolder with a build of its own is one of several projects in the repository.
        return here if here == top or discovery.look_at(here).build else top
    # Without git, go up from the nearest CMakeLists.txt for as long as the parent has one too.
    with_cmake = [folder for folder in (here, *here.parents) if (folder / "CMakeLists.txt").is_file()]
    return next((folder for folder in with_cmake if folder.parent not in with_cmake), here)


def _without_whole_tree_input(kept: dict[str, Any], text: str, build: str) -> tuple[dict[str, Any], str]:
    """The settings and the file's text, less what `init` wrote before the build had a compile database.

    An `inputs` line that does not stand under init's own comment is the user's, and then nothing changes.
    """
    our_lines = _commented_toml({"inputs": _WHOLE_TREE}, [])
    if our_lines not in text.replace("\r\n", "\n"):
        return kept, text
    with_any_line_end = re.escape(our_lines).replace("\\\n", r"\r?\n")
    text = re.sub(with_any_line_end, "", text, count=1)
    values = {key: value for key, value in kept.items() if key != "inputs"}
    build_glob = discovery.glob_of(build)
    if build_glob in values.get("exclude", ()):
        # The build folder is no longer excluded, since its generated headers are part of the build.
        text = re.sub(rf"(?m)^(exclude = \[.*?){re.escape(_toml(build_glob))},? ?", r"\1", text, count=1)
        values["exclude"] = tomllib.loads(text)["exclude"]
    return values, text


def _graph_name(folder: Path) -> str:
    """The folder's name and a hash of its path, since two projects may well lie in folders of one name."""
    word = re.sub(r"[^\w.]+", "-", folder.name).strip("-")[:40] or "project"
    return f"{word}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:6]}"


def _commented_toml(values: dict[str, Any], vendored: list[str]) -> str:
    lines = "".join(f"# {_COMMENTS[key]}\n{key} = {_toml(value)}\n" for key, value in values.items())
    if vendored and "exclude" in values:
        lines += f"# To leave out other people's code too, add {', '.join(map(_toml, vendored))}.\n"
    return lines


def _toml(value: Any) -> str:
    """The value in TOML, which writes strings, lists and booleans as JSON does, but wants DEL escaped."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _prepend(path: Path, lines: str, old_text: str) -> None:
    """Writes `lines` and then the old text. Below a `[[rule]]` table, the new keys would be the rule's."""
    if old_text:
        line_end = "\r\n" if "\r\n" in old_text else "\n"
        lines = (lines + "\n").replace("\n", line_end)
    write_file(path, (lines + old_text).encode())


def _notes(folder: Path, values: dict[str, Any], survey: discovery.ProjectSurvey | None) -> list[str]:
    """What to tell the user. `survey` is given only if it chose the inputs."""
    is_whole_tree = values["inputs"] == _WHOLE_TREE
    inputs = "the source tree" if is_whole_tree else ", ".join(values["inputs"])
    how = ", exactly, with the system's headers" if values.get("exact") and values.get("system") else ""
    notes = [f'Graph "{values["graph"]}" is loaded from {inputs}{how}.']
    if survey:
        notes += survey.passed_over
        if survey.refusal:
            notes.append(
                f"Left `exact` out: {survey.refusal}. If you trust it: incgraph load --exact --system"
            )
    if is_whole_tree and not (folder / settings.DATABASE).exists():
        notes += _how_to_make_a_database(folder)
    return [*notes, "Next: incgraph load"]


def _how_to_make_a_database(folder: Path) -> list[str]:
    """Lines of advice, or none if the project's build system is not known."""
    top_file = next((name for name in _CONFIGURE if (folder / name).is_file()), None)
    if top_file is None:
        return []
    build = next((cache.parent.name for cache in sorted(folder.glob("*/CMakeCache.txt"))), "build")
    command = shlex.join(argument.format(build=build) for argument in _CONFIGURE[top_file])
    if folder != Path.cwd():
        command = f"cd {shlex.quote(str(folder))} && {command}"
    return [
        "There is no compile database, so every #if branch counts. For this build's own answers, run",
        f"  {command}",
        "and then `incgraph init` again.",
    ]
