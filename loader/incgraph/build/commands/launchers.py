"""Finds the compiler behind the programs that a build puts before it, such as `ccache` or `cmake -E env`.

A launcher is such a program that is known to hand the compiler's arguments on unchanged. Any other is called
a wrapper: the compiler is still found behind it, but the load reports that it may have added flags.
"""

import re
from typing import NamedTuple

from incgraph.build.commands.shell import ASSIGNMENT, SimpleCommand, changed_directory
from incgraph.build.flags.dialects import dialect_of, name_behind_links, program_name
from incgraph.build.flags.dialects.dialect import Dialect
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.dialects.msvc import CLANG_CL
from incgraph.build.flags.pass_through import SEPARATE_WRAPPERS

# Programs that hand their arguments on unchanged, each with its options whose value is the next argument.
_LAUNCHERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["ccache", "sccache", "distcc", "pump", "icecc", "icerun", "buildcache", "gomacc"], ()),
    **dict.fromkeys(["rewrapper", "recc", "clcache", "nohup", "taskset", "chrt", "depcomp", "compile"], ()),
    **dict.fromkeys(["libtool", "glibtool", "slibtool", "doltlibtool"], ("--tag", "--mode")),
    "env": ("-u", "--unset", "-C", "--chdir"),
    "time": ("-f", "--format", "-o", "--output"),
    "nice": ("-n", "--adjustment"),
    "ionice": ("-c", "-n"),
    "timeout": ("-s", "--signal", "-k", "--kill-after"),
    "stdbuf": ("-i", "-o", "-e"),
    "xcrun": ("-sdk", "--sdk", "-toolchain", "--toolchain"),
}
# Launchers whose own arguments end with `--`.
_BEFORE_DASHES = (
    ("cmake", "-E", "__run_co_compile"), ("cmake", "-E", "__run_iwyu"), ("ninja", "-t", "msvc"),
    ("ctest", "--launch"), ("ctest", "--instrument"),
)  # fmt: skip
# The other programs that builds list. A compiler's name among their arguments starts no compiler.
_NO_COMPILERS = re.compile(
    r"(?:[\w.]+-)*(?:ar|as|ld|ranlib|strip|objcopy|objdump|nm|windres|rc)|[:\[]|c?make|ninja|meson|ctest|git"
    r"|cp|mv|ln|rm|mkdir|touch|cat|echo|printf|sed|g?awk|grep|test|true|false|install|chmod|cmp|diff|set|copy"
    r"|tar|gzip|xxd|m4|f?lex|bison|yacc|gperf|re2c|swig|protoc|doxygen|xgettext|[ny]asm|link|lib|cppcheck"
    r"|(?:moc|uic|rcc)(?:-qt\d)?|clang-(?:tidy|format|scan-deps)(?:-[\d.]+)?|include-what-you-use|iwyu"
)
_INTERPRETERS = re.compile(r"(?:ba|da|z|k|a)?sh|python[\d.]*|perl|ruby|node")
_LIBTOOL_OPTIONS = frozenset(
    {"-prefer-pic", "-prefer-non-pic", "-shared", "-static", "-no-suppress", "-Xcompiler"}
)
# What `timeout`, `chrt` and `taskset` take before the command: a duration, a priority or a set of cores.
_NUMERIC_OPERAND = re.compile(r"[\d.,-]+[smhd]?|0x[\da-f]+")
_FARTHEST_COMPILER = 500  # How many arguments may come before a compiler that follows a wrapper.


class CompilerCall(NamedTuple):
    """A command without its launchers."""

    arguments: list[str]  # The first is the compiler.
    directory: str
    environment: dict[str, str]
    dialect: Dialect | None  # None if the program is not a known compiler.
    wrapper: str = ""  # The first unknown program that stood before the compiler.
    environment_file: str = ""  # The file of variables that `ninja -t msvc -e` names.

    @property
    def is_script(self) -> bool:
        """Whether the program is an interpreter, such as `sh` or `python`."""
        return bool(_INTERPRETERS.fullmatch(program_name(self.arguments[0])))


def compiler_call(command: SimpleCommand, windows: bool) -> CompilerCall | None:
    """None if the command is known to compile nothing."""
    return _CompilerFinder(command, windows).find()


class _CompilerFinder:
    """Walks along a command, past one launcher after another, and notes how each changes the surroundings."""

    def __init__(self, command: SimpleCommand, windows: bool) -> None:
        self._arguments, self._directory, self._environment = command
        self._windows = windows
        self._index = 0  # Of the first argument that is not yet explained.
        self._environment_file = ""
        self._after_launcher = False
        self._after_libtool = False

    def find(self) -> CompilerCall | None:
        wrapper = ""
        while self._index < len(self._arguments):
            if self._skip_launcher():
                continue
            program = self._arguments[self._index]
            name, dialect = program_name(program), dialect_of(program)
            if dialect and not dialect_of(self._following()):  # In `mpicc gcc`, the first is a wrapper.
                return self._call(dialect, wrapper)
            if not dialect and _NO_COMPILERS.fullmatch(name[:255]):
                return None
            compiler_index = _compiler_behind(self._arguments, self._index)
            if compiler_index is None:
                return self._call(dialect_of(name_behind_links(program, self._directory)), wrapper)
            if not wrapper:
                wrapper = f"{program} {self._following()}" if _INTERPRETERS.fullmatch(name) else program
            self._index = compiler_index
        return None

    def _following(self) -> str:
        """The argument after the current one, or "" at the end."""
        return "".join(self._arguments[self._index + 1 : self._index + 2])

    def _call(self, dialect: Dialect | None, wrapper: str) -> CompilerCall:
        arguments = self._arguments[self._index :]
        if self._after_libtool:
            arguments = _without_libtool_options(arguments)
        if dialect is GNU and "--driver-mode=cl" in arguments:
            dialect = CLANG_CL
        return CompilerCall(
            arguments, self._directory, self._environment, dialect, wrapper, self._environment_file
        )

    def _skip_launcher(self) -> bool:
        """Moves past one launcher or assignment. False if the current argument begins neither."""
        arguments, index = self._arguments, self._index
        argument = arguments[index]
        name = program_name(argument)
        opening = (name, *arguments[index + 1 : index + 3])
        if ASSIGNMENT.match(argument):
            variable, _, value = argument.partition("=")
            self._environment = self._environment | {variable: value}
            self._index += 1
        elif argument == "--":
            self._index += 1
        elif self._after_launcher and argument.startswith("-"):  # distcc and icecc may leave `cc` out.
            self._arguments = ["cc", *arguments[index:]]
            self._index = 0
        elif name in _LAUNCHERS:
            self._index += 1
            self._skip_options_of(name)
        elif opening in (("cmake", "-E", "env"), ("cmake", "-E", "time")):
            self._index += 3
            self._skip_options_of(name)
        elif opening == ("cmake", "-E", "chdir") and index + 3 < len(arguments):
            self._directory = changed_directory(self._directory, arguments[index + 3], self._windows)
            self._index += 4
        elif any(opening[: len(known)] == known for known in _BEFORE_DASHES) and "--" in arguments[index:]:
            dashes = arguments.index("--", index)
            if name == "ninja" and "-e" in arguments[index : dashes - 1]:
                self._environment_file = arguments[arguments.index("-e", index) + 1]
            self._index = dashes + 1
        elif _INTERPRETERS.fullmatch(name) and program_name(self._following()) in _LAUNCHERS:
            self._index += 1  # As in `/bin/sh ./libtool`.
        else:
            return False
        return True

    def _skip_options_of(self, launcher: str) -> None:
        self._after_launcher = True
        if launcher.endswith("libtool"):
            self._after_libtool = True
        while self._index < len(self._arguments) and _belongs_to(launcher, self._arguments[self._index]):
            option, equals, value = self._arguments[self._index].partition("=")
            if not equals and option in _LAUNCHERS.get(launcher, ()):
                value = self._following()
                self._index += 1
            self._index += 1
            if option in ("-C", "--chdir"):
                self._directory = changed_directory(self._directory, value, self._windows)
            elif option in ("-u", "--unset"):
                self._environment = self._environment | {value: ""}
            elif launcher == "env" and option in ("-", "-i", "--ignore-environment"):
                self._environment = {variable: "" for variable, _, _ in GNU.folder_variables}


def _belongs_to(launcher: str, argument: str) -> bool:
    """Whether an argument right after `launcher` is its own, and not the start of the command."""
    if launcher in ("distcc", "icecc"):
        return argument.startswith("--")
    return argument.startswith("-") or bool(_NUMERIC_OPERAND.fullmatch(argument))


def _compiler_behind(arguments: list[str], wrapper_index: int) -> int | None:
    """The index at which the command behind a wrapper begins. One that follows `--` is the surest."""
    nearby = range(wrapper_index + 1, min(len(arguments), _FARTHEST_COMPILER))
    for index in nearby:
        argument = arguments[index]
        if arguments[index - 1] == "--" and (dialect_of(argument) or program_name(argument) in _LAUNCHERS):
            return index
    for index in nearby:
        before = arguments[index - 1]
        is_value = before in GNU.valued or before in GNU.separate or before in SEPARATE_WRAPPERS
        if not is_value and dialect_of(arguments[index]):  # The `c++` of `-x c++` is no compiler.
            return index
    return None


def _without_libtool_options(arguments: list[str]) -> list[str]:
    """libtool takes its own options out of the compiler's, and hands on what `-Wc,` holds."""
    opened = []
    for argument in arguments:
        opened += argument.split(",")[1:] if argument.startswith("-Wc,") else [argument]
    return [argument for argument in opened if argument not in _LIBTOOL_OPTIONS]
