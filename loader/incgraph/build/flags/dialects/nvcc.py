"""NVIDIA's `nvcc`. It has the host's compiler preprocess, so folders are searched as that does."""

from incgraph.build.flags.dialects.dialect import Dialect
from incgraph.build.flags.dialects.gnu import GNU

NVCC = Dialect(
    "nvcc",
    r"nvcc(?:-[\d.]+)?",
    valued={
        "-I": "include", "--include-path": "include", "-isystem": "system", "--system-include": "system",
        "-include": "forced", "--pre-include": "forced",
        "-D": "define", "--define-macro": "define", "-U": "undefine", "--undefine-macro": "undefine",
        "-Xcompiler": "host", "--compiler-options": "host",
        "-o": "output", "--output-file": "output", "-odir": "output-folder",
        "--output-directory": "output-folder", "-MF": "depfile", "--dependency-output": "depfile",
        "-x": "language", "--x": "language", "-MT": "", "--dependency-target-name": "",
        # The host's own, which `-forward-unknown-to-host-compiler` lets through.
        "-iquote": "quote", "-idirafter": "after", "-imacros": "forced-macros", "--sysroot": "sysroot",
    },
    switches={
        **dict.fromkeys(["-c", "--compile", "-dc", "--device-c", "-dw", "--device-w"], "compiles"),
        **dict.fromkeys(["-ptx", "--ptx", "-cubin", "--cubin", "-fatbin", "--fatbin"], "compiles"),
        **dict.fromkeys(["-E", "--preprocess", "-M", "-MM"], "preprocesses"),
    },
    separate=frozenset({
        "-ccbin", "--compiler-bindir", "-gencode", "--generate-code", "-arch", "-code", "-Xptxas",
        "-Xlinker", "-Xcudafe", "-Xfatbin", "-Xnvlink", "-L", "-l",
    }),
    unrelated=("-objtemp", "-optix", "-opt-info"),
    lists=dict.fromkeys(["include", "system", "forced", "define", "undefine", "host"], ","),
    equals=True,
    option_files=("--options-file", "-optf"),
    folder_variables=GNU.folder_variables,
    variables_before="NVCC_PREPEND_FLAGS",
    variables_after="NVCC_APPEND_FLAGS",
)  # fmt: skip
