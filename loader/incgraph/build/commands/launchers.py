"""Finds the compiler behind the programs that a build puts before it."""

import re
from typing import NamedTuple

from incgraph.build.commands.shell import ASSIGNMENT, Command, moved
from incgraph.build.flags.dialects import behind_links, dialect_of, program_name
from incgraph.build.flags.dialects.dialect import Dialect
from incgraph.build.flags.dialects.gnu import GNU
from incgraph.build.flags.dialects.msvc import CLANG_CL
from incgraph.build.flags.pass_through import SEPARATE

# Programs that hand their arguments on unchanged, each with its options whose value is the next word.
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
# These say where the compiler's command begins with `--`.
_BEFORE_DASHES = (
    ("cmake", "-E", "__run_co_compile"), ("cmake", "-E", "__run_iwyu"), ("ninja", "-t", "msvc"),
    ("ctest", "--launch"), ("ctest", "--instrument"),
)  # fmt: skip
_NO_COMPILERS = re.compile(
    r"(?:[\w.]+-)*(?:ar|as|ld|ranlib|strip|objcopy|objdump|nm|windres|rc)|[:\[]|c?make|ninja|meson|ctest|git"
    r"|cp|mv|ln|rm|mkdir|touch|cat|echo|printf|sed|g?awk|grep|test|true|false|install|chmod|cmp|diff|set|copy"
    r"|tar|gzip|xxd|m4|f?lex|bison|yacc|gperf|re2c|swig|protoc|doxygen|xgettext|[ny]asm|link|lib|cppcheck"
    r"|(?:moc|uic|rcc)(?:-qt\d)?|clang-(?:tidy|format|scan-deps)(?:-[\d.]+)?|include-what-you-use|iwyu"
)
_INTERPRETERS = re.compile(r"(?:ba|da|z|k|a)?sh|python[\d.]*|perl|ruby|node")
_LIBTOOLS_OWN = frozenset(
    {"-prefer-pic", "-prefer-non-pic", "-shared", "-static", "-no-suppress", "-Xcompiler"}
)
_FARTHEST = 500  # How many words may come before a compiler that follows an unknown wrapper.


class Call(NamedTuple):
    """A command without its launchers."""

    words: list[str]
    directory: str
    environment: dict[str, str]
    dialect: Dialect | None  # None if the program is not known.
    wrapper: str = ""  # An unknown program that stands before the compiler.
    environment_file: str = ""  # From `ninja -t msvc -e`.

    @property
    def is_script(self) -> bool:
        return bool(_INTERPRETERS.fullmatch(program_name(self.words[0])))


def call(command: Command, windows: bool) -> Call | None:
    """None if the command is known to compile nothing."""
    words, directory, environment = command
    wrapper = environment_file = ""
    libtool = launched = False
    at = 0
    while at < len(words):
        word, name = words[at], program_name(words[at])
        opening = (name, *words[at + 1 : at + 3])
        if ASSIGNMENT.match(word):
            variable, _, value = word.partition("=")
            environment, at = environment | {variable: value}, at + 1
        elif word == "--":
            at += 1
        elif launched and word.startswith("-"):  # distcc and icecc may leave the compiler out.
            words, at = ["cc", *words[at:]], 0
        elif name in _LAUNCHERS or opening in (("cmake", "-E", "env"), ("cmake", "-E", "time")):
            at += 1 if name in _LAUNCHERS else 3
            libtool, launched = libtool or name.endswith("libtool"), True
            while at < len(words) and _is_own(words[at], name):
                option, equals, value = words[at].partition("=")
                if not equals and option in _LAUNCHERS.get(name, ()):
                    value, at = "".join(words[at + 1 : at + 2]), at + 1
                if option in ("-C", "--chdir"):
                    directory = moved(directory, value, windows)
                elif option in ("-u", "--unset"):
                    environment = environment | {value: ""}
                elif name == "env" and option in ("-", "-i", "--ignore-environment"):
                    environment = {variable: "" for variable, _, _ in GNU.folder_variables}
                at += 1
        elif opening == ("cmake", "-E", "chdir") and at + 3 < len(words):
            directory, at = moved(directory, words[at + 3], windows), at + 4
        elif any(opening[: len(known)] == known for known in _BEFORE_DASHES) and "--" in words[at:]:
            end = words.index("--", at)
            if name == "ninja" and "-e" in words[at : end - 1]:
                environment_file = words[words.index("-e", at) + 1]
            at = end + 1
        elif _INTERPRETERS.fullmatch(name) and program_name("".join(opening[1:2])) in _LAUNCHERS:
            at += 1
        elif (dialect := dialect_of(word)) and not dialect_of("".join(opening[1:2])):
            break
        elif not dialect and _NO_COMPILERS.fullmatch(name[:255]):
            return None
        elif behind := _compiler_behind(words, at):
            wrapper = wrapper or " ".join(words[at : at + (2 if _INTERPRETERS.fullmatch(name) else 1)])
            at = behind
        else:
            dialect = dialect_of(behind_links(word, directory))
            break
    else:
        return None
    words = _without_libtools_own(words[at:]) if libtool else words[at:]
    if dialect is GNU and "--driver-mode=cl" in words:
        dialect = CLANG_CL
    return Call(words, directory, environment, dialect, wrapper, environment_file)


def _is_own(word: str, launcher: str) -> bool:
    if launcher in ("distcc", "icecc"):
        return word.startswith("--")
    return word.startswith("-") or bool(re.fullmatch(r"[\d.,-]+[smhd]?|0x[\da-f]+", word))


def _compiler_behind(words: list[str], at: int) -> int | None:
    """Where a compiler's name stands after `at`, other than as a value such as that of `-x c++`."""
    nearby = range(at + 1, min(len(words), _FARTHEST))
    for index in nearby:
        if words[index - 1] == "--" and (
            dialect_of(words[index]) or program_name(words[index]) in _LAUNCHERS
        ):
            return index
    for index in nearby:
        before = words[index - 1]
        if dialect_of(words[index]) and before not in (*GNU.valued, *GNU.separate, *SEPARATE):
            return index
    return None


def _without_libtools_own(words: list[str]) -> list[str]:
    parts = (word.split(",")[1:] if word.startswith("-Wc,") else [word] for word in words)
    return [word for part in parts for word in part if word not in _LIBTOOLS_OWN]
