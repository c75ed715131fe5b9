"""Files that hold more of a command: response files, `--config`, `-specs`, and ninja's variables."""

import os
import re
import shutil
from collections.abc import Callable, Iterator

from incgraph.build.commands import splitting
from incgraph.build.path_map import PathMap, rooted, shown
from incgraph.errors import InputError, cause_of
from incgraph.facts import Effect, Problem, storable
from incgraph.files.disk import Disk, parent
from incgraph.files.text import read_text

_COMMENT = re.compile(r"^[ \t]*+#.*|/\*.*?\*/", re.M)
_SPEC = re.compile(r"^\*(\w+):[ \t]*\n((?:.+\n?)*)", re.M)
_PREPROCESSORS_SPECS = (
    "self_spec",
    "cpp",
    "cpp_options",
    "cpp_unique_options",
    "cc1",
    "cc1_options",
    "cc1plus",
)
_ABOUT_INCLUDES = re.compile(r"(?<![\w-])-(?:I|i(?:quote|system|dirafter|nclude|macros))")
_SPEC_PIECE = re.compile(r"%:?[\w-]*+[({]|[(){}]|%[^\s({]*+|[^\s%(){}]++|\s++")


class OptionFiles:
    def __init__(self, disk: Disk, path_map: PathMap) -> None:
        self._disk = disk
        self._map = path_map
        self._words: dict[tuple[str, object], list[str]] = {}
        self._lost: dict[str, str] = {}

    def response(self, directory: str, windows: bool, comments: bool, name: str) -> list[str]:
        """`comments` are allowed by the compilers that have an option of their own for such files."""

        def split(text: str) -> list[str]:
            return splitting.split(_COMMENT.sub("", text) if comments else text, windows)

        path = self._disk.locate(directory, rooted(name), windows)
        # CMake names a map of C++ modules, written only during the build, which holds no search path.
        found = self._read(path, (windows, comments), split, needed=not name.endswith(".modmap"))
        return [self._map.word(word, directory) for word in found] if self._map else found

    def config(self, name: str, command: list[str], directory: str) -> list[str]:
        """A bare name is looked for where Clang looks. Files within it are relative to it."""
        options = [word.partition("=") for word in command]
        homes = [at for key in ("user", "system") for word, _, at in options if word == f"--config-{key}-dir"]
        program = os.path.join(directory, command[0]) if "/" in command[0] else shutil.which(command[0])
        homes += [parent(program), parent(os.path.realpath(program))] if program else []
        tried = [os.path.join(directory, home, name + end) for home in homes for end in ("", ".cfg")]
        path = next(filter(os.path.isfile, [] if "/" in name else tried), os.path.join(directory, name))
        return splitting.with_response_files(self._config_file(path), self._config_file)

    def _config_file(self, path: str) -> list[str]:
        def split(text: str) -> list[str]:
            home = parent(path)
            found = splitting.split(re.sub(r"(?m)^[ \t]*+#.*", "", text))
            # `$` marks what only the linker gets.
            found = [self._map.word(word).replace("<CFGDIR>", home) for word in found if word[:1] != "$"]
            nested = (re.fullmatch("(?:@|--config=)(.+)", word) for word in found)
            return [
                "@" + os.path.join(home, name[1]) if name else word
                for word, name in zip(found, nested, strict=True)
            ]

        return self._read(path, "config", split)

    def specs(self, name: str, folders: list[str]) -> list[str]:
        """The options that the file always gives the preprocessor.

        A bare name that none of `folders` has is the toolchain's own, as `nano.specs` is, and changes only
        the system's folders.
        """
        tried = [os.path.join(folder, name) for folder in folders]
        path = next(filter(os.path.isfile, tried), tried[0])
        return self._read(path, "specs", lambda text: self._plain_specs(path, text), needed="/" in name)

    def _plain_specs(self, path: str, text: str) -> list[str]:
        plain, depth = [], 0
        unread = bool(re.search(r"(?m)^%include", text))
        for name, spec in _SPEC.findall(text.replace("\\\n", " ")):
            for piece in _SPEC_PIECE.findall(" " + spec.removeprefix("+")):
                if piece[0] == "%" or piece in ("(", "{", ")", "}"):
                    depth += (piece[-1] in "({") - (piece in (")", "}"))
                elif not depth and name in _PREPROCESSORS_SPECS:
                    plain.append(piece)
                elif _ABOUT_INCLUDES.search(piece) and not name.startswith(("link", "asm")):
                    unread = True
        if unread:
            self._lost[path] = "it includes other specs, or names headers or their folders under a condition"
        return [self._map.word(word) for word in "".join(plain).split()]

    def variables(self, directory: str, name: str) -> dict[str, str]:
        """Ninja's file only replaces the environment, as a developer's prompt does, so it may be absent."""
        path = self._disk.locate(directory, name, True)
        found = self._read(path, "variables", lambda text: text.split("\0"), needed=False)
        pairs = (item.partition("=") for item in found)
        return {key.upper(): self._map.word(value) for key, _, value in pairs if key.upper() == "INCLUDE"}

    def _read(
        self, path: str, form: object, split: Callable[[str], list[str]], needed: bool = True
    ) -> list[str]:
        if (path, form) not in self._words:
            try:
                self._words[path, form] = [word.replace("\0", "") for word in split(read_text(path))]
            except InputError as error:
                self._words[path, form] = []
                if needed:
                    self._lost[path] = cause_of(error)
        return self._words[path, form]

    def problems(self) -> Iterator[Problem]:
        for path, cause in self._lost.items():
            fix = (
                "Build with response files kept (ninja -d keeprsp), "
                "or export them expanded (ninja -t compdb -x)."
            )
            if path.endswith((".cfg", "specs")):
                fix = "Load with --exact where the build's compiler is installed."
            detail = f"its flags are unknown: {cause}"
            yield Problem("missing-response-file", storable(shown(path)), detail, fix, Effect.HIDES)
