"""What a compiler's command line says about includes, in GCC's, Clang's and MSVC's spellings."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

_LAUNCHERS = frozenset(
    {"ccache", "sccache", "distcc", "icecc", "buildcache", "gomacc", "rewrapper", "env", "time"}
)
_MSVC = re.compile(r"(?:cl|icl|icx-cl|clang-cl)(?:-[\d.]+)?")
_ASSIGNMENT = re.compile(r"\w+=")

# The meaning of each option whose value is joined to it or is the next word. "" passes over the value.
_GNU = {
    "-I": "include", "--include-directory": "include", "--include-path": "include",
    "-iquote": "quote",
    "-isystem": "system", "-cxx-isystem": "system", "-stdlib++-isystem": "system",
    "--system-include": "system", "-internal-isystem": "system", "-internal-externc-isystem": "system",
    "-iwithsysroot": "system-in-sysroot",
    "-idirafter": "after", "--include-directory-after": "after", "-isystem-after": "after",
    "-F": "framework", "-iframework": "system-framework",
    "-iprefix": "prefix", "--include-prefix": "prefix",
    "-iwithprefix": "system-in-prefix", "--include-with-prefix": "system-in-prefix",
    "--include-with-prefix-after": "system-in-prefix",
    "-iwithprefixbefore": "include-in-prefix", "--include-with-prefix-before": "include-in-prefix",
    "--sysroot": "sysroot", "-isysroot": "header-sysroot",
    "-include": "forced", "--include": "forced", "--pre-include": "forced",
    "-imacros": "forced", "--imacros": "forced",
    "-D": "define", "--define-macro": "define", "-U": "undefine", "--undefine-macro": "undefine",
    "-o": "output", "--output": "output", "-MF": "depfile", "-x": "language", "-stdlib=": "library",
    "-include-pch": "", "-MT": "", "-MQ": "", "-Xlinker": "", "-Xassembler": "", "-mllvm": "",
}  # fmt: skip
_CL = {
    "-I": "include", "-external:I": "system", "-imsvc": "system", "-FI": "forced",
    "-D": "define", "-U": "undefine", "-Fo": "output", "-Fo:": "output",
}  # fmt: skip
_SWITCHES = {
    "-nostdinc": "no-system",
    "--no-standard-includes": "no-system",
    "-nostdinc++": "no-library",
    "-X": "no-system",
}
_SPELLINGS = {
    msvc: re.compile("|".join(map(re.escape, sorted(table, key=len, reverse=True))))
    for msvc, table in ((False, _GNU), (True, _CL))
}
_PATH_OPTIONS = frozenset({"include", "quote", "system", "after", "framework", "system-framework"})


class Flags(NamedTuple):
    folders: tuple[tuple[str, str], ...]  # Each search folder as written, after its kind in `_PATH_OPTIONS`.
    forced: tuple[str, ...]
    macros: tuple[str, ...]  # Each as it would follow `#define`.
    settings: Mapping[str, str]  # The last value of each other option.


def program_name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def without_launchers(words: list[str]) -> list[str]:
    launched = False
    for index, word in enumerate(words):
        if program_name(word) in _LAUNCHERS or _ASSIGNMENT.match(word):
            launched = True
        elif not (launched and word.startswith("--")):
            # distcc and icecc may leave the compiler out.
            return ["cc", *words[index:]] if word.startswith("-") else words[index:]
    return []


def is_msvc(words: list[str]) -> bool:
    return bool(words) and (bool(_MSVC.fullmatch(program_name(words[0]))) or "--driver-mode=cl" in words)


def parse(words: Iterable[str], msvc: bool) -> Flags:
    """`words` follow the compiler's name."""
    folders: list[tuple[str, str]] = []
    forced: list[str] = []
    macros: dict[str, str] = {}
    settings: dict[str, str] = {}
    for meaning, value in _options(words, msvc):
        if meaning == "define":
            name, macros[name] = _definition(value)
        elif meaning == "undefine":
            macros.pop(value, None)
        elif (meaning, value) == ("include", "-"):
            folders = [("quote" if kind == "include" else kind, folder) for kind, folder in folders]
            settings["no-own-folder"] = ""
        elif meaning in _PATH_OPTIONS:
            folders.append((meaning, value))
        elif meaning.endswith("-in-prefix"):
            folders.append((meaning.removesuffix("-in-prefix"), settings.get("prefix", "") + value))
        elif meaning == "system-in-sysroot":
            folders.append(("system", "=" + value))
        elif meaning == "forced":
            forced.append(value)
        else:
            settings[meaning] = value
    return Flags(tuple(folders), tuple(forced), tuple(macros.values()), settings)


@lru_cache(maxsize=4096)
def _definition(value: str) -> tuple[str, str]:
    head, equals, body = value.partition("=")
    return head.partition("(")[0], f"{head} {body if equals else 1}"


def _options(words: Iterable[str], msvc: bool) -> Iterator[tuple[str, str]]:
    """Options handed through to the preprocessor come last, as they do in the compilers."""
    handed_through: list[str] = []
    yield from _own_options(iter(words), msvc, handed_through)
    yield from _own_options(iter(handed_through), False, [])


def _own_options(words: Iterator[str], msvc: bool, handed_through: list[str]) -> Iterator[tuple[str, str]]:
    for word in words:
        if option := _option(word, msvc):
            yield option[0], next(words, "") if option[1] is None else option[1]
        elif word in ("-Xclang", "-Xpreprocessor"):
            handed_through.append(next(words, ""))
        elif word.startswith("-Wp,"):
            handed_through += word.split(",")[1:]
        elif word.startswith(("/clang:", "-clang:", "-Xclang=")):
            handed_through.append(word[8:] if word[1] == "X" else word[7:])
        elif word == "--" or (msvc and word[1:] == "link"):
            return


@lru_cache(maxsize=4096)
def _option(word: str, msvc: bool) -> tuple[str, str | None] | None:
    """An option's meaning, and its value unless the next word is that."""
    if msvc and word.startswith("/"):
        word = "-" + word[1:]
    if word in _SWITCHES:
        return _SWITCHES[word], ""
    if word.startswith(("-openmp", "-objc")) or not (found := _SPELLINGS[msvc].match(word)):
        return None
    meaning, value = (_CL if msvc else _GNU)[found[0]], word[found.end() :]
    if not value:
        return meaning, "" if msvc and word == "-Fo" else None
    if word.startswith("--"):
        return (meaning, value[1:]) if value[0] == "=" else None
    if msvc and meaning == "define" and "=" not in value:
        value = value.replace("#", "=", 1)
    return meaning, value
