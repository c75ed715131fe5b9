"""IAR's compilers and assemblers: `iccarm`, `iccrx`, `iasmarm` and so on, one for each processor."""

from incgraph.build.flags.dialects.dialect import Dialect

IAR = Dialect(
    "iar",
    r"i(?:cc|asm)(?:arm|avr|avr32|430|8051|rx|rl78|rh850|riscv|stm8|v850|78k|m16c|m32c|r32c|sh|cf|h8|cr16c)",
    valued={
        "-I": "include", "--system_include_dir": "internal", "--preinclude": "forced",
        "-D": "define", "-U": "undefine", "-o": "output", "--output": "output",
    },
    switches={"--no_system_include": "no-system"},
    separate=frozenset({"--dlib_config", "--cpu", "--fpu", "--core"}),
    equals=True,
    option_files=("-f", "--f"),
    folder_variables=(("C_INCLUDE", "path", ";"),),
    variables_after=r"QCC\w+",
    includers_folders=True,
)  # fmt: skip
