"""Decides which sources a compiler's call compiles for a database entry, if it compiles at all.

Usually that is the entry's `file`. But databases also list link steps and generators, a command may have
several sources, and its `file` may be spelled differently from its argument, or be missing from the command.
"""

import re
from typing import NamedTuple

from incgraph.build.commands.expansion import ParsedCall
from incgraph.build.database.entries import DatabaseEntry
from incgraph.build.flags.parser import FileArgument
from incgraph.build.path_map import rooted
from incgraph.files.disk import Disk
from incgraph.files.known_names import CODE_SUFFIXES, HEADER_SUFFIXES
from incgraph.files.project import suffix

OTHER_LANGUAGES = frozenset(
    {".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08", ".rs", ".swift", ".go", ".d", ".vala", ".asm"}
)
"""The suffixes of the sources that builds list beside C and C++."""
LINKER_INPUTS = frozenset({".o", ".obj", ".lo", ".a", ".la", ".lib", ".so", ".dylib", ".res"})
UNEXPANDED = re.compile(r"`|\$(?!SYSROOT)[({A-Za-z_]")
"""Finds a variable or a substitution that a shell would have to work out."""

_INPUT_SUFFIXES = CODE_SUFFIXES | OTHER_LANGUAGES | LINKER_INPUTS
_OBJECT_SUFFIX = re.compile(r"\.(?:o|obj|lo|os|ob|rel|p1|doj|r\d\d|gch|pch|pcm|bc)")


class CompiledSource(NamedTuple):
    """One source of a call."""

    path: str
    argument: FileArgument | None  # None if the command does not name it.
    other_inputs: list[FileArgument]  # What must be taken out of the command to compile this source alone.
    stated_output: str  # The entry's `output`, if this is the entry's own source.


def compiled_sources(
    entry: DatabaseEntry, parsed: ParsedCall, disk: Disk, windows: bool, is_only_command: bool
) -> list[CompiledSource]:
    """The entry's own source and then any others, or none if the call is not a compile of that source.

    `entry.directory` is a real path. `is_only_command` tells that the entry's line starts no other program.
    """
    call = parsed.call
    path = _path_of(disk, entry.directory, entry.file, windows)
    if call.directory != entry.directory and not disk.is_file(path):
        path = _path_of(disk, call.directory, entry.file, windows)

    # An argument without a known suffix may just be the value of an option that the dialect does not know.
    inputs = [each for each in parsed.files if each.meaning == "input"]
    sure_inputs = [
        each for each in inputs if suffix(each.value) in _INPUT_SUFFIXES or UNEXPANDED.search(each.value)
    ]
    own = _argument_naming(path, inputs, disk, call.directory, windows)
    other_code = [
        each
        for each in sure_inputs
        if each is not own
        and suffix(each.value) in CODE_SUFFIXES
        and disk.file(call.directory, each.value, windows)
    ]
    if not own and not disk.is_file(path):  # make found the source by its VPATH.
        own = next((each for each in other_code if each.value.endswith("/" + entry.file)), None)
        if own:
            path = _path_of(disk, call.directory, own.value, windows)
    if not own:
        if not is_only_command and (other_code or "compiles" not in parsed.flags.settings):
            return []  # Another command of the line compiles it.
        if other_code and suffix(path) in HEADER_SUFFIXES:
            return []  # Some tools list a header with the command of a source that includes it.
    if not _is_compile(parsed, path, entry.output):
        return []

    def inputs_besides(argument: FileArgument | None) -> list[FileArgument]:
        return [each for each in sure_inputs if each is not argument]

    sources = [CompiledSource(path, own, inputs_besides(own), entry.output)]
    if own and call.dialect:
        for other in other_code:
            other_path = _path_of(disk, call.directory, other.value, windows)
            # A header among the inputs is more likely the value of an unknown option.
            if other_path != path and suffix(other_path) not in HEADER_SUFFIXES:
                sources.append(CompiledSource(other_path, other, inputs_besides(other), ""))
    return sources


def _path_of(disk: Disk, directory: str, name: str, windows: bool) -> str:
    """The absolute path of a file that need not exist. If the file is a link, it is the link's path."""
    if windows:
        name = rooted(name)
    return disk.file(directory, name, windows) or disk.locate(directory, name, windows)


def _argument_naming(
    path: str, inputs: list[FileArgument], disk: Disk, directory: str, windows: bool
) -> FileArgument | None:
    for argument in inputs:
        if argument.value == path:
            return argument
    real_path = disk.real(path)
    for argument in inputs:
        if disk.real(_path_of(disk, directory, argument.value, windows)) == real_path:
            return argument
    return None


def _is_compile(parsed: ParsedCall, path: str, stated_output: str) -> bool:
    """Whether the call compiles `path`. A program that is not known is judged by what it writes."""
    call, flags = parsed.call, parsed.flags
    has_compile_flag = "compiles" in flags.settings
    if call.dialect:
        return suffix(path) in CODE_SUFFIXES or has_compile_flag or "language" in flags.settings

    output_suffix = suffix(stated_output or flags.settings.get("output", ""))
    if not output_suffix:
        return suffix(path) in CODE_SUFFIXES and (has_compile_flag or not call.is_script)
    if _OBJECT_SUFFIX.fullmatch(output_suffix):
        return True
    if output_suffix in CODE_SUFFIXES:  # It generates code.
        return False
    writes_program = not re.fullmatch(r"\.\w+", output_suffix) and not call.is_script
    return has_compile_flag or (writes_program and bool(flags.folders or flags.macros))
