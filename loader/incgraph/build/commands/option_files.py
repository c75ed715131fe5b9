"""Reads files that hold more of a command: response files, `--config`, `-specs`, and ninja's variables."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial

from incgraph.build.commands.response_files import with_response_files
from incgraph.build.commands.splitting import split
from incgraph.build.flags.dialects import find_program
from incgraph.build.path_map import PathMap, rooted, shown
from incgraph.errors import InputError, cause_of
from incgraph.facts import Effect, Problem, storable
from incgraph.files.disk import Disk, parent
from incgraph.files.text import read_text

_RESPONSE_COMMENT = re.compile(r"^[ \t]*+#.*|/\*.*?\*/", re.M)
_CONFIG_COMMENT = re.compile(r"^[ \t]*+#.*", re.M)
_NESTED_CONFIG = re.compile("(?:@|--config=)(.+)")

# In a specs file, `*name:` is followed by the text of that spec, up to an empty line.
_SPEC = re.compile(r"^\*(\w+):[ \t]*\n((?:.+\n?)*)", re.M)
# The opening of a condition or a call, a bracket, another `%` directive, plain text, or blanks.
_SPEC_PIECE = re.compile(r"%:?[\w-]*+[({]|[(){}]|%[^\s({]*+|[^\s%(){}]++|\s++")
_PREPROCESSORS_SPECS = (
    "self_spec",
    "cpp",
    "cpp_options",
    "cpp_unique_options",
    "cc1",
    "cc1_options",
    "cc1plus",
)
_INCLUDE_OPTION = re.compile(r"(?<![\w-])-(?:I|i(?:quote|system|dirafter|nclude|macros))")


class OptionFiles:
    """Gives the arguments in each such file, with `--map` applied. Each file is read once.

    A file that cannot be read gives no arguments, and shows up in `problems`.
    """

    def __init__(self, disk: Disk, path_map: PathMap) -> None:
        self._disk = disk
        self._map = path_map
        self._arguments: dict[tuple[str, object], list[str]] = {}  # By path, and the syntax it was read in.
        self._unknown: dict[str, str] = {}  # By path, why its flags are not all known.

    def response(self, directory: str, windows: bool, has_comments: bool, name: str) -> list[str]:
        """The arguments in the response file `name`. Files that it names in turn are left to the caller."""

        def parse(text: str) -> list[str]:
            return split(_RESPONSE_COMMENT.sub("", text) if has_comments else text, windows)

        path = self._disk.locate(directory, rooted(name), windows)
        # CMake names a map of C++ modules that only the build writes. It adds nothing to the include path.
        arguments = self._read(path, (windows, has_comments), parse, needed=not name.endswith(".modmap"))
        if not self._map:
            return arguments
        return [self._map.argument(argument, directory) for argument in arguments]

    def config(self, name: str, command: list[str], directory: str) -> list[str]:
        """The arguments in the Clang configuration file `name`, and in the files that it names."""
        return with_response_files(
            self._config_file(_find_config(name, command, directory)), self._config_file
        )

    def specs(self, name: str, folders: list[str]) -> list[str]:
        """The options that the GCC specs file `name`, in one of `folders`, always gives the preprocessor.

        A bare name that none of `folders` has is the toolchain's own, as `nano.specs` is, and changes only
        the system's folders.
        """
        candidates = [os.path.join(folder, name) for folder in folders]
        path = next(filter(os.path.isfile, candidates), candidates[0])
        return self._read(path, "specs", partial(self._parse_specs, path), needed="/" in name)

    def variables(self, directory: str, name: str) -> dict[str, str]:
        """The `INCLUDE` variable in the file of `ninja -t msvc -e`.

        That file only does what a developer's prompt would, so its absence is no problem.
        """
        path = self._disk.locate(directory, name, any_case=True)
        variables = {}
        for assignment in self._read(path, "variables", lambda text: text.split("\0"), needed=False):
            variable, _, value = assignment.partition("=")
            if variable.upper() == "INCLUDE":
                variables["INCLUDE"] = self._map.argument(value)
        return variables

    def problems(self) -> Iterator[Problem]:
        """A row of `doctor` for each file whose flags are not all known."""
        for path, cause in self._unknown.items():
            if path.endswith((".cfg", "specs")):
                fix = "Load with --exact where the build's compiler is installed."
            else:
                fix = (
                    "Build with response files kept (ninja -d keeprsp), "
                    "or export them expanded (ninja -t compdb -x)."
                )
            detail = f"its flags are unknown: {cause}"
            yield Problem("missing-response-file", storable(shown(path)), detail, fix, Effect.HIDES)

    def _read(
        self, path: str, syntax: object, parse: Callable[[str], list[str]], needed: bool = True
    ) -> list[str]:
        key = path, syntax
        if key not in self._arguments:
            try:
                self._arguments[key] = [argument.replace("\0", "") for argument in parse(read_text(path))]
            except InputError as error:
                self._arguments[key] = []
                if needed:
                    self._unknown[path] = cause_of(error)
        return self._arguments[key]

    def _config_file(self, path: str) -> list[str]:
        return self._read(path, "config", partial(self._parse_config, parent(path)))

    def _parse_config(self, folder: str, text: str) -> list[str]:
        """A file named within a configuration file is relative to its `folder`, and comes out as `@path`."""
        arguments = []
        for written in split(_CONFIG_COMMENT.sub("", text)):
            if written.startswith("$"):  # Only the linker gets these.
                continue
            argument = self._map.argument(written).replace("<CFGDIR>", folder)
            nested = _NESTED_CONFIG.fullmatch(argument)
            arguments.append("@" + os.path.join(folder, nested[1]) if nested else argument)
        return arguments

    def _parse_specs(self, path: str, text: str) -> list[str]:
        """Takes the text outside any `%{…}` or `%(…)`. Conditions are not evaluated, but are reported."""
        unconditional = []
        depth = 0
        is_incomplete = bool(re.search(r"(?m)^%include", text))
        for name, spec in _SPEC.findall(text.replace("\\\n", " ")):
            for piece in _SPEC_PIECE.findall(" " + spec.removeprefix("+")):
                if piece.endswith(("(", "{")):
                    depth += 1
                elif piece in (")", "}"):
                    depth -= 1
                elif piece.startswith("%"):
                    continue
                elif depth == 0 and name in _PREPROCESSORS_SPECS:
                    unconditional.append(piece)
                elif _INCLUDE_OPTION.search(piece) and not name.startswith(("link", "asm")):
                    is_incomplete = True
        if is_incomplete:
            self._unknown[path] = (
                "it includes other specs, or names headers or their folders under a condition"
            )
        return [self._map.argument(argument) for argument in "".join(unconditional).split()]


def _find_config(name: str, command: list[str], directory: str) -> str:
    """Clang looks for a bare name in the user's folder, then in the system's, then beside itself."""
    fallback = os.path.join(directory, name)
    if "/" in name:
        return fallback
    options = [argument.partition("=") for argument in command]
    folders = []
    for wanted in ("--config-user-dir", "--config-system-dir"):
        folders += [value for option, _, value in options if option == wanted]
    if program := find_program(command[0], directory):
        folders += [parent(program), parent(os.path.realpath(program))]
    candidates = (
        os.path.join(directory, folder, name + ending) for folder in folders for ending in ("", ".cfg")
    )
    return next(filter(os.path.isfile, candidates), fallback)
