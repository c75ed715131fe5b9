"""Learns what only the compiler knows: its predefined macros, its include folders and its dialect.

It has the compiler preprocess a small probe file with a unit's flags, and reads the output.

Nothing is kept on disk. A wrapper script, a configuration file or a newly installed library can change the
answers while the compiler's own file stays the same, and asking takes only some 20 ms.
"""

import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from incgraph.build.compiler import CompilerAbortedError, first_diagnostic, listed_folders, run_compiler
from incgraph.errors import InputError
from incgraph.files.scratch import scratch_folder
from incgraph.preprocess.fallback.depfile import listed_in, named_by_flags
from incgraph.preprocess.interpreter.macro_table import ANSWER, COMPILER, TRAITS, MacroTable
from incgraph.preprocess.interpreter.questions import (
    ASKED_CONSTANTS,
    ASKED_OPERATORS,
    Question,
    answers_in,
    operator_of,
    probe_text,
)
from incgraph.preprocess.syntax.arithmetic import Language
from incgraph.preprocess.syntax.lexer import name_in
from incgraph.preprocess.undecidable import UndecidableError

FOLDER_OPTIONS = ("-iquote", "-I", "-isystem", "-idirafter")

# The names that a compiler may expand itself, without a definition.
_BUILT_IN = sorted(ASKED_OPERATORS | ASKED_CONSTANTS | {
    "__has_include", "__has_include_next", "__has_embed", "__FILE__", "__FILE_NAME__", "__BASE_FILE__",
    "__LINE__", "__COUNTER__", "__INCLUDE_LEVEL__", "__DATE__", "__TIME__", "__TIMESTAMP__", "_Pragma",
    "__MODULE__", "__identifier", "__pragma",
})  # fmt: skip
# Source text that leaves `@is "name"` in the output for each built-in name and each trait that it finds.
_TRAIT_TESTS = "".join(f'#ifdef {name}\n@is "{name}"\n#endif\n' for name in _BUILT_IN) + (
    '#if 0\n#elifndef incgraph_\n@is "elifdef"\n#endif\n'
    '#if true\n@is "true"\n#endif\n'
    "#if '\\377' < 0\n@is \"signed\"\n#endif\n"
    "#if L'a' - 98 < 0\n@is \"wide\"\n#endif\n"
    "#define incgraph_(...) @comma(0, ##__VA_ARGS__)\nincgraph_()\n"
)
# A compiler that defines one of the first kind, and none of the second, preprocesses as GCC and Clang do.
_GNU_MACROS = (b"__GNUC__", b"__clang__", b"__ASSEMBLER__")
_FOREIGN_MACROS = (b"_MSC_VER", b"__CUDA__", b"__CUDACC__", b"__HIP__", b"__EDG__")
_LINE_MARKER = re.compile(rb'# \d+ "(.*)"( [12]\b)?')  # Flag 1 enters a file, and 2 returns to one.


class Traits(NamedTuple):
    """How a compiler reads directives. Most sets of flags give the same traits, and so share effects."""

    clang: bool
    language: Language
    built_in: frozenset[str]  # The names that it expands itself.
    has_elifdef: bool
    drops_lone_comma: bool  # As in `MacroContext`.
    has_modules: bool
    follows_target_pragma: bool  # From GCC 14, `#pragma GCC target` changes macros such as `__AVX2__`.


class Invocation(NamedTuple):
    """A compile command without its source, and without the flags that the interpreter applies itself."""

    arguments: tuple[str, ...]
    suffix: str  # The source's, which may decide the language.
    directory: str
    environment: tuple[tuple[str, str], ...]


class CompilerProfile:
    """What one compiler does with one set of flags. Making it runs the compiler, and may be undecidable.

    `quoted_folders` and `angled_folders` are the two parts of its include path. In them, each option of
    `FOLDER_OPTIONS` stands where the compiler would put the folders that a command gives with that option.
    """

    def __init__(self, invocation: Invocation, likely: Sequence[Question] = ()) -> None:
        """`likely` are questions that another compiler was asked. Asking them now saves a run later."""
        self._invocation = invocation
        self.macros: MacroTable = {COMPILER: self}  # What a unit starts with. Answers are added as they come.
        self.implicit_includes: list[str] = []  # The files read before any source, such as stdc-predef.h.
        self.refused: set[Question] = set()  # The questions that are errors to it.
        self._predefined: dict[tuple[bytes, ...], dict[bytes, bytes | None]] = {}
        with scratch_folder() as scratch:
            # An empty folder for each option shows where on the include path that option's folders go.
            options = {os.path.realpath(f"{scratch}/{option}"): option for option in FOLDER_OPTIONS}
            depfile = f"{scratch}/read.d"
            flags = ["-v", "-dD", "-MD", "-MF", depfile]
            for folder, option in options.items():
                os.mkdir(folder)
                flags += [option, folder]
            output, report = self._run(_TRAIT_TESTS + probe_text(likely), *flags)
            dependencies = listed_in(depfile)
        if "End of search list." not in report or "(headermap)" in report:
            raise UndecidableError(f"{invocation.arguments[0]} lists no plain search path")
        quoted, angled = listed_folders(report, invocation.directory)
        self.quoted_folders = [options.get(folder, folder) for folder in quoted]
        self.angled_folders = [options.get(folder, folder) for folder in angled]
        # The files that every object depends on because of a flag, such as a sanitiser's ignore list.
        self.flag_files = named_by_flags(dependencies, report)
        self._read_prologue(output)
        self.traits = self.macros[TRAITS] = self._read_traits(output)
        self._store_answers(output, likely)

    def predefined_after(self, pragmas: tuple[bytes, ...]) -> dict[bytes, bytes | None]:
        """The compiler's own macros once these `GCC target` and `GCC optimize` pragmas are in force."""
        if pragmas not in self._predefined:
            # With `-dM`, GCC would pass over the pragmas.
            output, _ = self._run("".join(f"#pragma {os.fsdecode(each)}\n" for each in pragmas), "-dD")
            self._predefined[pragmas] = dict(filter(None, map(_definition_in, output.splitlines())))
        return self._predefined[pragmas]

    def ask(self, questions: Collection[Question]) -> None:
        """Adds the answers to `macros`, and the questions that get none to `refused`.

        One bad question fails the whole run, so after a failure each half is asked by itself.
        """
        new = [
            each
            for each in sorted(questions)
            if operator_of(each) in self.traits.built_in
            and ANSWER + each not in self.macros
            and each not in self.refused
        ]
        if not new:
            return
        try:
            output, _ = self._run(probe_text(new))
        except UndecidableError:
            output = b""
        if self._store_answers(output, new) == len(new):
            return
        if len(new) == 1:
            self.refused.update(new)
        else:
            self.ask(new[::2])
            self.ask(new[1::2])

    def _run(self, text: str, *flags: str) -> tuple[bytes, str]:
        """Preprocesses `text`, and returns the compiler's standard output and standard error."""
        arguments, suffix, directory, environment = self._invocation
        with scratch_folder() as scratch:
            source = Path(scratch, "incgraph-probe" + suffix)
            source.write_bytes(os.fsencode(text))
            try:
                done = run_compiler([*arguments, "-E", "-w", *flags, str(source)], directory, environment)
            except (InputError, CompilerAbortedError) as error:
                raise UndecidableError(str(error)) from error
        if done.returncode:
            raise UndecidableError(first_diagnostic(done))
        return done.stdout, os.fsdecode(done.stderr)

    def _read_prologue(self, output: bytes) -> None:
        """Takes the predefined macros and the implicit includes from the output of `-dD`.

        The macros of an implicit include are left out, as the interpreter reads that file itself.
        """
        entered: list[bool] = []  # For each level, whether it is a real file and not one like `<built-in>`.
        for line in output.partition(b"#define incgraph_")[0].split(b"\n"):
            if definition := _definition_in(line):
                if not any(entered):
                    self.macros.update([definition])
            elif marker := _LINE_MARKER.match(line):
                name, flag = marker.groups()
                if flag == b" 1":
                    is_file = not name.startswith(b"<")
                    if is_file and not any(entered):
                        path = os.path.join(self._invocation.directory, os.fsdecode(name))
                        self.implicit_includes.append(path)
                    entered.append(is_file)
                elif flag == b" 2" and entered:
                    entered.pop()

    def _read_traits(self, output: bytes) -> Traits:
        macros = self.macros
        if not any(map(macros.get, _GNU_MACROS)) or any(map(macros.get, _FOREIGN_MACROS)):
            raise UndecidableError(f"{self._invocation.arguments[0]} does not preprocess as GCC and Clang do")
        found = {name.decode() for name in re.findall(rb'@ *is "(\w+)"', output)}
        clang = b"__clang__" in macros
        return Traits(
            clang=clang,
            language=Language(
                named_operators=b"__cplusplus" in macros,
                has_true="true" in found,
                signed_char="signed" in found,
                signed_wide_char="wide" in found,
            ),
            built_in=frozenset(found.intersection(_BUILT_IN)),
            has_elifdef="elifdef" in found,
            drops_lone_comma=bool(re.search(rb"@ *comma\(0 *\)", output)),
            has_modules=b"__cpp_modules" in macros or self._number(b"__cplusplus") > 201703,
            follows_target_pragma=not clang and self._number(b"__GNUC__") >= 14,
        )

    def _number(self, macro: bytes) -> int:
        """The number that a predefined macro stands for, or 0 if there is none."""
        digits = re.search(rb" (\d+)", self.macros.get(macro) or b"")
        return int(digits[1]) if digits else 0

    def _store_answers(self, output: bytes, questions: Sequence[Question]) -> int:
        """Returns how many of the questions were answered."""
        answers = answers_in(output, questions)
        self.macros.update((ANSWER + asked, answer) for asked, answer in answers.items())
        return len(answers)


def _definition_in(line: bytes) -> tuple[bytes, bytes | None] | None:
    """The name and the definition in a line that `-dD` printed. An `#undef` has None for the latter."""
    word, _, rest = line.partition(b" ")
    if word not in (b"#define", b"#undef"):
        return None
    return name_in(rest), rest if word == b"#define" else None
