"""Microsoft's `cl`, and the compilers that stand in for it."""

from dataclasses import replace

from incgraph.build.flags.dialects.dialect import Dialect

MSVC = Dialect(
    "msvc",
    r"(?:cl|icl)(?:-[\d.]+)?",
    valued={
        "-I": "include", "-external:I": "system", "-imsvc": "system", "-external:env:": "system-variable",
        "-FI": "forced", "-D": "define", "-U": "undefine", "-Fo": "output", "-Fo:": "output",
        "-Tc": "input", "-Tp": "input", "-Yc": "makes-through", "-Yu": "uses-through",
        "-Fp": "precompiled-file", "-Fp:": "precompiled-file",
    },
    switches={
        "-X": "no-system", "-nostdinc": "no-system", "-c": "compiles", "-Zs": "compiles",
        "-E": "preprocesses", "-EP": "preprocesses", "-P": "preprocesses",
        "-Fo": "", "-Yc": "", "-Yu": "", "-link": "end", "--": "inputs",
    },
    separate=frozenset({"-sourceDependencies", "-scanDependencies", "-ifcOutput", "-reference", "-o"}),
    slashes=True,
    folder_variables=(("INCLUDE", "internal", ";"),),
    variables_before="CL",
    variables_after="_CL_",
    includers_folders=True,
)  # fmt: skip
CLANG_CL = replace(MSVC, name="clang-cl", programs=r"(?:clang-cl|icx-cl|dpcpp-cl)(?:-[\d.]+)?")
