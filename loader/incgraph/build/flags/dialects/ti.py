"""Texas Instruments' own compilers. `tiarmclang` is a Clang."""

from incgraph.build.flags.dialects.dialect import Dialect

TI = Dialect(
    "ti",
    r"armcl|cl(?:2000|430|470|500|55|6x|7x|pru|-arp32)",
    valued={
        "-I": "include", "-i": "include", "--include_path": "include", "--preinclude": "forced",
        "-D": "define", "-d": "define", "--define": "define",
        "-U": "undefine", "-u": "undefine", "--undefine": "undefine",
        "--c_file": "input", "-fc": "input", "--cpp_file": "input", "-fp": "input",
        "--asm_file": "input", "-fa": "input",
        "--output_file": "output", "-fe": "output",
        "--obj_directory": "output-folder", "-fr": "output-folder",
    },
    switches={
        "-c": "compiles", "--compile_only": "compiles", "--preproc_only": "preprocesses",
        "-ppo": "preprocesses", "-z": "end", "--run_linker": "end",
    },
    lists={"include": ";"},
    equals=True,
    option_files=("--cmd_file", "-@"),
    folder_variables=((r"\w+_C_DIR", "path", ";"), ("C_DIR", "path", ";")),
    variables_after=r"(?:\w+_)?C_OPTION",
)  # fmt: skip
