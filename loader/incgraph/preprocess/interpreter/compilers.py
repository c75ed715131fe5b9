"""What only the compiler knows: its own macros and folders, and its answers to `__has_builtin` and the like.

Nothing is kept on disk. A wrapper script, a configuration file or a newly installed library can change the
answers while the compiler's own file stays the same, and asking takes some 20 ms.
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
from incgraph.preprocess.syntax.arithmetic import Language
from incgraph.preprocess.syntax.lexer import name_in
from incgraph.preprocess.undecidable import UndecidableError

# Names among the macros that no source can spell. With them, all that a directive depends on is a macro.
TRAITS = b"\0traits"
COMPILER = b"\0compiler"
QUESTION = b"\0?"

FOLDER_OPTIONS = ("-iquote", "-I", "-isystem", "-idirafter")
ASKED = frozenset({
    "__has_attribute", "__has_builtin", "__has_c_attribute", "__has_constexpr_builtin", "__has_cpp_attribute",
    "__has_declspec_attribute", "__has_extension", "__has_feature", "__has_warning", "__is_identifier",
    "__is_target_arch", "__is_target_environment", "__is_target_os", "__is_target_variant_environment",
    "__is_target_variant_os", "__is_target_vendor", "__building_module",
})  # fmt: skip
ASKED_CONSTANTS = frozenset({"__FLT_EVAL_METHOD__"})  # Built in, with no operand, and fixed by the flags.
_BUILT_IN = sorted(ASKED | ASKED_CONSTANTS | {
    "__has_include", "__has_include_next", "__has_embed", "__FILE__", "__FILE_NAME__", "__BASE_FILE__",
    "__LINE__", "__COUNTER__", "__INCLUDE_LEVEL__", "__DATE__", "__TIME__", "__TIMESTAMP__", "_Pragma",
    "__MODULE__", "__identifier", "__pragma",
})  # fmt: skip
_TESTS = "".join(f'#ifdef {name}\n@is "{name}"\n#endif\n' for name in _BUILT_IN) + (
    '#if 0\n#elifndef incgraph_\n@is "elifdef"\n#endif\n'
    '#if true\n@is "true"\n#endif\n'
    "#if '\\377' < 0\n@is \"signed\"\n#endif\n"
    "#if L'a' - 98 < 0\n@is \"wide\"\n#endif\n"
    "#define incgraph_(...) @comma(0, ##__VA_ARGS__)\nincgraph_()\n"
)
_MARKER = re.compile(rb'# \d+ "(.*)"( [12]\b)?')
_ANSWER = re.compile(rb"^\s*@ *(\d+) *=\s*(?:#.*\s*)*(-?\d+)[lL]*\s*;", re.M)


class Traits(NamedTuple):
    """How a compiler reads directives. Most sets of flags share these, and so share what is remembered."""

    clang: bool
    language: Language
    built_in: frozenset[str]
    has_elifdef: bool
    drops_lone_comma: bool
    has_modules: bool
    follows_target_pragma: bool  # From GCC 14, `#pragma GCC target` changes macros such as `__AVX2__`.


class Invocation(NamedTuple):
    """A command without its source, and without the flags that we apply ourselves."""

    words: tuple[str, ...]
    suffix: str
    directory: str
    environment: tuple[tuple[str, str], ...]


class CompilerProfile:
    def __init__(self, invocation: Invocation, likely: Sequence[bytes] = ()) -> None:
        """`likely` are questions that another compiler has answered. Asking them now saves a run."""
        self._invocation = invocation
        self.macros: dict[bytes, object] = {COMPILER: self}
        self._predefined: dict[tuple[bytes, ...], dict[bytes, bytes | None]] = {}
        self.implicit: list[str] = []  # The files that it reads before any source, such as stdc-predef.h.
        self.refused: set[bytes] = set()  # The questions that are errors to it.
        with scratch_folder() as scratch:
            # Folders that show where in its list each option puts a unit's own.
            marks = {os.path.realpath(f"{scratch}/{option}"): option for option in FOLDER_OPTIONS}
            for folder in marks:
                os.mkdir(folder)
            flags = [word for folder, option in marks.items() for word in (option, folder)]
            depfile = f"{scratch}/read.d"
            output, report = self._run(_TESTS + _asking(likely), "-v", "-dD", "-MD", "-MF", depfile, *flags)
            dependencies = listed_in(depfile)
        if "End of search list." not in report or "(headermap)" in report:
            raise UndecidableError(f"{invocation.words[0]} lists no plain search path")
        self.quoted, self.angled = (
            [marks.get(folder, folder) for folder in listed]
            for listed in listed_folders(report, invocation.directory)
        )
        self._read_prologue(output)
        # The files that every object depends on because of a flag, such as a sanitiser's ignore list.
        self.flag_files = named_by_flags(dependencies, report)
        self.traits = self.macros[TRAITS] = self._traits(output)
        self._take_answers(likely, output)

    def _run(self, text: str, *flags: str) -> tuple[bytes, str]:
        words, suffix, directory, environment = self._invocation
        with scratch_folder() as scratch:
            source = Path(scratch, "incgraph-probe" + suffix)
            source.write_bytes(os.fsencode(text))
            try:
                done = run_compiler([*words, "-E", "-w", *flags, str(source)], directory, environment)
            except (InputError, CompilerAbortedError) as error:
                raise UndecidableError(str(error)) from error
        if done.returncode:
            raise UndecidableError(first_diagnostic(done))
        return done.stdout, os.fsdecode(done.stderr)

    def _read_prologue(self, output: bytes) -> None:
        """The definitions outside any file. Those of an implicit include are learnt by reading it."""
        inside: list[bool] = []
        for line in output.partition(b"#define incgraph_")[0].split(b"\n"):
            if (definition := _definition_in(line)) and not any(inside):
                self.macros.update([definition])
            elif (marker := _MARKER.match(line)) and marker[2] == b" 1":
                is_file = not marker[1].startswith(b"<")
                if is_file and not any(inside):
                    self.implicit.append(os.path.join(self._invocation.directory, os.fsdecode(marker[1])))
                inside.append(is_file)
            elif marker and marker[2] and inside:
                inside.pop()

    def _traits(self, output: bytes) -> Traits:
        macros = self.macros
        if not (macros.get(b"__GNUC__") or macros.get(b"__clang__") or macros.get(b"__ASSEMBLER__")) or any(
            macros.get(name) for name in (b"_MSC_VER", b"__CUDA__", b"__CUDACC__", b"__HIP__", b"__EDG__")
        ):
            raise UndecidableError(f"{self._invocation.words[0]} does not preprocess as GCC and Clang do")

        def number(name: bytes) -> int:
            digits = re.search(r" (\d+)", str(macros.get(name)))
            return int(digits[1]) if digits else 0

        found = {name.decode() for name in re.findall(rb'@ *is "(\w+)"', output)}
        clang = b"__clang__" in macros
        return Traits(
            clang,
            Language(b"__cplusplus" in macros, "true" in found, "signed" in found, "wide" in found),
            frozenset(found.intersection(_BUILT_IN)),
            "elifdef" in found,
            bool(re.search(rb"@ *comma\(0 *\)", output)),
            b"__cpp_modules" in macros or number(b"__cplusplus") > 201703,
            not clang and number(b"__GNUC__") >= 14,
        )

    def predefined_after(self, pragmas: tuple[bytes, ...]) -> dict[bytes, bytes | None]:
        """Its own macros once these pragmas are in force."""
        if pragmas not in self._predefined:
            # With `-dM`, GCC would pass over the pragmas.
            output, _ = self._run("".join(f"#pragma {os.fsdecode(each)}\n" for each in pragmas), "-dD")
            self._predefined[pragmas] = dict(filter(None, map(_definition_in, output.splitlines())))
        return self._predefined[pragmas]

    def ask(self, questions: Collection[bytes]) -> None:
        """Puts the answers among the macros. A question is a call, after the definitions that it needs."""
        new = [
            each
            for each in sorted(questions)
            if _operator(each) in self.traits.built_in
            and QUESTION + each not in self.macros
            and each not in self.refused
        ]
        if not new:
            return
        try:
            output, _ = self._run(_asking(new))
        except UndecidableError:
            output = b""
        if self._take_answers(new, output) == len(new):
            return
        if len(new) == 1:
            self.refused.update(new)
        else:
            self.ask(new[::2])
            self.ask(new[1::2])

    def _take_answers(self, questions: Sequence[bytes], output: bytes) -> int:
        answers = {
            QUESTION + questions[int(number)]: value.decode() for number, value in _ANSWER.findall(output)
        }
        self.macros |= answers
        return len(answers)


def _definition_in(line: bytes) -> tuple[bytes, bytes | None] | None:
    """The name and the definition in a line that `-dD` printed. An `#undef` has None for the latter."""
    word, _, rest = line.partition(b" ")
    if word not in (b"#define", b"#undef"):
        return None
    return name_in(rest), rest if word == b"#define" else None


def _operator(question: bytes) -> str:
    return name_in(question.rpartition(b"\0")[2]).decode()


def _asking(questions: Sequence[bytes]) -> str:
    lines = []
    for number, question in enumerate(questions):
        *definitions, call = map(os.fsdecode, question.split(b"\0"))
        names = [os.fsdecode(name_in(os.fsencode(definition))) for definition in definitions]
        for name, definition in zip(names, definitions, strict=True):
            lines += [f'#pragma push_macro("{name}")', f"#undef {name}", f"#define {definition}"]
        lines += [f"@{number} = {call};", *(f'#pragma pop_macro("{name}")' for name in names)]
    return "".join(line + "\n" for line in lines)
