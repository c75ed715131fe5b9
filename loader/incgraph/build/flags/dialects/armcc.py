"""Arm Compiler 5 and earlier. `armclang`, which followed it, is a Clang."""

from incgraph.build.flags.dialects.dialect import Dialect

ARMCC = Dialect(
    "armcc",
    r"armcc|armcpp",
    valued={
        "-I": "include", "-J": "system", "--preinclude": "forced", "-D": "define", "-U": "undefine",
        "-o": "output", "--output_dir": "output-folder", "--depend": "depfile",
    },
    switches={
        "-c": "compiles", "-S": "compiles", "-E": "preprocesses", "-M": "preprocesses",
        "--sys_include": "no-own-folder", "--kandr_include": "sources-folder",
    },
    separate=frozenset({"--cpu", "--fpu", "--apcs", "--omf_browse", "--depend_target"}),
    lists={"include": ",", "system": ","},
    option_files=("--via",),
    folder_variables=((r"(?:ARMCC|RVCT)\d+INC", "internal", ","), ("ARMINC", "internal", ",")),
    variables_before=r"(?:ARMCC|RVCT)\d+_CCOPT",
)  # fmt: skip
