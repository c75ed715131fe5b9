"""One entry of a compile database to a unit."""

import os
import re
from functools import partial
from typing import TypeVar, cast

from incgraph.build.commands import launchers, shell, splitting
from incgraph.build.commands.full_call import Parsed, parse_call, without
from incgraph.build.commands.launchers import Call
from incgraph.build.commands.option_files import OptionFiles
from incgraph.build.database.entries import DatabaseEntry
from incgraph.build.database.problems import Doubts
from incgraph.build.database.repeats import Repeats, shape_of
from incgraph.build.flags.dialects import dialect_of
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.parser import Argument, IncludeFlags
from incgraph.build.path_map import PathMap, is_windows, rooted
from incgraph.build.units import TranslationUnit
from incgraph.files.disk import Disk, parent
from incgraph.files.known_names import CODE_SUFFIXES, HEADER_SUFFIXES
from incgraph.files.project import suffix

# What builds list beside C and C++.
OTHER_LANGUAGES = frozenset(
    {".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08", ".rs", ".swift", ".go", ".d", ".vala", ".asm"}
)
_OBJECT = re.compile(r"\.(?:o|obj|lo|os|ob|rel|p1|doj|r\d\d|gch|pch|pcm|bc)")
_LINKED = frozenset({".o", ".obj", ".lo", ".a", ".la", ".lib", ".so", ".dylib", ".res"})
_INPUTS = CODE_SUFFIXES | OTHER_LANGUAGES | _LINKED
_UNEXPANDED = re.compile(r"`|\$(?!SYSROOT)[({A-Za-z_]")
_T = TypeVar("_T")


class EntryReader:
    def __init__(self, database: str, disk: Disk, path_map: PathMap) -> None:
        self.option_files = OptionFiles(disk, path_map)
        self.doubts = Doubts(database)
        self._home = parent(os.path.realpath(database))
        self._disk = disk
        self._map = path_map
        self._repeats = Repeats(disk)
        self._words: dict[str, str] = {}  # Most words are in most commands,
        self._shared: dict[object, object] = {}  # and most sets of folders and macros too.

    def units(self, entry: DatabaseEntry) -> list[TranslationUnit]:
        """The units of its command: one for each source and architecture, and first one of its own source."""
        if not entry.file or not entry.command or suffix(entry.file) in _LINKED:
            return []
        shape = None if self._map else shape_of(entry)
        if shape and (unit := self._repeats.unit(shape)):
            return [unit]
        windows = _is_for_windows(entry)
        home = self._folder(self._home, self._map.path(entry.directory), windows)
        file = self._map.path(entry.file, home)
        entry = DatabaseEntry(home, file, entry.command, self._map.path(entry.output, home))
        commands = list(shell.commands(entry.command, shell.Command([], home, {}), windows))
        found: list[tuple[Parsed, list[TranslationUnit]]] = []
        for command in commands:
            if call := launchers.call(command, windows):
                slices = parse_call(self._mapped(call, home, windows), self.option_files, windows, file)
                alone = len(commands) == 1
                if units := [unit for each in slices for unit in self._units(entry, each, windows, alone)]:
                    found.append((slices[0], units))
        if not found:
            return []
        parsed, units = min(
            found, key=lambda at: (not at[0].call.dialect, "preprocesses" in at[0].flags.settings)
        )
        doubted = self._doubt(parsed, units[0].path)
        if shape and len(commands) == len(units) == 1 and not doubted and units[0].directory == home:
            self._repeats.remember(shape, units[0])
        return units

    def _folder(self, start: str, name: str, windows: bool) -> str:
        name = rooted(name)
        return self._disk.folder(start, name, windows) or self._disk.locate(start, name, windows)

    def _file(self, directory: str, name: str, windows: bool) -> str:
        name = rooted(name) if windows else name
        return self._disk.file(directory, name, windows) or self._disk.locate(directory, name, windows)

    def _mapped(self, call: Call, home: str, windows: bool) -> Call:
        """`home` is mapped already, and so is the start of what a relative `cd` or `$PWD` made of it."""
        if call.directory != home:
            relative = call.directory.startswith(home + "/")
            route = call.directory[len(home) + 1 :] if relative else call.directory
            call = call._replace(directory=self._folder(home, self._map.path(route, home), windows))
        if not self._map:
            return call
        word = partial(self._map.word, directory=call.directory)
        environment = {name: word(value) for name, value in call.environment.items()}
        return call._replace(words=list(map(word, call.words)), environment=environment)

    def _units(
        self, entry: DatabaseEntry, parsed: Parsed, windows: bool, alone: bool
    ) -> list[TranslationUnit]:
        call, found, arguments, _ = parsed
        path = self._file(entry.directory, entry.file, windows)
        if call.directory != entry.directory and not self._disk.is_file(path):
            path = self._file(call.directory, entry.file, windows)
        inputs = [argument for argument in arguments if argument.meaning == "input"]
        known = [at for at in inputs if suffix(at.value) in _INPUTS or _UNEXPANDED.search(at.value)]
        own = self._naming(path, inputs, call.directory, windows)
        others = [at for at in known if at is not own and suffix(at.value) in CODE_SUFFIXES]
        others = [at for at in others if self._disk.file(call.directory, at.value, windows)]
        if not own and not self._disk.is_file(path):  # Make found it by its VPATH.
            own = next((at for at in others if at.value.endswith("/" + entry.file)), None)
            path = self._file(call.directory, own.value, windows) if own else path
        if not own and not alone and (others or "compiles" not in found.settings):
            return []
        # Some tools list a header with the command of a source that includes it.
        if not own and others and suffix(path) in HEADER_SUFFIXES:
            return []
        if not _compiles(call, found, path, entry.output):
            return []
        units = [self._unit(parsed, path, own, known, entry.output, windows)]
        # A header may be the value of an option that is not known.
        for other in others if own and call.dialect else ():
            path = self._file(call.directory, other.value, windows)
            if path != units[0].path and suffix(path) not in HEADER_SUFFIXES:
                units.append(self._unit(parsed, path, other, known, "", windows))
        return units

    def _naming(self, path: str, inputs: list[Argument], directory: str, windows: bool) -> Argument | None:
        for argument in inputs:
            if argument.value == path:
                return argument
        source = self._disk.real(path)
        return next(
            (at for at in inputs if self._disk.real(self._file(directory, at.value, windows)) == source), None
        )

    def _doubt(self, parsed: Parsed, path: str) -> bool:
        call, found, arguments, assumed_architecture = parsed
        before = self.doubts.count
        if assumed_architecture:
            self.doubts.add("unknown-architecture", assumed_architecture)
        if not call.dialect:
            self.doubts.add("unknown-compiler", " ".join(call.words[: 1 + call.is_script]))
        if call.wrapper:
            self.doubts.add("unknown-wrapper", call.wrapper)
        if "$" in (joined := "".join(call.words) + "".join(call.environment.values())) or "`" in joined:
            name = path.rpartition("/")[2]
            texts = [at.value for at in arguments if name not in at.value]
            texts += [at for _, at in found.folders if not self._disk.folder(call.directory, at)]
            texts += [macro for macro in found.macros if '"' not in macro]
            for text in filter(_UNEXPANDED.search, texts):
                self.doubts.add("unknown-flags", text)
        return self.doubts.count > before

    def _unit(
        self,
        parsed: Parsed,
        path: str,
        own: Argument | None,
        inputs: list[Argument],
        output: str,
        windows: bool,
    ) -> TranslationUnit:
        call, found = parsed.call, parsed.flags
        dialect = call.dialect or GNU
        others = [argument for argument in inputs if argument is not own]
        given = without(call.words, others) if others else call.words
        settings = dict(found.settings)
        if not own:
            given = [*given, path]
        elif "language" in settings:
            settings["language"] = own.language
        if settings.get("language") in ("", "none"):
            del settings["language"]
        folders = found.folders
        if "sources-folder" in settings:
            folders, settings["no-own-folder"] = (("quote", parent(path)), *folders), ""
        if windows:
            folders = tuple((kind, rooted(folder)) for kind, folder in folders)
        # A program that is called as GCC is may be a script around it. Any other must never be run.
        like_gcc = "compiles" in settings and not call.is_script
        return TranslationUnit(
            path,
            self._disk.real(path),
            call.directory,
            list(map(self._words.setdefault, given, given)),
            IncludeFlags(self._share(folders), found.forced, self._share(found.macros), settings),
            _output(output, settings, call.directory, path, dialect.slashes, windows),
            dialect.slashes,
            windows or dialect.slashes,
            tuple(call.environment.items()),
            dialect=dialect.name if call.dialect or like_gcc else "unknown",
        )

    def _share(self, value: _T) -> _T:
        return cast(_T, self._shared.setdefault(value, value))


def _is_for_windows(entry: DatabaseEntry) -> bool:
    """Windows' rules keep backslashes, so they serve to learn whose rules apply."""
    if is_windows(entry.directory) or "--driver-mode=cl" in entry.command:
        return True
    for word in splitting.windows_words(entry.command) if isinstance(entry.command, str) else entry.command:
        if is_windows(word) or word[-4:].lower() == ".exe":
            return True
        if dialect := dialect_of(word):
            return dialect.slashes
        if word.startswith(("-I", "-D")) or word in ("-c", "-o"):
            break
    return False


def _compiles(call: Call, found: IncludeFlags, path: str, output: str) -> bool:
    settings = found.settings
    if call.dialect:
        return suffix(path) in CODE_SUFFIXES or "compiles" in settings or "language" in settings
    made = suffix(output or settings.get("output", ""))
    if _OBJECT.fullmatch(made):
        return True
    if made:
        is_program = not re.fullmatch(r"\.\w+", made) and not call.is_script
        flagged = "compiles" in settings or (is_program and bool(found.folders or found.macros))
        return flagged and made not in CODE_SUFFIXES
    return suffix(path) in CODE_SUFFIXES and (not call.is_script or "compiles" in settings)


def _output(
    stated: str, settings: dict[str, str], directory: str, path: str, msvc: bool, windows: bool
) -> str:
    own = settings.get("output") or ("output-folder" in settings and settings["output-folder"] + "/") or ""
    if windows or msvc:
        stated, own = (rooted(name).replace("\\", "/") for name in (stated, own))
    # CMake writes "output" relative to the top of the build, and -o relative to "directory".
    output = own if not stated or (own and stated.endswith("/" + own)) else stated
    if not output and suffix(path) in HEADER_SUFFIXES and not msvc:
        return path + ".gch"
    if not output or output.endswith("/"):
        output += path.rpartition("/")[2].rpartition(".")[0] + (".obj" if msvc else ".o")
    return os.path.normpath(os.path.join(directory, output))
