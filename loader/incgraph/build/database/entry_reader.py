"""Turns one entry of a compile database into its translation units."""

import os
from typing import NamedTuple, TypeVar, cast

from incgraph.build.commands.expansion import ParsedCall, parse_call
from incgraph.build.commands.launchers import CompilerCall, compiler_call
from incgraph.build.commands.option_files import OptionFiles
from incgraph.build.commands.shell import simple_commands
from incgraph.build.commands.splitting import windows_arguments
from incgraph.build.database.entries import DatabaseEntry
from incgraph.build.database.problems import CommandProblems
from incgraph.build.database.sources import LINKER_INPUTS, UNEXPANDED, CompiledSource, compiled_sources
from incgraph.build.database.templates import TemplateCache, template_of
from incgraph.build.flags.dialects import dialect_of
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.parser import IncludeFlags, without
from incgraph.build.path_map import PathMap, is_windows, rooted
from incgraph.build.units import TranslationUnit
from incgraph.files.disk import Disk, parent
from incgraph.files.known_names import HEADER_SUFFIXES
from incgraph.files.project import suffix

_Value = TypeVar("_Value")


class _Candidate(NamedTuple):
    """One command of an entry's line that compiles the entry's source."""

    parsed: ParsedCall
    units: list[TranslationUnit]

    def rank(self) -> tuple[bool, bool]:
        """The least is the real compile: a known compiler's, and one that does more than preprocess."""
        return self.parsed.call.dialect is None, "preprocesses" in self.parsed.flags.settings


class EntryReader:
    """Reads the entries of one database. What they leave unknown gathers in `problems` and `option_files`."""

    def __init__(self, database: str, disk: Disk, path_map: PathMap) -> None:
        self.option_files = OptionFiles(disk, path_map)
        self.problems = CommandProblems(database)
        self._database_folder = parent(os.path.realpath(database))
        self._disk = disk
        self._map = path_map
        self._templates = TemplateCache(disk)
        # Most arguments, and most lists of folders and macros, recur in most units. One copy of each is kept.
        self._shared_arguments: dict[str, str] = {}
        self._shared_lists: dict[object, object] = {}

    def units(self, entry: DatabaseEntry) -> list[TranslationUnit]:
        """One unit for each source and architecture of its command. The first is for the entry's own source.

        A step that compiles nothing, such as a link, has none.
        """
        if not entry.file or not entry.command or suffix(entry.file) in LINKER_INPUTS:
            return []
        template = None if self._map else template_of(entry)
        if template and (unit := self._templates.unit(template)):
            return [unit]

        windows = _is_for_windows(entry)
        entry = self._mapped_entry(entry, windows)
        commands = list(simple_commands(entry.command, entry.directory, windows))
        is_only_command = len(commands) == 1
        candidates = []
        for command in commands:
            call = compiler_call(command, windows)
            if call and (candidate := self._candidate(entry, call, windows, is_only_command)):
                candidates.append(candidate)
        if not candidates:
            return []
        parsed, units = min(candidates, key=_Candidate.rank)

        has_problems = self._note_problems(parsed, units[0].path)
        is_plain = is_only_command and len(units) == 1 and units[0].directory == entry.directory
        if template and is_plain and not has_problems:
            self._templates.remember(template, units[0])
        return units

    def _candidate(
        self, entry: DatabaseEntry, call: CompilerCall, windows: bool, is_only_command: bool
    ) -> _Candidate | None:
        call = self._mapped_call(call, entry.directory, windows)
        architectures = parse_call(call, self.option_files, windows, entry.file)
        units = [
            self._unit(parsed, source, windows)
            for parsed in architectures
            for source in compiled_sources(entry, parsed, self._disk, windows, is_only_command)
        ]
        return _Candidate(architectures[0], units) if units else None

    def _mapped_entry(self, entry: DatabaseEntry, windows: bool) -> DatabaseEntry:
        """The entry with `--map` applied to its paths, and with a real path as its directory."""
        directory = self._real_folder(self._database_folder, self._map.path(entry.directory), windows)
        file, output = self._map.path(entry.file, directory), self._map.path(entry.output, directory)
        return DatabaseEntry(directory, file, entry.command, output)

    def _mapped_call(self, call: CompilerCall, entry_directory: str, windows: bool) -> CompilerCall:
        """The call with `--map` applied, and with a real path as its directory."""
        if call.directory != entry_directory:
            # After a relative `cd`, the start of the path is the entry's directory, which is mapped already.
            target = self._map.path(call.directory.removeprefix(entry_directory + "/"), entry_directory)
            call = call._replace(directory=self._real_folder(entry_directory, target, windows))
        if not self._map:
            return call
        mapped, directory = self._map.argument, call.directory
        return call._replace(
            arguments=[mapped(argument, directory) for argument in call.arguments],
            environment={name: mapped(value, directory) for name, value in call.environment.items()},
        )

    def _real_folder(self, start: str, name: str, windows: bool) -> str:
        """The folder need not exist."""
        name = rooted(name)
        return self._disk.folder(start, name, windows) or self._disk.locate(start, name, windows)

    def _unit(self, parsed: ParsedCall, source: CompiledSource, windows: bool) -> TranslationUnit:
        call = parsed.call
        dialect = call.dialect or GNU
        arguments = without(call.arguments, source.other_inputs) if source.other_inputs else call.arguments
        if not source.argument:
            arguments = [*arguments, source.path]
        flags = self._flags_for(source, parsed.flags, windows)
        # An unknown program that is called as GCC is may be a script around it. Any other must never be run.
        is_called_like_gcc = "compiles" in flags.settings and not call.is_script
        return TranslationUnit(
            path=source.path,
            source=self._disk.real(source.path),
            directory=call.directory,
            arguments=list(map(self._shared_arguments.setdefault, arguments, arguments)),
            flags=flags,
            output=_output_path(source, flags, call.directory, dialect.slashes, windows),
            msvc=dialect.slashes,
            any_case=windows or dialect.slashes,
            environment=tuple(call.environment.items()),
            dialect=dialect.name if call.dialect or is_called_like_gcc else "unknown",
        )

    def _flags_for(self, source: CompiledSource, flags: IncludeFlags, windows: bool) -> IncludeFlags:
        """The flags of a command as they apply to one of its sources."""
        settings = dict(flags.settings)
        if source.argument and "language" in settings:  # `-x` holds only for the inputs that follow it.
            settings["language"] = source.argument.language
        if settings.get("language") in ("", "none"):
            del settings["language"]
        folders = flags.folders
        if "sources-folder" in settings:  # Quoted includes start beside the source, whoever includes them.
            folders = (("quote", parent(source.path)), *folders)
            settings["no-own-folder"] = ""
        if windows:
            folders = tuple((kind, rooted(folder)) for kind, folder in folders)
        return IncludeFlags(self._shared(folders), flags.forced, self._shared(flags.macros), settings)

    def _shared(self, value: _Value) -> _Value:
        return cast(_Value, self._shared_lists.setdefault(value, value))

    def _note_problems(self, parsed: ParsedCall, source: str) -> bool:
        """Notes what the call leaves unknown. False if there is nothing."""
        call = parsed.call
        count_before = self.problems.count
        if parsed.assumed_architecture:
            self.problems.add("unknown-architecture", parsed.assumed_architecture)
        if not call.dialect:
            program = call.arguments[:2] if call.is_script else call.arguments[:1]
            self.problems.add("unknown-compiler", " ".join(program))
        if call.wrapper:
            self.problems.add("unknown-wrapper", call.wrapper)
        for text in self._unexpanded_values(parsed, source):
            self.problems.add("unknown-flags", text)
        return self.problems.count > count_before

    def _unexpanded_values(self, parsed: ParsedCall, source: str) -> list[str]:
        """The values that bear on includes, and that still hold a shell's variable or substitution.

        A `$` is no sign of that in the source's own name, in a folder that exists, or in a string literal.
        """
        call, flags = parsed.call, parsed.flags
        whole = "".join(call.arguments) + "".join(call.environment.values())
        if "$" not in whole and "`" not in whole:
            return []
        source_name = source.rpartition("/")[2]
        values = [each.value for each in parsed.files if source_name not in each.value]
        values += [folder for _, folder in flags.folders if not self._disk.folder(call.directory, folder)]
        values += [macro for macro in flags.macros if '"' not in macro]
        return list(filter(UNEXPANDED.search, values))


def _is_for_windows(entry: DatabaseEntry) -> bool:
    """Whether Windows' rules for quotes and paths apply, by the directory and the start of the command."""
    if is_windows(entry.directory) or "--driver-mode=cl" in entry.command:
        return True
    # Splitting by Windows' rules keeps the backslashes, and so destroys no evidence.
    arguments = windows_arguments(entry.command) if isinstance(entry.command, str) else entry.command
    for argument in arguments:
        if is_windows(argument) or argument[-4:].lower() == ".exe":
            return True
        if dialect := dialect_of(argument):
            return dialect.slashes
        if argument.startswith(("-I", "-D")) or argument in ("-c", "-o"):
            break
    return False


def _output_path(
    source: CompiledSource, flags: IncludeFlags, directory: str, msvc: bool, windows: bool
) -> str:
    """The file that the compile writes: by the entry, else by the command, else by the compiler's default."""
    stated = source.stated_output
    in_command = flags.settings.get("output", "")
    if not in_command and "output-folder" in flags.settings:
        in_command = flags.settings["output-folder"] + "/"
    if windows or msvc:
        stated, in_command = (rooted(name).replace("\\", "/") for name in (stated, in_command))

    # CMake writes "output" relative to the top of the build, and -o relative to "directory".
    is_from_the_top = in_command and stated.endswith("/" + in_command)
    output = in_command if is_from_the_top or not stated else stated
    if not output and suffix(source.path) in HEADER_SUFFIXES and not msvc:
        return source.path + ".gch"
    if not output or output.endswith("/"):
        stem = source.path.rpartition("/")[2].rpartition(".")[0]
        output += stem + (".obj" if msvc else ".o")
    return os.path.normpath(os.path.join(directory, output))
