"""GCC, Clang, and the compilers that are built on them or take their options."""

import re

from incgraph.build.flags.dialects.dialect import Dialect

_CLANGS = r"(?:[\w.+-]*clang(?:\+\+)?(?:_r|_pp)?|icp?x|dpcpp|em(?:cc|\+\+)|hipcc)"
# A name that merely ends in `-cc` may be anything, so `cc` counts only after a target such as `arm-linux-`.
_OTHERS = (
    r"(?:(?:[\w.+-]+-|x)?g(?:cc|\+\+)|(?:[\w.]+-[\w.-]+-|avr-)?(?:cc|c\+\+|cpp)|c89|c99|c17|icp?c"
    r"|nvc(?:\+\+)?|pg(?:cc|c\+\+)|g?xl(?:c|c\+\+)(?:_r)?|q(?:cc|\+\+)|tcc|cray(?:cc|cxx)|h5p?(?:cc|c\+\+)"
    r"|mpii?(?:cc|cxx|c\+\+|cpc|cp?x|gcc|gxx)|nvcc_wrapper|g?cc_wrapper\.sh)"
)
# As in `x86_64-w64-mingw32-g++-posix`, `g++-mp-12`, `clang++15` and `mpicc.openmpi`.
_ENDING = r"(?:-mp)?(?:-?\d[\d.]*)?(?:-posix|-win32|\.real|\.bat|\.openmpi|\.mpich)?"
CLANG = re.compile(_CLANGS + _ENDING)

GNU = Dialect(
    "gnu",
    f"(?:{_CLANGS}|{_OTHERS}){_ENDING}",
    valued={
        "-I": "include", "--include-directory": "include", "--include-path": "include",
        "-iquote": "quote",
        "-isystem": "system", "--system-include": "system", "-iwithsysroot": "system-in-sysroot",
        "-c-isystem": "c", "-cxx-isystem": "c++",
        "-objc-isystem": "objective-c", "-objcxx-isystem": "objective-c++",
        "-stdlib++-isystem": "library-folder",
        "-internal-isystem": "internal", "-internal-externc-isystem": "internal",
        "-idirafter": "after", "--include-directory-after": "after", "-isystem-after": "after",
        "--embed-dir": "embed", "--embed-directory": "embed",
        "-F": "framework", "-iframework": "system-framework",
        "-iframeworkwithsysroot": "system-framework-in-sysroot",
        "-iprefix": "prefix", "--include-prefix": "prefix",
        "-iwithprefix": "prefixed", "--include-with-prefix": "prefixed",
        "--include-with-prefix-after": "prefixed",
        "-iwithprefixbefore": "prefixed-before", "--include-with-prefix-before": "prefixed-before",
        "-B": "tools", "--sysroot": "sysroot", "-isysroot": "header-sysroot",
        "-include": "forced", "--include": "forced", "--pre-include": "forced",
        "-imacros": "forced-macros", "--imacros": "forced-macros", "-include-pch": "precompiled",
        "-D": "define", "--define-macro": "define", "-U": "undefine", "--undefine-macro": "undefine",
        "-o": "output", "--output": "output", "-MF": "depfile",
        "-x": "language", "--language": "language", "-stdlib=": "library",
        "--config": "config", "-specs=": "specs", "-specs": "specs", "--specs": "specs",
        "-ivfsoverlay": "overlay", "-MT": "", "-MQ": "", "-MJ": "",
    },
    switches={
        "-nostdinc": "no-system", "--no-standard-includes": "no-system", "-nostdinc++": "no-library",
        "--include-barrier": "barrier", "-I-": "barrier",
        "-c": "compiles", "-S": "compiles", "--compile": "compiles", "--precompile": "compiles",
        "-fsyntax-only": "compiles", "-emit-pch": "precompiles",
        "-E": "preprocesses", "-M": "preprocesses", "-MM": "preprocesses", "--": "inputs",
    },
    separate=frozenset({
        "-Xlinker", "-Xassembler", "-Xanalyzer", "-mllvm", "-L", "-l", "-T", "-u", "-z", "-e", "-A",
        "-arch", "-target", "-triple", "-framework", "--param", "-main-file-name", "-dumpbase",
        "-dumpbase-ext", "-dumpdir", "-aux-info", "-imultilib", "-imultiarch", "-wrapper", "-resource-dir",
        "-dependency-file", "--serialize-diagnostics", "-index-store-path", "-index-unit-output-path",
        "-install_name", "-rpath", "-gcc-toolchain",
    }),
    unrelated=("-openmp", "-objcmt", "-object", "-Bstatic", "-Bdynamic", "-Bsymbolic"),
    option_files=("--options-file", "-optf"),  # For the wrappers of nvcc that take GCC's options.
    folder_variables=(
        ("CPATH", "path", ":"),
        ("C_INCLUDE_PATH", "c", ":"),
        ("CPLUS_INCLUDE_PATH", "c++", ":"),
        ("OBJC_INCLUDE_PATH", "objective-c", ":"),
        ("OBJCPLUS_INCLUDE_PATH", "objective-c++", ":"),
    ),
)  # fmt: skip
